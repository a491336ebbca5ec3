package ferrule.safety;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import ferrule.testing.DeviceData;
import ferrule.testing.Garbage;
import ferrule.testing.Gate;
import ferrule.testing.TestDevice;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;

/** Asynchronous work against a busy collector. {@link CollectorTest} runs this under each collector. */
final class CollectorScenarios {
    private static final int BYTES = 4096;
    private static final byte[] DATA = DeviceData.randomBytes(BYTES);

    private static volatile Object garbage;

    private CollectorScenarios() {
    }

    public static void main(String[] arguments) throws InterruptedException {
        setExceptionsEnabled(true);
        cuInit(0);
        cuCtxSetCurrent(TestDevice.context());
        blockingCopyWhileAHostFunctionAllocates();
        arrayThatMovesAndChangesBeforeItsCopyRuns();
        bufferThatIsDroppedBeforeItsCopyRuns();
        bufferThatIsDroppedWhileRegistered();
        graphThatOutlivesItsBufferAndCallback();
        System.out.println("all scenarios passed");
    }

    private static void blockingCopyWhileAHostFunctionAllocates() {
        CUdeviceptr device = DeviceData.upload(DATA);
        cuLaunchHostFunc(null, unused -> {
            // Several times the heap, so that it cannot finish without collections.
            for (int i = 0; i < 4000; i++) {
                garbage = new byte[64 * 1024];
            }
            System.gc();
        }, null);
        assertArrayEquals(DATA, DeviceData.bytes(device, BYTES));
    }

    private static void arrayThatMovesAndChangesBeforeItsCopyRuns() {
        CUdeviceptr device = DeviceData.zeros(BYTES);
        CUstream stream = TestDevice.stream();
        Gate gate = new Gate(stream);
        byte[] array = DATA.clone();
        cuMemcpyHtoDAsync(device, Pointer.to(array), BYTES, stream);
        Arrays.fill(array, (byte) 0);
        System.gc();
        gate.open();
        cuMemcpyDtoHAsync(Pointer.to(array), device, BYTES, stream);
        cuStreamSynchronize(stream);
        assertArrayEquals(DATA, array);
    }

    private static void bufferThatIsDroppedBeforeItsCopyRuns() throws InterruptedException {
        CUdeviceptr device = DeviceData.zeros(BYTES);
        CUstream stream = TestDevice.stream();
        Gate gate = new Gate(stream);
        WeakReference<Object> buffer = copyFromNewBuffer(device, stream);
        assertKept(buffer);
        gate.open();
        cuStreamSynchronize(stream);
        assertArrayEquals(DATA, DeviceData.bytes(device, BYTES));
        Garbage.assertCollected(buffer);
    }

    private static void bufferThatIsDroppedWhileRegistered() throws InterruptedException {
        CUdeviceptr address = new CUdeviceptr();
        WeakReference<Object> buffer = registerNewBuffer(address);
        assertKept(buffer);
        assertArrayEquals(DATA, DeviceData.bytes(address, BYTES));
        cuMemHostUnregister(Pointer.to((ByteBuffer) buffer.get()));
        Garbage.assertCollected(buffer);
    }

    private static void graphThatOutlivesItsBufferAndCallback() throws InterruptedException {
        CUdeviceptr device = DeviceData.zeros(BYTES);
        CUstream stream = TestDevice.stream();
        AtomicInteger runs = new AtomicInteger();
        cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
        Refusals.assertWrong(() -> cuMemcpyHtoDAsync(device, Pointer.to(DATA), BYTES, stream),
                "cuMemcpyHtoDAsync: srcHost", "graph", "pinned memory");
        WeakReference<Object> buffer = copyFromNewBuffer(device, stream);
        WeakReference<Object> userData = callWithNewObject(stream, runs);
        CUgraph graph = new CUgraph();
        cuStreamEndCapture(stream, graph);
        CUgraph clone = new CUgraph();
        cuGraphClone(clone, graph);
        cuGraphDestroy(graph);
        CUgraphExec executable = new CUgraphExec();
        cuGraphInstantiate(executable, clone, 0);
        cuGraphDestroy(clone);
        assertKept(buffer);
        cuGraphLaunch(executable, stream);
        cuStreamSynchronize(stream);

        Gate gate = new Gate(stream);
        cuGraphLaunch(executable, stream);
        cuGraphExecDestroy(executable);
        assertKept(userData);
        gate.open();
        cuStreamSynchronize(stream);
        assertEquals(2, runs.get());
        assertArrayEquals(DATA, DeviceData.bytes(device, BYTES));
        Garbage.assertCollected(buffer);
        Garbage.assertCollected(userData);
    }

    private static WeakReference<Object> copyFromNewBuffer(CUdeviceptr device, CUstream stream) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(BYTES).put(DATA);
        cuMemcpyHtoDAsync(device, Pointer.to(buffer), BYTES, stream);
        return new WeakReference<>(buffer);
    }

    private static WeakReference<Object> registerNewBuffer(CUdeviceptr address) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(BYTES).put(DATA);
        cuMemHostRegister(Pointer.to(buffer), BYTES, CU_MEMHOSTREGISTER_DEVICEMAP);
        cuMemHostGetDevicePointer(address, Pointer.to(buffer), 0);
        return new WeakReference<>(buffer);
    }

    private static WeakReference<Object> callWithNewObject(CUstream stream, AtomicInteger runs) {
        Object userData = new Object();
        cuLaunchHostFunc(stream, unused -> runs.incrementAndGet(), userData);
        return new WeakReference<>(userData);
    }

    private static void assertKept(WeakReference<Object> reference) throws InterruptedException {
        for (int i = 0; i < 3; i++) {
            System.gc();
            Thread.sleep(5);
        }
        assertNotNull(reference.get(), "collected while CUDA could still use it");
    }
}
