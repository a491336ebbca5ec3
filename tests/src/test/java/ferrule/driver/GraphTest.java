package ferrule.driver;

import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUgraphExecUpdateResult.*;
import static jcuda.driver.CUgraphNodeType.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUstreamCaptureMode.*;
import static jcuda.driver.CUstreamCaptureStatus.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The structure of graphs, and their life as executables. {@link GraphNodeTest} has the kinds of node. */
@WithContext
class GraphTest {
    private CUgraph graph;
    private CUdeviceptr cell;

    @BeforeEach
    void createGraph() {
        graph = Graphs.create();
        cell = DeviceData.zeros(Sizeof.INT);
    }

    @Test
    void nodesAndEdgesAreListed() {
        CUgraphNode top = Graphs.addEmpty(graph);
        CUgraphNode left = Graphs.addEmpty(graph, top);
        CUgraphNode right = Graphs.addEmpty(graph, top);
        CUgraphNode bottom = Graphs.addEmpty(graph, left, right);

        assertSameNodes(Graphs.nodes(graph), top, left, right, bottom);
        assertSameNodes(roots(), top);
        assertSameNodes(Graphs.list((nodes, count) -> cuGraphNodeGetDependencies(bottom, nodes, count)), left, right);
        assertSameNodes(Graphs.list((nodes, count) -> cuGraphNodeGetDependentNodes(left, nodes, count)), bottom);
        assertEquals(CU_GRAPH_NODE_TYPE_EMPTY, Graphs.type(top));
    }

    @Test
    void edgesAndNodesAreAddedAndRemoved() {
        CUgraphNode[] first = {Graphs.addEmpty(graph)};
        CUgraphNode[] second = {Graphs.addEmpty(graph)};

        cuGraphAddDependencies(graph, first, second, 1);
        CUgraphNode[] from = {new CUgraphNode()};
        CUgraphNode[] to = {new CUgraphNode()};
        cuGraphGetEdges(graph, from, to, new long[] {1});
        assertArrayEquals(first, from);
        assertArrayEquals(second, to);

        cuGraphRemoveDependencies(graph, first, second, 1);
        assertSameNodes(roots(), first[0], second[0]);
        cuGraphDestroyNode(first[0]);
        assertSameNodes(Graphs.nodes(graph), second[0]);
    }

    @Test
    void aCountLargerThanTheArrayIsRefused() {
        CUgraphNode[] one = {Graphs.addEmpty(graph)};

        assertThrows(IllegalArgumentException.class, () -> cuGraphGetNodes(graph, one, new long[] {2}));
        assertThrows(IllegalArgumentException.class, () -> cuGraphAddEmptyNode(new CUgraphNode(), graph, one, 2));
    }

    @Test
    void dependenciesOrderTheWorkOfEveryLaunch() {
        CUfunction add = Samples.kernel("add");
        CUgraphNode last = Graphs.addKernel(graph, Graphs.launch(add, cell, 2));
        CUgraphNode first = Graphs.addMemset(graph, Graphs.memset(cell, 40));
        cuGraphAddDependencies(graph, new CUgraphNode[] {first}, new CUgraphNode[] {last}, 1);
        CUgraphExec executable = Graphs.instantiate(graph);

        cuGraphUpload(executable, null);
        assertEquals(0, cell());
        Graphs.run(executable);
        Graphs.run(executable);
        assertEquals(42, cell());
    }

    @Test
    void aCloneIsChangedOnItsOwn() {
        CUgraphNode original = Graphs.addMemset(graph, Graphs.memset(cell, 1));
        CUgraph clone = Graphs.owned(created -> cuGraphClone(created, graph));

        cuGraphMemsetNodeSetParams(Graphs.node(twin -> cuGraphNodeFindInClone(twin, original, clone)),
                Graphs.memset(cell, 2));

        Graphs.run(graph);
        assertEquals(1, cell());
        Graphs.run(clone);
        assertEquals(2, cell());
    }

    @Test
    void anExecutableIsUpdatedUnlessTheTopologyChanged() {
        CUgraphNode node = Graphs.addMemset(graph, Graphs.memset(cell, 1));
        CUgraphExec executable = Graphs.instantiate(graph);
        cuGraphMemsetNodeSetParams(node, Graphs.memset(cell, 2));
        int[] result = {-1};

        cuGraphExecUpdate(executable, graph, new CUgraphNode(), result);
        Graphs.run(executable);
        assertEquals(CU_GRAPH_EXEC_UPDATE_SUCCESS, result[0]);
        assertEquals(2, cell());

        Graphs.addMemset(graph, Graphs.memset(cell, 3), node);
        assertFails(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
                () -> cuGraphExecUpdate(executable, graph, new CUgraphNode(), result));
        assertEquals(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, result[0]);
    }

    @Test
    void capturedWorkRunsOnlyWithTheGraph() {
        CUfunction add = Samples.kernel("add");
        CUstream stream = TestDevice.stream();
        AtomicInteger calls = new AtomicInteger();
        assertEquals(CU_STREAM_CAPTURE_STATUS_NONE, intOf(status -> cuStreamIsCapturing(stream, status)));

        cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
        cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, Kernels.arguments(cell, 5), null);
        cuLaunchHostFunc(stream, unused -> calls.incrementAndGet(), null);
        int[] status = new int[1];
        long id = longOf(output -> cuStreamGetCaptureInfo(stream, status, output));
        CUgraph captured = Graphs.owned(created -> cuStreamEndCapture(stream, created));

        assertEquals(CU_STREAM_CAPTURE_STATUS_ACTIVE, status[0]);
        assertNotEquals(0, id);
        assertEquals(0, cell() + calls.get());
        for (int launch = 0; launch < 3; launch++) {
            System.gc();
            Graphs.run(captured);
        }
        assertEquals(15, cell());
        assertEquals(3, calls.get());
    }

    @Test
    void aCaptureForksAndJoinsThroughEvents() {
        CUstream main = TestDevice.stream();
        CUstream side = TestDevice.stream();
        CUevent event = TestDevice.event();

        cuStreamBeginCapture(main, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
        cuEventRecord(event, main);
        cuStreamWaitEvent(side, event, 0);
        cuMemsetD32Async(cell, 7, 1, side);
        cuEventRecord(event, side);
        cuStreamWaitEvent(main, event, 0);
        Graphs.run(Graphs.owned(created -> cuStreamEndCapture(main, created)));

        assertEquals(7, cell());
    }

    @Test
    void synchronizingSpoilsACapture() {
        CUstream stream = TestDevice.stream();
        cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);

        assertFails(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, () -> cuStreamSynchronize(stream));

        assertEquals(CU_STREAM_CAPTURE_STATUS_INVALIDATED, intOf(status -> cuStreamIsCapturing(stream, status)));
        assertFails(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, () -> cuStreamEndCapture(stream, new CUgraph()));
    }

    @Test
    void aCopyToAnArrayInAnotherStreamSpoilsNoCapture() {
        CUdeviceptr source = DeviceData.upload(new int[] {7});
        CUstream capturing = TestDevice.stream();
        CUstream other = TestDevice.stream();
        int[] copied = new int[1];
        cuStreamBeginCapture(capturing, CU_STREAM_CAPTURE_MODE_GLOBAL);

        try {
            cuMemcpyDtoHAsync(Pointer.to(copied), source, Sizeof.INT, other);
        } finally {
            CUgraph captured = new CUgraph();
            cuStreamEndCapture(capturing, captured);
            cuGraphDestroy(captured);
        }

        assertEquals(7, copied[0]);
    }

    @Test
    void theThreadsCaptureModeIsExchanged() {
        int[] mode = {CU_STREAM_CAPTURE_MODE_RELAXED};

        cuThreadExchangeStreamCaptureMode(mode);
        assertEquals(CU_STREAM_CAPTURE_MODE_GLOBAL, mode[0]);
        cuThreadExchangeStreamCaptureMode(mode);
        assertEquals(CU_STREAM_CAPTURE_MODE_RELAXED, mode[0]);
    }

    private int cell() {
        return DeviceData.ints(cell, 1)[0];
    }

    private List<CUgraphNode> roots() {
        return Graphs.list((nodes, count) -> cuGraphGetRootNodes(graph, nodes, count));
    }

    private static void assertSameNodes(List<CUgraphNode> found, CUgraphNode... expected) {
        assertEquals(expected.length, found.size());
        assertEquals(new HashSet<>(Arrays.asList(expected)), new HashSet<>(found));
    }
}
