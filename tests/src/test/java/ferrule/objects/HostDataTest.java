package ferrule.objects;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.ByteArray;
import ferrule.CudaArray;
import ferrule.Device;
import ferrule.Float16Array;
import ferrule.FloatArray;
import ferrule.IntArray;
import ferrule.Scope;
import ferrule.testing.ChildJvm;
import ferrule.testing.Jdks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostDataTest extends OnDevice {
    /** Floats for each route: in the stream's commands, through one chunk, and in pieces with an odd one at the end. */
    private static final int[] LENGTHS = {0, 3, 30_000, 1_300_001};

    private static float[] random(int length) {
        Random random = new Random(length);
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat();
        }
        return values;
    }

    private List<CudaArray<float[]>> everyKind(int length) {
        Scope scope = gpu.scope();
        return Arrays.asList(gpu.allocate(float[].class, length), scope.floats(length + 1).slice(1, length + 1),
                scope.keep(scope.floats(length)), scope.allocatePinned(float[].class, length));
    }

    @Test
    void buffersOfEveryKindAndOrderGoBothWays() {
        for (int length : LENGTHS) {
            float[] values = random(length);
            for (CudaArray<float[]> array : everyKind(length)) {
                for (FloatBuffer buffer : Arrays.asList(FloatBuffer.allocate(length + 2),
                        ByteBuffer.allocate(4 * length + 8).asFloatBuffer(),
                        ByteBuffer.allocateDirect(4 * length + 8).asFloatBuffer(),
                        ByteBuffer.allocateDirect(4 * length + 8).order(ByteOrder.nativeOrder()).asFloatBuffer())) {
                    ((Buffer) buffer).position(1).limit(length + 1);
                    array.copyFrom(values);
                    array.copyTo(buffer);
                    assertEquals(FloatBuffer.wrap(values), buffer);
                    array.fill(0);
                    array.copyFrom(buffer.asReadOnlyBuffer());
                    assertArrayEquals(values, array.toArray(), array + " and " + buffer);
                }
                array.close();
            }
        }
    }

    @Test
    void buffersMakeArraysAndWrongOnesAreRefused() {
        Scope scope = gpu.scope();
        assertEquals(2, scope.copyOf(ByteBuffer.wrap(new byte[] {1, 2}, 1, 1)).get(0));
        assertEquals(2, scope.copyOf(ShortBuffer.wrap(new short[] {1, 2}).asReadOnlyBuffer()).get(1));
        assertEquals(2, scope.copyOf(LongBuffer.wrap(new long[] {1, 2}).asReadOnlyBuffer()).get(1));
        assertArrayEquals(new double[] {1, 2}, gpu.copyOf(DoubleBuffer.wrap(new double[] {1, 2})).toArray());
        IntArray ints = scope.copyOf(IntBuffer.wrap(new int[] {1, 2}));
        ByteBuffer bytes = ByteBuffer.allocateDirect(8);
        assertWrong("big-endian", () -> ints.copyTo(bytes));
        ints.copyTo(bytes.order(ByteOrder.nativeOrder()));
        assertEquals(2, bytes.getInt(4));
        assertWrong("read-only", () -> ints.copyTo(IntBuffer.allocate(2).asReadOnlyBuffer()));
        assertWrong("a float[]", () -> ints.copyFrom(FloatBuffer.allocate(2)));
        assertWrong("3 elements", () -> ints.copyFrom(IntBuffer.allocate(3)));
        assertWrong("a buffer of 9", () -> ints.copyFrom(ByteBuffer.allocate(9)));
        assertWrong("no MemorySegment", () -> ints.copyFromSegment("text"));
    }

    @Test
    void filesGoBothWaysAndKeepTheirOtherBytes(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("two words.bin");
        for (int length : LENGTHS) {
            float[] values = random(length);
            for (CudaArray<float[]> array : everyKind(length)) {
                byte[] before = new byte[4 * length + 5];
                Arrays.fill(before, (byte) 7);
                Files.write(file, before);
                array.copyFrom(values);
                array.copyTo(file, 3);
                ByteBuffer expected = ByteBuffer.wrap(before, 3, 4 * length).slice().order(ByteOrder.LITTLE_ENDIAN);
                expected.asFloatBuffer().put(values);
                assertArrayEquals(before, Files.readAllBytes(file));
                array.fill(0);
                array.copyFrom(file, 3);
                assertRefused(UncheckedIOException.class, "but the file has", () -> array.copyFrom(file, 6));
                assertArrayEquals(values, array.toArray());
            }
        }
        FloatArray array = gpu.scope().floats(1);
        assertRefused(UncheckedIOException.class, "absent", () -> array.copyFrom(folder.resolve("absent"), 0));
        assertWrong("no position -1", () -> array.copyTo(file, -1));
    }

    @Test
    void halvesAreConvertedOnTheWay() {
        Scope scope = gpu.scope();
        for (int length : LENGTHS) {
            float[] values = random(length);
            assertArrayEquals(values, scope.float16s(values).toFloatArray(), 0x1p-12f);
            assertArrayEquals(values, scope.bfloat16s(values).toFloatArray(), 0x1p-9f);
        }
        Float16Array halves = scope.float16s(3);
        halves.fill(1.5);
        halves.set(2, -2);
        assertArrayEquals(new short[] {0x3E00, 0x3E00, (short) 0xC000}, halves.toArray());
        assertEquals(-2, halves.slice(1, 3).get(1));
        assertWrong("Float16Array[3 x float16] and BFloat16Array", () -> halves.copyFrom(scope.bfloat16s(3)));
        assertWrong("2 elements", () -> halves.copyFrom(new float[2]));
    }

    @Test
    void segmentsGoBothWaysAndAClosedArenaGivesAnException(@TempDir Path folder) throws IOException {
        ChildJvm.of(Segments.class, folder.resolve("mapped").toString()).javaHome(Jdks.from24()).output();
    }

    static final class Segments {
        private Segments() {
        }

        private static Object call(String type, Object subject, String name, Object... arguments) throws Exception {
            for (Method method : Class.forName(type.contains(".") ? type : "java.lang.foreign." + type).getMethods()) {
                if (method.getName().equals(name) && method.getParameterCount() == arguments.length
                        && (arguments.length != 1 || !(arguments[0] instanceof Long)
                        || method.getParameterTypes()[0] == long.class)) {
                    return method.invoke(subject, arguments);
                }
            }
            throw new NoSuchMethodException(name);
        }

        private static AutoCloseable arena(String kind) throws Exception {
            return (AutoCloseable) call("Arena", null, kind);
        }

        public static void main(String[] file) throws Exception {
            try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
                for (int length : LENGTHS) {
                    roundTrip(gpu, scope.copyOf(random(length)), "ofConfined");
                    roundTrip(gpu, scope.copyOf(random(length)), "ofShared");
                }
                closeMidCopy(scope.bytes(32 << 20));
                mappedPast2Gib(scope, Paths.get(file[0]));
            }
        }

        private static void roundTrip(Device gpu, FloatArray array, String kind) throws Exception {
            float[] values = array.toArray();
            AutoCloseable arena = arena(kind);
            Object segment = call("Arena", arena, "allocate", 4L * values.length);
            FloatBuffer view = ((ByteBuffer) call("MemorySegment", segment, "asByteBuffer"))
                    .order(ByteOrder.nativeOrder()).asFloatBuffer();
            array.copyToSegment(segment);
            assertEquals(FloatBuffer.wrap(values), view);
            assertArrayEquals(values, gpu.copyOf(view).toArray());
            array.fill(0);
            array.copyFromSegment(segment);
            assertArrayEquals(values, array.toArray());
            assertEquals(-1L, call("MemorySegment", segment, "mismatch", gpu.copyOf(segment).toArray()));
            Object readOnly = call("MemorySegment", segment, "asReadOnly");
            assertWrong("read-only", () -> array.copyToSegment(readOnly));
            arena.close();
            if (values.length > 0) {
                assertThrows(IllegalStateException.class, () -> array.copyFromSegment(segment));
                assertThrows(IllegalStateException.class, () -> array.copyTo(view));
            }
        }

        private static void closeMidCopy(ByteArray array) throws Exception {
            for (int round = 0; round < 6; round++) {
                AutoCloseable arena = arena("ofShared");
                Object segment = call("Arena", arena, "allocate", array.length());
                Buffer view = (Buffer) call("MemorySegment", segment, "asByteBuffer");
                Runnable copy = Arrays.<Runnable>asList(() -> array.copyFromSegment(segment),
                        () -> array.copyToSegment(segment), () -> array.copyTo(view)).get(round % 3);
                CompletableFuture<Void> copying = CompletableFuture.runAsync(() -> {
                    while (true) {
                        copy.run();
                    }
                });
                Thread.sleep(20 + 7 * round);
                arena.close();
                assertInstanceOf(IllegalStateException.class,
                        assertThrows(ExecutionException.class, copying::get).getCause());
            }
        }

        private static void mappedPast2Gib(Scope scope, Path path) throws Exception {
            long bytes = (1L << 31) + 5;
            try (FileChannel file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.READ,
                    StandardOpenOption.WRITE)) {
                file.write(ByteBuffer.wrap(new byte[] {42}), bytes - 1);
                AutoCloseable arena = arena("ofConfined");
                Object mapped = call(FileChannel.class.getName(), file, "map", FileChannel.MapMode.READ_ONLY, 0L,
                        bytes, arena);
                ByteArray array = scope.bytes(bytes);
                array.copyFromSegment(mapped);
                assertEquals(42, array.get(bytes - 1));
                arena.close();
            }
        }
    }
}
