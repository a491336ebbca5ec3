package ferrule.sim;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.WithContext;
import java.util.ArrayList;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** What each call does to a capture that holds one launch. The simulator and a GPU agree. */
@WithContext
class CaptureRuleTest {
    private final List<DynamicTest> rows = new ArrayList<>();
    private Scene scene;

    @BeforeEach
    void setUp() {
        scene = new Scene();
    }

    @TestFactory
    List<DynamicTest> harmlessCalls() {
        row("SUCCESS, 1 nodes", "a launch in another stream", () -> scene.append(0, scene.otherStream));
        row("SUCCESS, 1 nodes", "asking for free memory", () -> cuMemGetInfo(new long[1], new long[1]));
        row("SUCCESS, 1 nodes", "an empty copy", () -> cuMemcpyHtoDAsync(scene.memory, scene.pinned, 0, scene.stream));
        row("SUCCESS, 2 nodes", "a copy", () -> cuMemcpyHtoDAsync(scene.memory, scene.pinned, 4, scene.stream));
        row("SUCCESS, 2 nodes", "a host function", () -> cuLaunchHostFunc(scene.stream, String::valueOf, null));
        row("SUCCESS, 2 nodes", "an external record", () -> cuEventRecordWithFlags(scene.event, scene.stream, 1));
        row("SUCCESS, 1 nodes", "a fork that does nothing", () -> fork(scene.otherStream));
        row("SUCCESS, 2 nodes", "a fork that joins", () -> {
            fork(scene.otherStream);
            scene.append(1, scene.otherStream);
            cuEventRecord(scene.event, scene.otherStream);
            cuStreamWaitEvent(scene.stream, scene.event, 0);
        });
        row("ILLEGAL_STATE, 1 nodes", "beginning twice", () -> cuStreamBeginCapture(scene.stream, 0));
        row("INVALID_VALUE, 1 nodes", "a copy past the end",
                () -> cuMemcpyDtoDAsync(scene.memory, scene.otherMemory, Scene.BYTES + 1, scene.stream));
        row("INVALID_VALUE, 1 nodes", "freeing ordinary memory", () -> cuMemFreeAsync(scene.otherMemory, scene.stream));
        row("STREAM_CAPTURE_IMPLICIT, 1 nodes", "asking about the default stream",
                () -> cuStreamIsCapturing(null, new int[1]));
        return rows;
    }

    @TestFactory
    List<DynamicTest> invalidatingCalls() {
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "synchronising the stream", () -> cuStreamSynchronize(scene.stream));
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "querying the stream", () -> cuStreamQuery(scene.stream));
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "asking for its flags",
                () -> cuStreamGetFlags(scene.stream, new int[1]));
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "synchronising another stream",
                () -> cuStreamSynchronize(scene.nonBlocking));
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "synchronising the context", () -> cuCtxSynchronize());
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "allocating", () -> cuMemAlloc(new CUdeviceptr(), 4));
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "setting a limit", () -> cuCtxSetLimit(0, 1024));
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "pinning", () -> cuMemAllocHost(new Pointer(), 4));
        invalidates("STREAM_CAPTURE_UNSUPPORTED", "allocating in another stream",
                () -> cuMemAllocAsync(new CUdeviceptr(), 4, scene.nonBlocking));
        invalidates("STREAM_CAPTURE_IMPLICIT", "a launch in the default stream", () -> scene.append(0, null));
        invalidates("STREAM_CAPTURE_IMPLICIT", "a blocking copy", () -> cuMemcpyHtoD(scene.memory, scene.pinned, 4));
        invalidates("STREAM_CAPTURE_IMPLICIT", "a fork to the default stream", () -> fork(null));
        invalidates("INVALID_VALUE", "an empty grid",
                () -> cuLaunchKernel(scene.nothing, 0, 1, 1, 1, 1, 1, 0, scene.stream, null, null));
        invalidates("CAPTURED_EVENT", "querying a captured event", () -> {
            cuEventRecord(scene.event, scene.stream);
            cuEventQuery(scene.event);
        });
        invalidates("STREAM_CAPTURE_ISOLATION", "waiting for work outside", () -> {
            cuEventRecord(scene.event, scene.nonBlocking);
            cuStreamWaitEvent(scene.stream, scene.event, 0);
        });
        invalidates("STREAM_CAPTURE_UNMATCHED", "ending in a forked stream", () -> {
            fork(scene.otherStream);
            cuStreamEndCapture(scene.otherStream, new CUgraph());
        });
        invalidates("STREAM_CAPTURE_MERGE", "joining another capture", () -> mergeCaptures());
        return rows;
    }

    @TestFactory
    List<DynamicTest> anUnjoinedFork() {
        row("SUCCESS, STREAM_CAPTURE_UNJOINED", "a launch that is never awaited", () -> {
            fork(scene.otherStream);
            scene.append(1, scene.otherStream);
        });
        return rows;
    }

    private void invalidates(String status, String what, Runnable call) {
        row(status + ", STREAM_CAPTURE_INVALIDATED", what, call);
    }

    /** Expects the status of the call, then the size of the graph or the status of ending the capture. */
    private void row(String expected, String what, Runnable call) {
        rows.add(DynamicTest.dynamicTest(what, () -> assertEquals(expected, duringCapture(call), what)));
    }

    private String duringCapture(Runnable call) {
        cuStreamBeginCapture(scene.stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
        scene.append(1, scene.stream);
        String status = Scene.statusOf(call);
        CUgraph graph = new CUgraph();
        String ending = Scene.statusOf(() -> cuStreamEndCapture(scene.stream, graph));
        if (!ending.equals("SUCCESS")) {
            return status + ", " + ending;
        }
        long[] nodes = {0};
        cuGraphGetNodes(graph, null, nodes);
        cuGraphDestroy(graph);
        return status + ", " + nodes[0] + " nodes";
    }

    private void fork(CUstream to) {
        cuEventRecord(scene.event, scene.stream);
        cuStreamWaitEvent(to, scene.event, 0);
    }

    private void mergeCaptures() {
        cuStreamBeginCapture(scene.otherStream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
        try {
            fork(scene.otherStream);
        } finally {
            assertEquals("STREAM_CAPTURE_INVALIDATED",
                    Scene.statusOf(() -> cuStreamEndCapture(scene.otherStream, new CUgraph())));
        }
    }
}
