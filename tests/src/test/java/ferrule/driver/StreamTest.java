package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUaccessProperty.*;
import static jcuda.driver.CUevent_record_flags.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUstreamAttrID.*;
import static jcuda.driver.CUstreamWaitValue_flags.*;
import static jcuda.driver.CUstream_flags.*;
import static jcuda.driver.CUsynchronizationPolicy.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Garbage;
import ferrule.testing.Gate;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUaccessPolicyWindow;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamAttrValue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WithContext
class StreamTest {
    private CUstream stream;

    @BeforeEach
    void createStream() {
        stream = TestDevice.stream();
    }

    @Test
    void aStreamKeepsWhatItWasMadeWith() {
        int[] least = {1};
        int greatest = intOf(priority -> cuCtxGetStreamPriorityRange(least, priority));
        CUstream urgent = new CUstream();
        cuStreamCreateWithPriority(urgent, CU_STREAM_NON_BLOCKING, greatest);
        Cleanup.afterTest(() -> cuStreamDestroy(urgent));

        assertTrue(greatest < least[0], greatest + " to " + least[0]);
        assertEquals(greatest, intOf(priority -> cuStreamGetPriority(urgent, priority)));
        assertEquals(CU_STREAM_NON_BLOCKING, intOf(flags -> cuStreamGetFlags(urgent, flags)));
        assertEquals(TestDevice.context(), filled(new CUcontext(), context -> cuStreamGetCtx(urgent, context)));
        assertEquals(TestDevice.device(), filled(new CUdevice(), device -> cuStreamGetDevice(urgent, device)));
        assertNotEquals(longOf(id -> cuStreamGetId(stream, id)), longOf(id -> cuStreamGetId(urgent, id)));
    }

    @Test
    void theDefaultStreamsHaveNames() {
        long ofNull = longOf(id -> cuStreamGetId(null, id));

        assertEquals(ofNull, longOf(id -> cuStreamGetId(new CUstream(), id)));
        assertEquals(ofNull, longOf(id -> cuStreamGetId(CU_STREAM_LEGACY, id)));
        assertNotEquals(ofNull, longOf(id -> cuStreamGetId(CU_STREAM_PER_THREAD, id)));
    }

    @Test
    void pendingWorkIsNotReady() {
        CUevent start = TestDevice.event();
        CUevent end = TestDevice.event();
        cuEventRecord(start, stream);
        Gate gate = new Gate(stream);
        cuEventRecordWithFlags(end, stream, CU_EVENT_RECORD_DEFAULT);

        assertFails(CUDA_ERROR_NOT_READY, () -> cuStreamQuery(stream));
        assertFails(CUDA_ERROR_NOT_READY, () -> cuEventQuery(end));
        assertFails(CUDA_ERROR_NOT_READY, () -> cuEventElapsedTime(new float[1], start, end));
        gate.open();
        cuEventSynchronize(end);

        assertEquals(CUDA_SUCCESS, cuEventQuery(end));
        assertEquals(CUDA_SUCCESS, cuStreamQuery(stream));
        assertTrue(filled(new float[1], time -> cuEventElapsedTime(time, start, end))[0] > 0);
    }

    @Test
    void aStreamWaitsForAnEventInAnother() {
        CUstream follower = TestDevice.stream();
        CUevent written = TestDevice.event();
        CUdeviceptr data = DeviceData.zeros(Sizeof.INT);
        Pointer result = DeviceData.pinned(Sizeof.INT);
        Gate gate = new Gate(stream);
        cuMemsetD32Async(data, 42, 1, stream);
        cuEventRecord(written, stream);

        cuStreamWaitEvent(follower, written, 0);
        cuMemcpyDtoHAsync(result, data, Sizeof.INT, follower);
        assertFails(CUDA_ERROR_NOT_READY, () -> cuStreamQuery(follower));
        gate.open();
        cuStreamSynchronize(follower);

        assertEquals(42, result.getByteBuffer().getInt());
    }

    @Test
    void callbacksRunInOrderOnADaemonThreadWithTheUsersObject() {
        Object token = new Object();
        List<Object> seen = new CopyOnWriteArrayList<>();
        AtomicReference<Thread> thread = new AtomicReference<>();

        cuLaunchHostFunc(stream, seen::add, token);
        cuStreamAddCallback(stream, (on, status, data) -> Collections.addAll(seen, on, status, data), "second", 0);
        cuLaunchHostFunc(stream, unused -> thread.set(Thread.currentThread()), null);
        cuStreamSynchronize(stream);

        assertEquals(Arrays.asList(token, stream, CUDA_SUCCESS, "second"), seen);
        assertNotSame(Thread.currentThread(), thread.get());
        assertTrue(thread.get().isDaemon());
    }

    @Test
    void aCallbackThatThrowsHarmsNothing() {
        AtomicInteger later = new AtomicInteger();

        cuLaunchHostFunc(stream, unused -> {
            throw new IllegalStateException("thrown on purpose by StreamTest");
        }, null);
        cuLaunchHostFunc(stream, unused -> later.incrementAndGet(), null);
        cuStreamSynchronize(stream);

        assertEquals(1, later.get());
    }

    @Test
    void aCallbackIsHeldUntilItHasRunAndNoLonger() throws InterruptedException {
        Gate gate = new Gate(stream);
        Object token = new Object();
        WeakReference<Object> weak = new WeakReference<>(token);
        cuLaunchHostFunc(stream, Object::hashCode, token);
        token = null;

        System.gc();
        assertNotNull(weak.get());
        gate.open();
        cuStreamSynchronize(stream);
        Garbage.assertCollected(weak);
    }

    @Test
    @NeedsGpu("stream memory operations")
    void aStreamWaitsForValuesThatAnotherWrites() {
        CUdeviceptr words = DeviceData.zeros(3 * Sizeof.LONG);
        CUstream writer = TestDevice.stream();
        long wide = 5L << 32 | 6;
        Gate gate = new Gate(writer);
        cuStreamWriteValue32(writer, words, 7, 0);
        cuStreamWriteValue64(writer, words.withByteOffset(8), wide, 0);

        cuStreamWaitValue32(stream, words, 7, CU_STREAM_WAIT_VALUE_EQ);
        cuStreamWaitValue64(stream, words.withByteOffset(8), wide, CU_STREAM_WAIT_VALUE_GEQ);
        cuMemcpyDtoDAsync(words.withByteOffset(16), words.withByteOffset(8), 8, stream);
        assertFails(CUDA_ERROR_NOT_READY, () -> cuStreamQuery(stream));
        gate.open();

        assertArrayEquals(new long[] {7, wide, wide}, DeviceData.longs(words, 3));
    }

    @Test
    void theSynchronizationPolicyIsSetAndCopied() {
        CUstreamAttrValue value = new CUstreamAttrValue();
        value.syncPolicy = CU_SYNC_POLICY_YIELD;

        cuStreamSetAttribute(stream, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, value);

        assertEquals(CU_SYNC_POLICY_YIELD, copiedAttribute(CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY).syncPolicy);
    }

    @Test
    @NeedsGpu("an L2 cache")
    void theAccessPolicyWindowIsSetAndCopied() {
        CUdeviceptr memory = DeviceData.zeros(1 << 16);
        CUstreamAttrValue value = new CUstreamAttrValue();
        value.accessPolicyWindow = new CUaccessPolicyWindow(
                memory, 1 << 16, 0.5f, CU_ACCESS_PROPERTY_PERSISTING, CU_ACCESS_PROPERTY_STREAMING);

        cuStreamSetAttribute(stream, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, value);

        CUaccessPolicyWindow read = copiedAttribute(CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW).accessPolicyWindow;
        assertEquals(Addresses.of(memory), Addresses.of(read.base_ptr));
        assertEquals(1 << 16, read.num_bytes);
        assertEquals(0.5f, read.hitRatio);
        assertEquals(CU_ACCESS_PROPERTY_PERSISTING, read.hitProp);
        assertEquals(CU_ACCESS_PROPERTY_STREAMING, read.missProp);
        assertEquals(CUDA_SUCCESS, cuCtxResetPersistingL2Cache());
    }

    private CUstreamAttrValue copiedAttribute(int attribute) {
        CUstream copy = TestDevice.stream();
        cuStreamCopyAttributes(copy, stream);
        return filled(new CUstreamAttrValue(), value -> cuStreamGetAttribute(copy, attribute, value));
    }
}
