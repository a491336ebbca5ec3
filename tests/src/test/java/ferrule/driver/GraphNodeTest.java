package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUaccessProperty.*;
import static jcuda.driver.CUgraphNodeType.*;
import static jcuda.driver.CUkernelNodeAttrID.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.DeviceData;
import ferrule.testing.Garbage;
import ferrule.testing.Gate;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMSET_NODE_PARAMS;
import jcuda.driver.CUaccessPolicyWindow;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUhostFn;
import jcuda.driver.CUkernelNodeAttrValue;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each kind of node is added, read back, changed in the graph and changed in the executable. */
@WithContext
class GraphNodeTest {
    private CUgraph graph;
    private CUdeviceptr cell;

    @BeforeEach
    void createGraph() {
        graph = Graphs.create();
        cell = DeviceData.zeros(Sizeof.INT);
    }

    @Test
    void kernel() {
        CUfunction add = Samples.kernel("add");
        CUgraphNode node = Graphs.addKernel(graph, Graphs.launch(add, cell, 1));
        assertEquals(1, after(graph));

        cuGraphKernelNodeSetParams(node, Graphs.launch(add, cell, 10));
        CUgraphExec executable = Graphs.instantiate(graph);
        assertEquals(11, after(executable));

        cuGraphExecKernelNodeSetParams(executable, node, Graphs.launch(add, cell, 100));
        assertEquals(111, after(executable));
    }

    @Test
    void kernelParametersThatWereReadCanBeChangedAndSetAgain() {
        CUfunction shape = Samples.kernel("shape");
        CUdeviceptr out = DeviceData.zeros(7 * Sizeof.INT);
        CUDA_KERNEL_NODE_PARAMS launch = Graphs.launch(shape, out);
        launch.gridDimY = 3;
        launch.blockDimZ = 7;
        launch.sharedMemBytes = 128;
        CUgraphNode node = Graphs.addKernel(graph, launch);

        CUDA_KERNEL_NODE_PARAMS read = new CUDA_KERNEL_NODE_PARAMS();
        cuGraphKernelNodeGetParams(node, read);
        assertEquals(shape, read.func);
        read.gridDimX = 2;
        cuGraphKernelNodeSetParams(node, read);
        Graphs.run(graph);

        assertArrayEquals(new int[] {2, 3, 1, 1, 1, 7, 128}, DeviceData.ints(out, 7));
    }

    @Test
    void aKernelNodeWithTooFewArgumentsIsRefused() {
        CUDA_KERNEL_NODE_PARAMS launch = Graphs.launch(Samples.kernel("add"), cell);

        assertThrows(IllegalArgumentException.class, () -> Graphs.addKernel(graph, launch));
    }

    @Test
    @NeedsGpu("an L2 cache")
    void kernelAttributesAreSetAndCopied() {
        CUDA_KERNEL_NODE_PARAMS launch = Graphs.launch(Samples.kernel("add"), cell, 1);
        CUgraphNode first = Graphs.addKernel(graph, launch);
        CUgraphNode second = Graphs.addKernel(graph, launch, first);
        CUkernelNodeAttrValue value = new CUkernelNodeAttrValue();
        value.cooperative = 1;
        value.accessPolicyWindow = new CUaccessPolicyWindow(
                DeviceData.zeros(4096), 4096, 0.5f, CU_ACCESS_PROPERTY_PERSISTING, CU_ACCESS_PROPERTY_STREAMING);

        cuGraphKernelNodeSetAttribute(first, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, value);
        cuGraphKernelNodeSetAttribute(first, CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW, value);
        cuGraphKernelNodeCopyAttributes(second, first);

        CUkernelNodeAttrValue read = new CUkernelNodeAttrValue();
        cuGraphKernelNodeGetAttribute(first, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, read);
        assertEquals(1, read.cooperative);
        cuGraphKernelNodeGetAttribute(second, CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW, read);
        assertEquals(4096, read.accessPolicyWindow.num_bytes);
        assertEquals(2, after(graph));
    }

    @Test
    void memset() {
        CUgraphNode node = Graphs.addMemset(graph, Graphs.memset(cell, 1));
        assertEquals(1, after(graph));

        cuGraphMemsetNodeSetParams(node, Graphs.memset(cell, 2));
        CUDA_MEMSET_NODE_PARAMS read = new CUDA_MEMSET_NODE_PARAMS();
        cuGraphMemsetNodeGetParams(node, read);
        assertEquals(cell, read.dst);
        assertArrayEquals(new long[] {2, 4, 1, 1}, new long[] {read.value, read.elementSize, read.width, read.height});

        CUgraphExec executable = Graphs.instantiate(graph);
        cuGraphExecMemsetNodeSetParams(executable, node, Graphs.memset(cell, 3), TestDevice.context());
        assertEquals(3, after(executable));
    }

    @Test
    void memcpy() {
        CUcontext context = TestDevice.context();
        CUdeviceptr source = DeviceData.upload(new int[] {1, 2, 3});
        CUgraphNode node = Graphs.node(added ->
                cuGraphAddMemcpyNode(added, graph, null, 0, Graphs.copy(cell, source), context));
        assertEquals(1, after(graph));

        cuGraphMemcpyNodeSetParams(node, Graphs.copy(cell, source.withByteOffset(4)));
        CUDA_MEMCPY3D read = filled(new CUDA_MEMCPY3D(), copy -> cuGraphMemcpyNodeGetParams(node, copy));
        assertEquals(Addresses.of(source) + 4, Addresses.of(read.srcDevice));
        assertEquals(Sizeof.INT, read.WidthInBytes);

        CUgraphExec executable = Graphs.instantiate(graph);
        cuGraphExecMemcpyNodeSetParams(executable, node, Graphs.copy(cell, source.withByteOffset(8)), context);
        assertEquals(3, after(executable));
    }

    @Test
    void anExecutableKeepsOnlyTheBufferOfItsLatestUpdate() throws InterruptedException {
        CUDA_MEMCPY3D copy = Graphs.copy(cell, null);
        copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
        copy.srcHost = Pointer.to(bufferWith(1));
        CUgraphNode node = Graphs.node(added ->
                cuGraphAddMemcpyNode(added, graph, null, 0, copy, TestDevice.context()));
        CUgraphExec executable = Graphs.instantiate(graph);
        List<WeakReference<ByteBuffer>> buffers = new ArrayList<>();

        for (int value = 2; value <= 3; value++) {
            ByteBuffer buffer = bufferWith(value);
            buffers.add(new WeakReference<>(buffer));
            copy.srcHost = Pointer.to(buffer);
            cuGraphExecMemcpyNodeSetParams(executable, node, copy, TestDevice.context());
            assertEquals(value, after(executable));
        }
        copy.srcHost = null;

        Garbage.assertCollected(buffers.get(0));
        assertEquals(3, buffers.get(1).get().getInt(0));
    }

    private static ByteBuffer bufferWith(int value) {
        return ByteBuffer.allocateDirect(Sizeof.INT).order(ByteOrder.nativeOrder()).putInt(0, value);
    }

    @Test
    void host() {
        List<Object> seen = new CopyOnWriteArrayList<>();
        CUhostFn record = seen::add;
        CUgraphNode node = Graphs.node(added -> cuGraphAddHostNode(added, graph, null, 0, Graphs.call(record, "a")));
        CUgraphExec executable = Graphs.instantiate(graph);

        cuGraphHostNodeSetParams(node, Graphs.call(record, "b"));
        System.gc();
        Graphs.run(executable);
        Graphs.run(executable);
        Graphs.run(graph);
        cuGraphExecHostNodeSetParams(executable, node, Graphs.call(record, "c"));
        Graphs.run(executable);

        assertEquals(Arrays.asList("a", "a", "b", "c"), seen);
        CUDA_HOST_NODE_PARAMS read = filled(new CUDA_HOST_NODE_PARAMS(), call -> cuGraphHostNodeGetParams(node, call));
        assertSame(record, read.fn);
        assertEquals("b", read.userData);
    }

    @Test
    void aHostNodeLivesAsLongAsItsGraphOrAnExecutableOfIt() throws InterruptedException {
        AtomicInteger calls = new AtomicInteger();
        Object token = new Object();
        WeakReference<Object> weak = new WeakReference<>(token);
        CUgraph source = filled(new CUgraph(), created -> cuGraphCreate(created, 0));
        cuGraphAddHostNode(new CUgraphNode(), source, null, 0, Graphs.call(unused -> calls.incrementAndGet(), token));
        token = null;
        CUgraphExec executable = filled(new CUgraphExec(), created -> cuGraphInstantiate(created, source, 0));

        cuGraphDestroy(source);
        System.gc();
        Graphs.run(executable);
        assertEquals(1, calls.get());

        cuGraphExecDestroy(executable);
        Garbage.assertCollected(weak);
    }

    @Test
    void childGraph() {
        CUgraph child = Graphs.create();
        CUgraphNode inner = Graphs.addMemset(child, Graphs.memset(cell, 1));
        CUgraphNode node = Graphs.node(added -> cuGraphAddChildGraphNode(added, graph, null, 0, child));
        CUgraphExec executable = Graphs.instantiate(graph);
        assertEquals(1, after(executable));

        CUgraph embedded = filled(new CUgraph(), found -> cuGraphChildGraphNodeGetGraph(node, found));
        assertEquals(CU_GRAPH_NODE_TYPE_MEMSET, Graphs.type(Graphs.nodes(embedded).get(0)));

        cuGraphMemsetNodeSetParams(inner, Graphs.memset(cell, 2));
        cuGraphExecChildGraphNodeSetParams(executable, node, child);
        assertEquals(2, after(executable));
    }

    @Test
    void eventRecord() {
        CUevent first = TestDevice.event();
        CUevent second = TestDevice.event();
        CUevent third = TestDevice.event();
        CUgraphNode node = Graphs.node(added -> cuGraphAddEventRecordNode(added, graph, null, 0, first));
        assertEquals(first, filled(new CUevent(), event -> cuGraphEventRecordNodeGetEvent(node, event)));

        cuGraphEventRecordNodeSetEvent(node, second);
        CUgraphExec executable = Graphs.instantiate(graph);
        Graphs.run(executable);
        cuGraphExecEventRecordNodeSetEvent(executable, node, third);
        Graphs.run(executable);

        // Only events that were recorded have a time between them.
        assertTrue(filled(new float[1], time -> cuEventElapsedTime(time, second, third))[0] > 0);
        assertFails(CUDA_ERROR_INVALID_HANDLE, () -> cuEventElapsedTime(new float[1], first, third));
    }

    @Test
    void eventWait() {
        CUevent first = TestDevice.event();
        CUevent second = TestDevice.event();
        CUevent pending = TestDevice.event();
        CUstream held = TestDevice.stream();
        CUstream stream = TestDevice.stream();
        CUgraphNode node = Graphs.node(added -> cuGraphAddEventWaitNode(added, graph, null, 0, first));
        Graphs.addMemset(graph, Graphs.memset(cell, 1), node);
        cuGraphEventWaitNodeSetEvent(node, second);
        assertEquals(second, filled(new CUevent(), event -> cuGraphEventWaitNodeGetEvent(node, event)));
        CUgraphExec executable = Graphs.instantiate(graph);
        assertEquals(1, after(executable));

        cuGraphExecEventWaitNodeSetEvent(executable, node, pending);
        Gate gate = new Gate(held);
        cuMemsetD32Async(cell, 2, 1, held);
        cuEventRecord(pending, held);
        cuGraphLaunch(executable, stream);
        assertFails(CUDA_ERROR_NOT_READY, () -> cuStreamQuery(stream));
        gate.open();

        assertEquals(1, DeviceData.ints(cell, 1)[0]);
    }

    private int after(CUgraph runnable) {
        return after(Graphs.instantiate(runnable));
    }

    private int after(CUgraphExec executable) {
        Graphs.run(executable);
        return DeviceData.ints(cell, 1)[0];
    }
}
