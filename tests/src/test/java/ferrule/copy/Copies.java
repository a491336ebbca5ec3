package ferrule.copy;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;

/** What the tests of copies share. All of it works in a child JVM too. */
final class Copies {
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;
    /** Staged for arrays and direct buffers alike, on several threads. */
    static final int LARGE = 5 * MIB;

    private Copies() {
    }

    /** A size for each route that a copy can take. */
    static IntStream sizeOfEachRoute() {
        return IntStream.of(128, 64 * KIB, 640 * KIB, LARGE);
    }

    static byte[] random(int size, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        ByteBuffer bytes = ByteBuffer.allocate(size + Long.BYTES);
        while (bytes.position() < size) {
            bytes.putLong(random.nextLong());
        }
        return Arrays.copyOf(bytes.array(), size);
    }

    /** Like {@code assertArrayEquals}, but quick on megabytes. */
    static void assertSameBytes(byte[] expected, byte[] actual, String what) {
        if (!Arrays.equals(expected, actual)) {
            assertArrayEquals(expected, actual, what);
        }
    }

    /** Copies random bytes to new device memory in the current context and back, and compares. */
    static void assertRoundTrip(int size, long seed) {
        CUdeviceptr device = new CUdeviceptr();
        cuMemAlloc(device, size);
        assertRoundTrip(device, size, seed);
        cuMemFree(device);
    }

    static void assertRoundTrip(CUdeviceptr device, int size, long seed) {
        byte[] sent = random(size, seed);
        byte[] received = new byte[size];
        cuMemcpyHtoD(device, Pointer.to(sent), size);
        cuMemcpyDtoH(Pointer.to(received), device, size);
        assertSameBytes(sent, received, size + " bytes, seed " + seed);
    }

    /** Initialises the driver if need be. */
    static CUdevice device(int ordinal) {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, ordinal);
        return device;
    }

    static CUcontext newContext(int ordinal) {
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device(ordinal));
        return context;
    }

    static long helperThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("ferrule-copy-")).count();
    }
}
