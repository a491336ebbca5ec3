package ferrule.objects;

import static ferrule.testing.Deadlines.assertPrompt;
import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.CudaArray;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Kernel;
import ferrule.PinnedArray;
import ferrule.testing.NeedsGpu;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import jcuda.CudaException;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrayTest extends OnDevice {
    private static final int LENGTH = 301;

    @ParameterizedTest
    @ValueSource(classes = {byte[].class, short[].class, char[].class, int[].class, long[].class, float[].class,
        double[].class})
    <A> void randomWritesToSlicesMatchAJavaArray(Class<A> type) {
        Random random = new Random(9);
        DeviceStream stream = gpu.newStream();
        for (CudaArray<A> array : Arrays.asList(gpu.allocate(type, LENGTH), gpu.allocatePinned(type, LENGTH))) {
            A expected = type.cast(Array.newInstance(type.getComponentType(), LENGTH));
            assertTrue(Objects.deepEquals(expected, array.toArray()), "starts as zeros");
            A values = type.cast(Array.newInstance(type.getComponentType(), LENGTH));
            for (int i = 0; i < LENGTH; i++) {
                set(values, i, random.nextLong());
            }
            DeviceArray<A> other = gpu.copyOf(values);
            for (int step = 0; step < 40; step++) {
                int from = random.nextInt(LENGTH);
                int to = from + random.nextInt(LENGTH - from + 1);
                int offset = random.nextInt(from + 1);
                CudaArray<A> slice = array.slice(offset, LENGTH).slice(from - offset, to - offset);
                System.arraycopy(values, offset, expected, from, to - from);
                if (step % 5 == 0) {
                    slice.copyFrom(values, offset);
                } else if (step % 5 == 1) {
                    slice.copyFrom(other.slice(offset, offset + to - from));
                } else if (step % 5 == 2) {
                    slice.copyFrom(stream, other.slice(offset, offset + to - from));
                } else {
                    Object element = Array.get(values, offset);
                    Number value = element instanceof Number ? (Number) element : (int) (Character) element;
                    for (int i = from; i < to; i++) {
                        Array.set(expected, i, element);
                    }
                    if (step % 5 == 3) {
                        slice.fill(value);
                    } else {
                        slice.fill(stream, value);
                    }
                }
                assertTrue(Objects.deepEquals(expected, array.toArray()), array + " after step " + step);
            }
        }
    }

    private static void set(Object array, int index, long bits) {
        Array.set(array, index, array instanceof byte[] ? (Object) (byte) bits
                : array instanceof short[] ? (Object) (short) bits : array instanceof char[] ? (Object) (char) bits
                : array instanceof int[] ? (Object) (int) bits : array instanceof long[] ? (Object) bits
                : array instanceof float[] ? (Object) (bits / 3f) : (Object) (bits / 3.0));
    }

    @Test
    void aLongArrayOfDoublesIsFilledToItsEnd() {
        DeviceArray<double[]> array = gpu.allocate(double[].class, 1_000_003);
        array.slice(1, 1_000_002).fill(Math.PI);
        double[] expected = new double[1_000_003];
        Arrays.fill(expected, 1, 1_000_002, Math.PI);
        assertArrayEquals(expected, array.toArray());
    }

    @Test
    @NeedsGpu("zeroing an array of over 4 GiB takes that much host memory on the simulator")
    void anArrayCanBeLongerThanAJavaArray() {
        long length = (1L << 32) + 6;
        DeviceArray<byte[]> array = gpu.allocate(byte[].class, length);
        array.slice(3, length - 2).fill(255);
        assertEquals(length, array.length());
        assertArrayEquals(new byte[] {-1, -1, 0, 0}, array.slice(length - 4, length).toArray());
        assertRefused(IllegalStateException.class, "read them in slices", array::toArray);
    }

    @Test
    void partOfAJavaArrayIsWritten() {
        int[] host = {9, 9, 9, 9};
        gpu.copyOf(new int[] {1, 2}).copyTo(host, 1);
        assertArrayEquals(new int[] {9, 1, 2, 9}, host);
        gpu.copyOf(new int[] {4, 3, 2, 1}).copyTo(host);
        assertArrayEquals(new int[] {4, 3, 2, 1}, host);
    }

    @Test
    void anEmptyArrayWorks() {
        DeviceArray<float[]> empty = gpu.copyOf(new float[0]);
        empty.fill(1);
        empty.copyFrom(gpu.allocatePinned(float[].class, 0));
        assertArrayEquals(new float[0], empty.toArray());
    }

    @Test
    @SuppressWarnings({"unchecked", "rawtypes"})
    void mistakesAreNamed() {
        DeviceArray<int[]> array = gpu.allocate(int[].class, 4);
        assertWrong("not java.lang.String", () -> gpu.copyOf("text"));
        assertWrong("not boolean[]", () -> gpu.allocate(boolean[].class, 1));
        assertWrong("not float", () -> gpu.allocate(float.class, 1));
        assertWrong("-1 elements", () -> gpu.allocate(int[].class, -1));
        assertWrong("elements", () -> gpu.allocate(long[].class, Long.MAX_VALUE / 4));
        assertWrong("DeviceArray[4 x int] and 5 elements", () -> array.copyFrom(new int[5]));
        assertWrong("and a float[]", () -> ((CudaArray) array).copyFrom(new float[4]));
        assertWrong("overlap", () -> array.slice(0, 2).copyFrom(array.slice(1, 3)));
        assertWrong("1.5 is not a value of int", () -> array.fill(1.5));
        assertWrong("256 is not a value of byte", () -> gpu.allocate(byte[].class, 1).fill(256));
        assertThrows(IndexOutOfBoundsException.class, () -> array.slice(2, 5));
        assertThrows(IndexOutOfBoundsException.class, () -> array.slice(3, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> array.copyTo(new int[4], 1));
        assertThrows(IndexOutOfBoundsException.class, () -> array.copyFrom(new int[9], -1));
        assertArrayEquals(new int[4], array.toArray());
    }

    @Test
    void runningOutOfMemoryThrowsThoughTheBindingsDoNot() {
        CudaException thrown = assertRefused(CudaException.class, "are free",
                () -> gpu.allocate(byte[].class, gpu.totalMemory() + 1));
        assertEquals(CUresult.CUDA_ERROR_OUT_OF_MEMORY, thrown.getCode());
    }

    @Test
    void aSliceClosesWithItsArrayButNotTheOtherWayRound() {
        DeviceArray<int[]> array = gpu.copyOf(new int[] {1, 2, 3});
        DeviceArray<int[]> first = array.slice(0, 1);
        DeviceArray<int[]> last = array.slice(2, 3);
        first.close();
        assertClosed(first::toArray);
        assertArrayEquals(new int[] {3}, last.toArray());
        array.close();
        array.close();
        assertRefused(IllegalStateException.class, "The slice is closed, because its array is", last::toArray);
        assertClosed(array::pointer);
        assertClosed(() -> array.slice(0, 1));
        assertClosed(() -> kernel("add").launch(ONE, array, 1));
    }

    @Test
    void closingLeavesTheMemoryToWorkInFlight() {
        Kernel add = kernel("add");
        DeviceArray<int[]> source = gpu.copyOf(new int[] {40});
        PinnedArray<int[]> result = gpu.allocatePinned(int[].class, 1);
        DeviceStream stream = gpu.newStream();
        CompletableFuture<Void> stall = stall(stream);
        add.launch(stream, ONE, source, 2);
        result.copyFrom(stream, source);
        assertPrompt(source::close);
        gpu.allocate(int[].class, 1);
        stall.complete(null);
        assertArrayEquals(new int[] {42}, result.toArray());
    }

    @Test
    void aPinnedArrayWaitsOnlyForItsOwnStreams() throws Exception {
        Kernel add = kernel("add");
        PinnedArray<int[]> busy = gpu.allocatePinned(int[].class, 1);
        PinnedArray<int[]> idle = gpu.allocatePinned(int[].class, 1);
        DeviceStream stream = gpu.newStream();
        CompletableFuture<Void> stall = stall(stream);
        add.launch(stream, ONE, busy, 5);
        CompletableFuture.runAsync(() -> idle.copyFrom(new int[] {7})).get(20, TimeUnit.SECONDS);
        assertEquals(7, idle.asByteBuffer().getInt(0));
        CompletableFuture<int[]> read = CompletableFuture.supplyAsync(busy::toArray);
        assertThrows(TimeoutException.class, () -> read.get(100, TimeUnit.MILLISECONDS));
        stall.complete(null);
        assertArrayEquals(new int[] {5}, read.get());
    }
}
