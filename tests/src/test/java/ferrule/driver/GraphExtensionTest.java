package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUgraphConditionalNodeType.*;
import static jcuda.driver.CUgraphDependencyType.*;
import static jcuda.driver.CUgraphExecUpdateResult.*;
import static jcuda.driver.CUgraphInstantiateResult.*;
import static jcuda.driver.CUgraphInstantiate_flags.*;
import static jcuda.driver.CUgraphMem_attribute.*;
import static jcuda.driver.CUgraphNodeType.*;
import static jcuda.driver.CUmemAllocationType.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUstreamCaptureMode.*;
import static jcuda.driver.CUstreamUpdateCaptureDependencies_flags.*;
import static jcuda.driver.CUuserObject_flags.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_GRAPH_INSTANTIATE_PARAMS;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUDA_MEM_ALLOC_NODE_PARAMS;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphChildGraphNodeOwnership;
import jcuda.driver.CUgraphEdgeData;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphExecUpdateResultInfo;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUgraphNodeParams;
import jcuda.driver.CUgraphNodeType;
import jcuda.driver.CUstream;
import jcuda.driver.CUuserObject;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The graph functions that JCuda 12.6.0 lacks. */
@WithContext
class GraphExtensionTest {
    private static final String COUNT_DOWN = String.join("\n",
            "extern \"C\" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);",
            "extern \"C\" __global__ void step(int *left, unsigned long long loop) {",
            "    left[1] += left[0];",
            "    cudaGraphSetConditional(loop, --left[0] > 0);",
            "}");

    private CUgraph graph;
    private CUdeviceptr cell;

    @BeforeEach
    void createGraph() {
        graph = Graphs.create();
        cell = DeviceData.zeros(Sizeof.INT);
    }

    @Test
    void aGenericNodeIsAddedAndChanged() {
        CUfunction add = Samples.kernel("add");
        CUgraphNode node = addNode(kernelNode(add, 1));
        assertEquals(1, after(Graphs.instantiate(graph)));

        cuGraphNodeSetParams(node, kernelNode(add, 10));
        CUgraphExec executable = Graphs.instantiate(graph);
        assertEquals(11, after(executable));

        cuGraphExecNodeSetParams(executable, node, kernelNode(add, 100));
        assertEquals(111, after(executable));
    }

    @Test
    @NeedsGpu("conditional nodes")
    void aKernelDecidesHowOftenALoopRuns() {
        CUcontext context = TestDevice.context();
        CUdeviceptr state = DeviceData.upload(new int[] {10, 0});
        CUgraphNodeParams loop = new CUgraphNodeParams();
        loop.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
        loop.conditional.handle = longOf(
                handle -> cuGraphConditionalHandleCreate(handle, graph, context, 1, CU_GRAPH_COND_ASSIGN_DEFAULT));
        loop.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
        loop.conditional.size = 1;
        loop.conditional.ctx = context;

        addNode(loop);
        Graphs.addKernel(loop.conditional.phGraph_out[0],
                Graphs.launch(Kernels.function(COUNT_DOWN, "step"), state, loop.conditional.handle));
        Graphs.run(graph);

        assertArrayEquals(new int[] {0, 55}, DeviceData.ints(state, 2));
    }

    @Test
    void aDisabledNodeDoesNothing() {
        CUgraphNode node = Graphs.addMemset(graph, Graphs.memset(cell, 1));
        CUgraphExec executable = Graphs.instantiate(graph);

        cuGraphNodeSetEnabled(executable, node, 0);
        assertEquals(0, intOf(enabled -> cuGraphNodeGetEnabled(executable, node, enabled)));
        assertEquals(0, after(executable));
        cuGraphNodeSetEnabled(executable, node, 1);
        assertEquals(1, after(executable));
    }

    @Test
    void everyFormOfInstantiationGivesAnExecutable() {
        Graphs.addKernel(graph, Graphs.launch(Samples.kernel("add"), cell, 1));
        long flags = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
        CUDA_GRAPH_INSTANTIATE_PARAMS parameters = new CUDA_GRAPH_INSTANTIATE_PARAMS();
        parameters.flags = flags;
        parameters.result_out = -1;

        CUgraphExec withFlags = Graphs.executable(made -> cuGraphInstantiateWithFlags(made, graph, flags));
        CUgraphExec withParameters = Graphs.executable(made -> cuGraphInstantiateWithParams(made, graph, parameters));
        CUgraphExec ofJcuda11 = Graphs.executable(made -> cuGraphInstantiate(made, graph, null, null, 0));

        assertEquals(flags, longOf(read -> cuGraphExecGetFlags(withFlags, read)));
        assertEquals(flags, longOf(read -> cuGraphExecGetFlags(withParameters, read)));
        assertEquals(CUDA_GRAPH_INSTANTIATE_SUCCESS, parameters.result_out);
        assertArrayEquals(new int[] {1, 2, 3}, new int[] {after(withFlags), after(withParameters), after(ofJcuda11)});
    }

    @Test
    void aRefusedUpdateNamesTheNode() {
        Graphs.addMemset(graph, Graphs.memset(cell, 1));
        CUgraph other = Graphs.create();
        CUgraphNode changed = Graphs.addKernel(other, Graphs.launch(Samples.kernel("add"), cell, 1));
        CUgraphExecUpdateResultInfo info = new CUgraphExecUpdateResultInfo();

        assertFails(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
                () -> cuGraphExecUpdate(Graphs.instantiate(graph), other, info));

        assertEquals(CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, info.result);
        assertEquals(changed, info.errorNode);
    }

    @Test
    @NeedsGpu("programmatic dependencies")
    void anEdgeKeepsItsData() {
        CUDA_KERNEL_NODE_PARAMS launch = Graphs.launch(Samples.kernel("add"), cell, 1);
        CUgraphNode[] from = {Graphs.addKernel(graph, launch)};
        CUgraphNode[] to = {Graphs.addKernel(graph, launch)};
        CUgraphEdgeData[] edge = {new CUgraphEdgeData()};
        edge[0].type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
        edge[0].from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
        List<Consumer<CUgraphEdgeData[]>> queries = Arrays.asList(
                data -> cuGraphGetEdges(graph, new CUgraphNode[1], new CUgraphNode[1], data, new long[] {1}),
                data -> cuGraphNodeGetDependencies(to[0], new CUgraphNode[1], data, new long[] {1}),
                data -> cuGraphNodeGetDependentNodes(from[0], new CUgraphNode[1], data, new long[] {1}));

        cuGraphAddDependencies(graph, from, to, edge, 1);
        for (Consumer<CUgraphEdgeData[]> query : queries) {
            assertEquals(edge[0].toString(), filled(new CUgraphEdgeData[1], query)[0].toString());
        }
        cuGraphRemoveDependencies(graph, from, to, edge, 1);
        assertEquals(0, filled(new long[1], count -> cuGraphGetEdges(graph, null, null, count))[0]);
    }

    @Test
    void aCaptureContinuesAGraphAndTakesInExplicitNodes() {
        CUfunction add = Samples.kernel("add");
        CUstream stream = TestDevice.stream();
        CUgraphNode[] start = {Graphs.addMemset(graph, Graphs.memset(cell, 100))};
        CUgraph capturing = new CUgraph();
        CUgraphNode[][] frontier = new CUgraphNode[1][];

        cuStreamBeginCaptureToGraph(stream, graph, start, null, 1, CU_STREAM_CAPTURE_MODE_RELAXED);
        cuStreamGetCaptureInfo(stream, new int[1], null, capturing, frontier, new CUgraphEdgeData[1][]);
        CUgraphNode[] middle = {Graphs.addKernel(capturing, Graphs.launch(add, cell, 10), frontier[0])};
        cuStreamUpdateCaptureDependencies(stream, middle, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
        cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, Kernels.arguments(cell, 1), null);

        assertEquals(graph, filled(new CUgraph(), ended -> cuStreamEndCapture(stream, ended)));
        assertArrayEquals(start, frontier[0]);
        assertEquals(1, Graphs.list((nodes, count) -> cuGraphNodeGetDependentNodes(middle[0], nodes, count)).size());
        assertEquals(111, after(Graphs.instantiate(graph)));
    }

    @Test
    void aGraphAllocatesAndFreesMemory() {
        CUDA_MEM_ALLOC_NODE_PARAMS request = new CUDA_MEM_ALLOC_NODE_PARAMS();
        request.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
        request.poolProps.location = Fixtures.deviceLocation();
        request.bytesize = 4096;
        CUgraphNode[] allocation = {Graphs.node(added -> cuGraphAddMemAllocNode(added, graph, null, 0, request))};
        CUgraphNode[] fill = {Graphs.addMemset(graph, Graphs.memset(request.dptr, 42), allocation)};
        CUgraphNode[] copy = {Graphs.node(added ->
                cuGraphAddMemcpyNode(added, graph, fill, 1, Graphs.copy(cell, request.dptr), TestDevice.context()))};
        CUgraphNode free = Graphs.node(added -> cuGraphAddMemFreeNode(added, graph, copy, 1, request.dptr));

        assertEquals(42, after(Graphs.instantiate(graph)));
        CUDA_MEM_ALLOC_NODE_PARAMS read = new CUDA_MEM_ALLOC_NODE_PARAMS();
        cuGraphMemAllocNodeGetParams(allocation[0], read);
        assertEquals(4096, read.bytesize);
        assertEquals(read.dptr, filled(new CUdeviceptr(), freed -> cuGraphMemFreeNodeGetParams(free, freed)));
    }

    @Test
    void graphMemoryIsCountedAndTrimmed() {
        CUdevice device = TestDevice.device();
        CUstream stream = TestDevice.stream();
        cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
        cuMemFreeAsync(filled(new CUdeviceptr(), memory -> cuMemAllocAsync(memory, 1 << 20, stream)), stream);
        Graphs.run(Graphs.owned(captured -> cuStreamEndCapture(stream, captured)));
        assertTrue(graphMemory(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH) >= 1 << 20);

        cuDeviceGraphMemTrim(device);
        cuDeviceSetGraphMemAttribute(device, CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH, Pointer.to(new long[1]));

        assertEquals(0, graphMemory(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT));
        assertEquals(0, graphMemory(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH));
    }

    @Test
    void aUserObjectIsDestroyedWithItsLastReference() throws Exception {
        CompletableFuture<Object> destroyed = new CompletableFuture<>();
        CUuserObject object = new CUuserObject();
        cuUserObjectCreate(object, "resource", destroyed::complete, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
        cuUserObjectRetain(object, 2);
        cuGraphRetainUserObject(graph, object, 1, 0);

        cuUserObjectRelease(object, 3);
        assertFalse(destroyed.isDone());
        cuGraphReleaseUserObject(graph, object, 1);

        assertEquals("resource", destroyed.get(20, TimeUnit.SECONDS));
    }

    @Test
    @NeedsGpu("DOT output")
    void aGraphIsDrawn(@TempDir Path folder) throws IOException {
        Graphs.addKernel(graph, Graphs.launch(Samples.kernel("reverse"), cell));
        Path file = folder.resolve("my graph.dot");

        cuGraphDebugDotPrint(graph, file.toString(), 0);

        String dot = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        assertTrue(dot.contains("digraph") && dot.contains("reverse"), dot);
    }

    private CUgraphNodeParams kernelNode(CUfunction add, int amount) {
        CUgraphNodeParams parameters = new CUgraphNodeParams();
        parameters.type = CU_GRAPH_NODE_TYPE_KERNEL;
        parameters.kernel = Graphs.launch(add, cell, amount);
        return parameters;
    }

    private CUgraphNode addNode(CUgraphNodeParams parameters) {
        return Graphs.node(added -> cuGraphAddNode(added, graph, null, null, 0, parameters));
    }

    private int after(CUgraphExec executable) {
        Graphs.run(executable);
        return DeviceData.ints(cell, 1)[0];
    }

    private static long graphMemory(int attribute) {
        return longOf(value -> cuDeviceGetGraphMemAttribute(TestDevice.device(), attribute, Pointer.to(value)));
    }

    @Test
    @NeedsGpu("child graphs that are moved")
    void aMovedChildGraphEndsWithItsParent() {
        CUgraph parent = new CUgraph();
        CUgraph child = new CUgraph();
        cuGraphCreate(parent, 0);
        cuGraphCreate(child, 0);
        CUgraphNode inner = new CUgraphNode();
        cuGraphAddEmptyNode(inner, child, null, 0);
        CUgraphNodeParams parameters = new CUgraphNodeParams();
        parameters.type = CUgraphNodeType.CU_GRAPH_NODE_TYPE_GRAPH;
        parameters.graph.graph = child;
        parameters.graph.ownership = CUgraphChildGraphNodeOwnership.CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE;
        CUgraphNode node = new CUgraphNode();
        cuGraphAddNode(node, parent, null, null, 0, parameters);
        CUgraph found = new CUgraph();
        cuGraphChildGraphNodeGetGraph(node, found);
        assertEquals(child, found);
        cuGraphDestroy(parent);
        assertThrows(IllegalStateException.class, () -> cuGraphGetNodes(child, null, new long[1]));
        assertThrows(IllegalStateException.class, () -> cuGraphNodeGetType(inner, new int[1]));
    }
}
