package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaError.*;
import static jcuda.runtime.cudaMemcpyKind.*;
import static jcuda.runtime.cudaStreamAttrID.*;
import static jcuda.runtime.cudaStreamCaptureMode.*;
import static jcuda.runtime.cudaStreamCaptureStatus.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.NeedsGpu;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import jcuda.driver.CUevent;
import jcuda.driver.CUgraph;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaAccessPolicyWindow;
import jcuda.runtime.cudaAccessProperty;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaGraphExec_t;
import jcuda.runtime.cudaGraph_t;
import jcuda.runtime.cudaStreamAttrValue;
import jcuda.runtime.cudaStreamCaptureMode;
import jcuda.runtime.cudaStream_t;
import jcuda.runtime.cudaSynchronizationPolicy;
import org.junit.jupiter.api.Test;

class StreamTest extends RuntimeFixture {
    @Test
    void aStreamKeepsItsFlagsAndPriority() {
        int[] least = new int[1];
        int greatest = intOf(it -> cudaDeviceGetStreamPriorityRange(least, it));
        cudaStream_t urgent = filled(new cudaStream_t(), it -> cudaStreamCreateWithPriority(it, 0, greatest));
        cudaStream_t free = filled(new cudaStream_t(), it -> cudaStreamCreateWithFlags(it, cudaStreamNonBlocking));
        assertTrue(greatest < least[0]);
        assertEquals(greatest, intOf(it -> cudaStreamGetPriority(urgent, it)));
        assertEquals(cudaStreamNonBlocking, intOf(it -> cudaStreamGetFlags(free, it)));
        assertEquals(longOf(it -> JCudaDriver.cuStreamGetId(new CUstream(free), it)),
                longOf(it -> cudaStreamGetId(free, it)));
    }

    @Test
    @NeedsGpu("an access policy window")
    void attributesAreCopiedBetweenStreams() {
        cudaStream_t first = stream();
        cudaStream_t second = stream();
        cudaStreamAttrValue value = new cudaStreamAttrValue();
        value.syncPolicy = cudaSynchronizationPolicy.cudaSyncPolicyYield;
        value.accessPolicyWindow = new cudaAccessPolicyWindow(upload(new int[1024]), 4096, 0.5f,
                cudaAccessProperty.cudaAccessPropertyPersisting, cudaAccessProperty.cudaAccessPropertyStreaming);
        cudaStreamSetAttribute(first, cudaStreamAttributeSynchronizationPolicy, value);
        cudaStreamSetAttribute(first, cudaStreamAttributeAccessPolicyWindow, value);
        cudaStreamCopyAttributes(second, first);
        cudaStreamAttrValue found = new cudaStreamAttrValue();
        cudaStreamGetAttribute(second, cudaStreamAttributeSynchronizationPolicy, found);
        cudaStreamGetAttribute(second, cudaStreamAttributeAccessPolicyWindow, found);
        assertEquals(value.syncPolicy, found.syncPolicy);
        assertEquals(value.accessPolicyWindow.toString(), found.accessPolicyWindow.toString());
    }

    @Test
    @SuppressWarnings("deprecation")
    void anEventHoldsBackAnotherStream() {
        cudaStream_t first = stream();
        cudaStream_t second = stream();
        cudaEvent_t start = filled(new cudaEvent_t(), JCuda::cudaEventCreate);
        cudaEvent_t end = filled(new cudaEvent_t(), it -> cudaEventCreateWithFlags(it, cudaEventBlockingSync));
        CountDownLatch gate = new CountDownLatch(1);
        List<Object> seen = new CopyOnWriteArrayList<>();
        cudaEventRecord(start, first);
        try {
            cudaLaunchHostFunc(first, data -> seen.add(opens(gate) ? data : "timed out"), "first");
            cudaEventRecordWithFlags(end, first, cudaEventRecordDefault);
            cudaStreamWaitEvent(second, end, 0);
            cudaStreamAddCallback(second, (stream, status, data) -> Collections.addAll(seen, stream, status, data),
                    "second", 0);
            assertFails(cudaErrorNotReady, () -> cudaEventQuery(end));
            assertFails(cudaErrorNotReady, () -> cudaStreamQuery(second));
            assertEquals(cudaSuccess, cudaPeekAtLastError());
        } finally {
            gate.countDown();
        }
        cudaEventSynchronize(end);
        assertTrue(filled(new float[1], it -> cudaEventElapsedTime(it, start, end))[0] > 0);
        cudaThreadSynchronize();
        assertEquals(Arrays.asList("first", second, cudaSuccess, "second"), seen);
    }

    @Test
    void handlesEndForBothApis() {
        cudaStream_t stream = stream();
        CUstream same = new CUstream(stream);
        cudaStreamDestroy(stream);
        assertRefused(IllegalStateException.class, "cuStreamQuery: hStream was destroyed by cudaStreamDestroy",
                () -> JCudaDriver.cuStreamQuery(same));
        CUevent event = filled(new CUevent(), it -> JCudaDriver.cuEventCreate(it, 0));
        cudaEventDestroy(new cudaEvent_t(event));
        assertRefused(IllegalStateException.class, "cudaEventRecord: event was destroyed by cudaEventDestroy",
                () -> cudaEventRecord(new cudaEvent_t(event), null));
    }

    @Test
    void aCapturedGraphRunsEachTimeItIsLaunched() {
        cudaStream_t stream = stream();
        Pointer memory = upload(0);
        ByteBuffer source = ByteBuffer.allocateDirect(4).order(ByteOrder.nativeOrder());
        AtomicInteger runs = new AtomicInteger();
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
        assertEquals(cudaStreamCaptureStatusActive, intOf(it -> cudaStreamIsCapturing(stream, it)));
        assertTrue(assertThrows(IllegalArgumentException.class,
                () -> cudaMemcpyAsync(memory, Pointer.to(new int[1]), 4, cudaMemcpyHostToDevice, stream))
                .getMessage().startsWith("cudaMemcpyAsync: src is a Java array"));
        cudaMemcpyAsync(memory, Pointer.to(source), 4, cudaMemcpyHostToDevice, stream);
        cudaLaunchHostFunc(stream, data -> runs.incrementAndGet(), null);
        cudaGraph_t graph = filled(new cudaGraph_t(), it -> cudaStreamEndCapture(stream, it));
        assertEquals(2, longOf(count -> JCudaDriver.cuGraphGetNodes(new CUgraph(graph), null, count)));
        cudaGraphExec_t executable = filled(new cudaGraphExec_t(), it -> cudaGraphInstantiate(it, graph, 0));
        cudaGraphDestroy(graph);
        cudaGraphUpload(executable, stream);
        System.gc();
        for (int launch = 1; launch <= 2; launch++) {
            source.putInt(0, 10 * launch);
            cudaGraphLaunch(executable, stream);
            cudaStreamSynchronize(stream);
            assertEquals(launch, runs.get());
            assertArrayEquals(new int[] {10 * launch}, download(memory, 1));
        }
        cudaGraphExecDestroy(executable);
        assertThrows(IllegalStateException.class, () -> cudaGraphLaunch(executable, stream));
        assertThrows(IllegalStateException.class, () -> cudaGraphDestroy(graph));
    }

    @Test
    void theCaptureModeIsExchanged() {
        int[] mode = {cudaStreamCaptureModeRelaxed};
        cudaThreadExchangeStreamCaptureMode(mode);
        assertEquals(cudaStreamCaptureModeGlobal, mode[0]);
        cudaThreadExchangeStreamCaptureMode(mode);
        assertEquals("cudaStreamCaptureModeRelaxed", cudaStreamCaptureMode.stringFor(mode[0]));
    }

    private static boolean opens(CountDownLatch gate) {
        try {
            return gate.await(30, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            return false;
        }
    }
}
