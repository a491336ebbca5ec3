package ferrule.sim;

import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Gate;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Streams really run behind their caller, and wait for each other exactly where a GPU's do. */
@WithContext
class OrderingTest {
    private Scene scene;
    private IntBuffer pinned;

    @BeforeEach
    void setUp() {
        scene = new Scene();
        pinned = scene.pinned.getByteBuffer(0, Scene.BYTES).order(ByteOrder.nativeOrder()).asIntBuffer();
        pinned.put(0, 0);
    }

    @Test
    void workRunsLaterAndInOrder() {
        List<Integer> seen = new CopyOnWriteArrayList<>();
        Gate gate = new Gate(scene.stream);
        for (int digit = 1; digit <= 3; digit++) {
            scene.append(digit, scene.stream);
            cuMemcpyDtoHAsync(scene.pinned, scene.memory, 4, scene.stream);
            cuLaunchHostFunc(scene.stream, unused -> seen.add(pinned.get(0)), null);
        }
        assertTrue(isBusy(scene.stream));
        assertEquals(0, pinned.get(0));
        gate.open();
        cuStreamSynchronize(scene.stream);
        assertEquals(Arrays.asList(1, 12, 123), seen);
    }

    @Test
    void aBlockedStreamHoldsUpNoOther() {
        Gate gate = new Gate(scene.stream);
        scene.append(1, scene.stream);
        scene.append(2, scene.otherStream);
        cuStreamSynchronize(scene.otherStream);
        gate.open();
        assertEquals(21, scene.digits());
    }

    @Test
    void theDefaultStreamOrdersBlockingStreamsOnly() {
        Gate gate = new Gate(scene.stream);
        scene.append(1, scene.stream);
        assertTrue(isBusy(null));
        scene.append(2, null);
        scene.append(3, scene.otherStream);
        scene.append(4, scene.nonBlocking);
        cuStreamSynchronize(scene.nonBlocking);
        assertTrue(isBusy(scene.otherStream));
        gate.open();
        assertEquals(4123, scene.digits());
    }

    @Test
    void thePerThreadStreamIsOrderedWithTheDefaultStreamButNotWithOthers() {
        Gate gate = new Gate(CU_STREAM_PER_THREAD);
        scene.append(1, CU_STREAM_PER_THREAD);
        scene.append(2, scene.stream);
        cuStreamSynchronize(scene.stream);
        scene.append(3, CU_STREAM_LEGACY);
        gate.open();
        assertEquals(213, scene.digits());
    }

    @Test
    void aWaitIsForTheRecordThatCameBeforeIt() {
        Gate gate = new Gate(scene.stream);
        scene.append(1, scene.stream);
        cuEventRecord(scene.event, scene.stream);
        cuStreamWaitEvent(scene.nonBlocking, scene.event, 0);
        scene.append(2, scene.nonBlocking);
        cuEventRecord(scene.event, scene.otherStream);
        cuEventSynchronize(scene.event);
        assertTrue(isBusy(scene.nonBlocking));
        gate.open();
        cuStreamSynchronize(scene.nonBlocking);
        assertEquals(12, scene.digits());
    }

    @Test
    void pinnedMemoryIsReadWhenTheCopyRunsAndPageableMemoryWhenItIsCalled() {
        ByteBuffer pageable = ByteBuffer.allocateDirect(4).order(ByteOrder.nativeOrder()).putInt(0, 1);
        pinned.put(0, 1);
        Gate gate = new Gate(scene.stream);
        cuMemcpyHtoDAsync(scene.memory, scene.pinned, 4, scene.stream);
        cuMemcpyHtoDAsync(scene.otherMemory, Pointer.to(pageable), 4, scene.stream);
        pinned.put(0, 2);
        pageable.putInt(0, 2);
        gate.open();
        assertEquals(2, scene.digits());
        assertEquals(1, DeviceData.ints(scene.otherMemory, 1)[0]);
    }

    @Test
    void memsetsAndCopiesWithinTheDeviceDoNotBlock() {
        Gate gate = new Gate(scene.stream);
        cuMemsetD32(scene.otherMemory, 5, 1);
        cuMemcpyDtoD(scene.memory, scene.otherMemory, 4);
        assertTrue(isBusy(scene.stream));
        gate.open();
        assertEquals(5, scene.digits());
        assertFalse(isBusy(scene.stream));
    }

    @Test
    void aDestroyedStreamFinishesItsWork() {
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        Gate gate = new Gate(stream);
        scene.append(7, stream);
        cuStreamDestroy(stream);
        gate.open();
        assertEquals(7, scene.digits());
    }

    @Test
    void aBlockedHostFunctionHoldsUpNoneInAnotherContext() {
        CUcontext other = new CUcontext();
        cuCtxCreate(other, 0, TestDevice.device());
        Cleanup.afterTest(() -> cuCtxDestroy(other));
        Gate gate = new Gate(scene.stream);
        cuLaunchHostFunc(null, String::valueOf, null);
        cuCtxSynchronize();
        cuCtxPopCurrent(new CUcontext());
        assertTrue(isBusy(scene.stream));
        gate.open();
    }

    @Test
    void aHostFunctionRunsOnAnotherThreadAndMayNotCallCuda() {
        AtomicReference<Thread> thread = new AtomicReference<>(Thread.currentThread());
        AtomicReference<String> status = new AtomicReference<>();
        cuLaunchHostFunc(scene.stream, unused -> {
            thread.set(Thread.currentThread());
            status.set(Scene.statusOf(() -> cuDeviceGetCount(new int[1])));
        }, null);
        cuStreamSynchronize(scene.stream);
        assertNotEquals(Thread.currentThread(), thread.get());
        assertEquals("NOT_PERMITTED", status.get());
    }

    private static boolean isBusy(CUstream stream) {
        try {
            return cuStreamQuery(stream) == CUDA_ERROR_NOT_READY;
        } catch (CudaException e) {
            assertEquals(CUDA_ERROR_NOT_READY, e.getCode());
            return true;
        }
    }
}
