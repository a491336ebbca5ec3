package ferrule.copy;

import static ferrule.copy.Copies.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.staging.StagedCopy;
import ferrule.testing.ChildJvm;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every byte arrives, and no byte beside it changes. */
@WithContext
class CopyContentTest {
    private static final int MARGIN = 64;
    /** Enough for eight threads, from which on a download writes its array in another way. */
    private static final int LARGEST = 17 * MIB + 3;

    @ParameterizedTest
    @EnumSource(HostKind.class)
    void oddSizesAndOffsets(HostKind kind) {
        Random random = new Random(kind.ordinal());
        List<Integer> sizes = new ArrayList<>();
        for (int size = 0; size <= 17; size++) {
            sizes.add(size);
        }
        for (int threshold : new int[] {256, 8 * KIB, 256 * KIB, 4 * MIB}) {
            sizes.add(threshold - random.nextInt(2));
            sizes.add(threshold + 1);
        }
        for (int scale = 5; scale < 21; scale++) {
            sizes.add((1 << scale) + random.nextInt(1 << scale));
        }
        sizes.add(LARGEST);

        CUdeviceptr device = DeviceData.zeros(LARGEST + 2 * MARGIN);
        PinnedWindow window = new PinnedWindow(LARGEST + 2 * MARGIN);
        for (int size : sizes) {
            int hostOffset = random.nextInt(MARGIN);
            int deviceOffset = random.nextInt(MARGIN);
            String what = size + " bytes, host offset " + hostOffset + ", device offset " + deviceOffset;
            int total = (size + 2 * MARGIN) & ~7;
            byte[] onHost = random(total, random.nextLong());
            byte[] onDevice = random(total, random.nextLong());
            HostKind.Memory host = kind.holding(onHost);

            window.write(device, onDevice);
            cuMemcpyHtoD(device.withByteOffset(deviceOffset), host.pointer.withByteOffset(hostOffset), size);
            byte[] expected = onDevice.clone();
            System.arraycopy(onHost, hostOffset, expected, deviceOffset, size);
            assertSameBytes(expected, window.read(device, total), "to device, " + what);

            window.write(device, onDevice);
            cuMemcpyDtoH(host.pointer.withByteOffset(hostOffset), device.withByteOffset(deviceOffset), size);
            System.arraycopy(onDevice, deviceOffset, onHost, hostOffset, size);
            assertSameBytes(onHost, host.bytes(), "from device, " + what);
        }
        assertTrue(StagedCopy.poolBytes() > 0, "nothing was staged");
    }

    /** Under {@code -Xcheck:jni}, as in the other tests, the JVM cannot pin arrays and Ferrule goes another way. */
    @Test
    void oddSizesAndOffsetsWithoutJniChecks() {
        ChildJvm.of(Unchecked.class).option("-XX:-CheckJNICalls").property("ferrule.copy.threads", "12").output();
    }

    static final class Unchecked {
        public static void main(String[] arguments) {
            newContext(0);
            for (HostKind kind : HostKind.values()) {
                new CopyContentTest().oddSizesAndOffsets(kind);
            }
        }
    }

    /** More threads than the pool has blocks. */
    @Test
    void manyThreadsAtOnce() throws Exception {
        CUcontext context = TestDevice.context();
        List<Callable<Void>> copiers = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            Random random = new Random(i);
            CUdeviceptr device = DeviceData.zeros(LARGE);
            copiers.add(() -> {
                cuCtxSetCurrent(context);
                sizeOfEachRoute().forEach(size -> assertRoundTrip(device, size - random.nextInt(99), random.nextInt()));
                return null;
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> copier : threads.invokeAll(copiers)) {
                copier.get();
            }
        } finally {
            threads.shutdown();
        }
        assertTrue(StagedCopy.poolBytes() <= 64 * MIB, StagedCopy.poolBytes() + " bytes in the pool");
    }

    @Test
    @NeedsGpu("takes 5 GiB of the host's memory on the simulator")
    void offsetsPastTwoGibibytes() {
        ChildJvm.of(HugeArray.class).option("-Xmx4g").output();
    }

    static final class HugeArray {
        public static void main(String[] arguments) {
            newContext(0);
            long[] array = new long[(1 << 28) + MIB];
            for (int i = 0; i < array.length; i++) {
                array[i] = i * 0x9E3779B97F4A7C15L;
            }
            long bytes = (array.length - 1L) * Long.BYTES;
            CUdeviceptr device = new CUdeviceptr();
            cuMemAlloc(device, bytes);
            cuMemcpyHtoD(device, Pointer.to(array).withByteOffset(Long.BYTES), bytes);
            cuMemcpyDtoH(Pointer.to(array), device, bytes);
            for (int i = 0; i < array.length - 1; i++) {
                assertEquals((i + 1) * 0x9E3779B97F4A7C15L, array[i]);
            }
        }
    }
}
