package ferrule.copy;

import static ferrule.copy.Copies.*;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A staged copy stands among streams and captures exactly where the driver's own copy does. */
@WithContext
class CopyOrderTest {
    private static final String SIZES = "ferrule.copy.Copies#sizeOfEachRoute";
    private static final int STRIDE = 1021;
    /** One thread, so that on a GPU it is still running long after the copy is called. */
    private static final String INVERT = "extern \"C\" __global__ void invert(volatile char *data, int n) {"
            + " for (int i = n - 1; i >= 0; i -= " + STRIDE + ") data[i] = ~data[i]; }";

    @ParameterizedTest
    @MethodSource(SIZES)
    void aDownloadWaitsForTheKernelThatWritesItsSource(int size) {
        for (HostKind kind : new HostKind[] {HostKind.FLOATS, HostKind.DIRECT_BUFFER}) {
            for (CUstream stream : new CUstream[] {null, TestDevice.stream()}) {
                byte[] expected = random(size, 1);
                CUdeviceptr device = DeviceData.upload(expected);
                HostKind.Memory host = kind.holding(new byte[size]);
                for (int i = size - 1; i >= 0; i -= STRIDE) {
                    expected[i] = (byte) ~expected[i];
                }
                invertSlowly(device, size, stream);
                cuMemcpyDtoH(host.pointer, device, size);
                assertSameBytes(expected, host.bytes(), kind + " after " + stream);
            }
        }
    }

    @ParameterizedTest
    @MethodSource(SIZES)
    void anUploadWaitsForTheKernelThatWritesItsDestination(int size) {
        PinnedWindow window = new PinnedWindow(size);
        for (CUstream stream : new CUstream[] {null, TestDevice.stream()}) {
            CUdeviceptr device = DeviceData.zeros(size);
            byte[] sent = random(size, 2);
            invertSlowly(device, size, stream);
            cuMemcpyHtoD(device, Pointer.to(sent), size);
            cuCtxSynchronize();
            assertSameBytes(sent, window.read(device, size), "after " + stream);
        }
    }

    /** Smaller uploads are the driver's own, and it promises them only to blocking streams. */
    @ParameterizedTest
    @ValueSource(ints = {640 * KIB, LARGE})
    void aStagedUploadIsCompleteOnReturn(int size) {
        CUdeviceptr device = DeviceData.zeros(size);
        PinnedWindow window = new PinnedWindow(KIB);
        CUstream unordered = TestDevice.nonBlockingStream();
        for (int round = 0; round < 10; round++) {
            byte[] sent = random(size, round);
            cuMemcpyHtoD(device, Pointer.to(sent), size);
            byte[] end = window.read(device.withByteOffset(size - KIB), KIB, unordered);
            assertSameBytes(Arrays.copyOfRange(sent, size - KIB, size), end, "round " + round);
        }
    }

    @ParameterizedTest
    @MethodSource(SIZES)
    void aNonBlockingStreamIsNotWaitedFor(int size) throws Exception {
        CUdeviceptr device = DeviceData.zeros(size);
        CUdeviceptr other = DeviceData.zeros(MIB);
        Pointer pinned = DeviceData.pinned(MIB);
        // The driver itself waits for everything before a process's first copy from the device.
        assertRoundTrip(device, 1, 0);
        CUstream stream = TestDevice.nonBlockingStream();
        Semaphore gate = new Semaphore(0);
        CompletableFuture<Boolean> openedInTime = new CompletableFuture<>();
        cuLaunchHostFunc(stream, unused -> openedInTime.complete(passes(gate)), null);
        // Transfers queued behind the gate must not hold up ours either.
        cuMemcpyHtoDAsync(other, pinned, MIB, stream);
        cuMemcpyDtoHAsync(pinned, other, MIB, stream);
        assertRoundTrip(device, size, 3);
        gate.release();
        cuStreamSynchronize(stream);
        assertTrue(openedInTime.get(), "the copies waited for the stream");
    }

    /** A pinned array would make the JVM skip this collection, or wait for ever. */
    @ParameterizedTest
    @MethodSource(SIZES)
    void theCollectorRunsWhileACopyWaits(int size) throws Exception {
        CUdeviceptr device = DeviceData.zeros(size);
        Pointer array = Pointer.to(new byte[size]);
        Runnable[] copies = {() -> cuMemcpyHtoD(device, array, size), () -> cuMemcpyDtoH(array, device, size)};
        for (Runnable copy : copies) {
            CompletableFuture<Boolean> collected = new CompletableFuture<>();
            cuLaunchHostFunc(null, unused -> {
                pause();
                WeakReference<Object> garbage = new WeakReference<>(new Object());
                System.gc();
                collected.complete(garbage.get() == null);
            }, null);
            copy.run();
            assertTrue(collected.get(10, TimeUnit.SECONDS));
        }
    }

    @ParameterizedTest
    @MethodSource(SIZES)
    void theCaptureOfABlockingStreamRefusesTheCopy(int size) {
        CUdeviceptr device = DeviceData.zeros(size);
        Pointer array = Pointer.to(random(size, 4));
        CUstream stream = TestDevice.stream();
        Runnable[] copies = {() -> cuMemcpyHtoD(device, array, size), () -> cuMemcpyDtoH(array, device, size)};
        for (Runnable copy : copies) {
            cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
            try {
                assertFails(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, copy::run);
            } finally {
                assertFails(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, () -> cuStreamEndCapture(stream, new CUgraph()));
            }
        }
        assertSameBytes(new byte[size], DeviceData.bytes(device, size), "device memory");
    }

    @ParameterizedTest
    @MethodSource(SIZES)
    void theCaptureOfANonBlockingStreamSurvivesTheCopy(int size) {
        // A new context, so that pinning and the private streams are set up during the capture.
        CUcontext context = newContext(0);
        try {
            CUdeviceptr device = new CUdeviceptr();
            cuMemAlloc(device, size);
            CUstream stream = new CUstream();
            cuStreamCreate(stream, CU_STREAM_NON_BLOCKING);
            cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
            assertRoundTrip(device, size, 5);
            CUgraph graph = new CUgraph();
            cuStreamEndCapture(stream, graph);
            long[] nodes = {-1};
            cuGraphGetNodes(graph, null, nodes);
            assertEquals(0, nodes[0]);
            cuGraphDestroy(graph);
        } finally {
            cuCtxDestroy(context);
        }
    }

    @Test
    void anAsynchronousCopyKeepsItsPlaceInItsStream() {
        int size = 16 * MIB + 8;
        PinnedWindow window = new PinnedWindow(size);
        CUdeviceptr device = DeviceData.zeros(size);
        CUstream blocking = TestDevice.stream();
        CUstream nonBlocking = TestDevice.nonBlockingStream();
        // The kernel's stream and the copy's.
        CUstream[][] pairs = {{blocking, blocking}, {nonBlocking, nonBlocking}, {null, blocking}, {blocking, null}};
        for (int i = 0; i < pairs.length; i++) {
            byte[] expected = random(size, i);
            HostKind.Memory host = HostKind.LONGS.holding(expected);
            invertSlowly(device, size, pairs[i][0]);
            cuMemcpyHtoDAsync(device.withByteOffset(3), host.pointer.withByteOffset(3), size - 3, pairs[i][1]);
            cuMemcpyHtoDAsync(device, host.pointer, 3, pairs[i][1]);
            cuCtxSynchronize();
            assertSameBytes(expected, window.read(device, size), "to device, pair " + i);

            for (int at = size - 1; at >= 0; at -= STRIDE) {
                expected[at] = (byte) ~expected[at];
            }
            invertSlowly(device, size, pairs[i][0]);
            cuMemcpyDtoHAsync(host.pointer, device, size, pairs[i][1]);
            assertSameBytes(expected, host.bytes(), "from device, pair " + i);
        }
    }

    @Test
    void aCapturingStreamRefusesALargeArray() {
        CUdeviceptr device = DeviceData.zeros(MIB);
        CUstream stream = TestDevice.nonBlockingStream();
        cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
        CUgraph graph = new CUgraph();
        try {
            assertThrows(IllegalArgumentException.class,
                    () -> cuMemcpyDtoHAsync(Pointer.to(new byte[MIB]), device, MIB, stream));
        } finally {
            cuStreamEndCapture(stream, graph);
        }
        cuGraphDestroy(graph);
    }

    private static void invertSlowly(CUdeviceptr device, int size, CUstream stream) {
        CUfunction invert = Kernels.function(INVERT, "invert");
        cuLaunchHostFunc(stream, unused -> pause(), null);
        cuLaunchKernel(invert, 1, 1, 1, 1, 1, 1, 0, stream, Kernels.arguments(device, size), null);
    }

    private static void pause() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }

    private static boolean passes(Semaphore gate) {
        try {
            return gate.tryAcquire(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            return false;
        }
    }
}
