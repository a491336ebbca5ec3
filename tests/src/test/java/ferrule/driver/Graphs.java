package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static jcuda.driver.CUmemorytype.*;
import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.Cleanup;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_HOST_NODE_PARAMS;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMSET_NODE_PARAMS;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUhostFn;

/** Builds and runs the graphs of tests. What it creates is destroyed after the test. */
final class Graphs {
    private Graphs() {
    }

    static CUgraph create() {
        return owned(graph -> cuGraphCreate(graph, 0));
    }

    static CUgraph owned(Consumer<CUgraph> creation) {
        CUgraph graph = filled(new CUgraph(), creation);
        Cleanup.afterTest(() -> cuGraphDestroy(graph));
        return graph;
    }

    static CUgraphExec instantiate(CUgraph graph) {
        return executable(created -> cuGraphInstantiate(created, graph, 0));
    }

    static CUgraphExec executable(Consumer<CUgraphExec> creation) {
        CUgraphExec executable = filled(new CUgraphExec(), creation);
        Cleanup.afterTest(() -> cuGraphExecDestroy(executable));
        return executable;
    }

    static void run(CUgraph graph) {
        run(instantiate(graph));
    }

    static void run(CUgraphExec executable) {
        cuGraphLaunch(executable, null);
        cuCtxSynchronize();
    }

    static CUgraphNode node(Consumer<CUgraphNode> creation) {
        return filled(new CUgraphNode(), creation);
    }

    static CUgraphNode addEmpty(CUgraph graph, CUgraphNode... after) {
        return node(node -> cuGraphAddEmptyNode(node, graph, after, after.length));
    }

    static CUgraphNode addKernel(CUgraph graph, CUDA_KERNEL_NODE_PARAMS launch, CUgraphNode... after) {
        return node(node -> cuGraphAddKernelNode(node, graph, after, after.length, launch));
    }

    static CUgraphNode addMemset(CUgraph graph, CUDA_MEMSET_NODE_PARAMS memset, CUgraphNode... after) {
        return node(node -> cuGraphAddMemsetNode(node, graph, after, after.length, memset, TestDevice.context()));
    }

    /** Asks for the count, then for the nodes, as users do. */
    static List<CUgraphNode> list(BiConsumer<CUgraphNode[], long[]> query) {
        long[] count = new long[1];
        query.accept(null, count);
        CUgraphNode[] nodes = new CUgraphNode[(int) count[0]];
        if (nodes.length > 0) {
            query.accept(nodes, count);
        }
        return Arrays.asList(nodes);
    }

    static List<CUgraphNode> nodes(CUgraph graph) {
        return list((nodes, count) -> cuGraphGetNodes(graph, nodes, count));
    }

    static int type(CUgraphNode node) {
        return intOf(type -> cuGraphNodeGetType(node, type));
    }

    /** A launch of one thread. */
    static CUDA_KERNEL_NODE_PARAMS launch(CUfunction kernel, Object... arguments) {
        CUDA_KERNEL_NODE_PARAMS launch = new CUDA_KERNEL_NODE_PARAMS();
        launch.func = kernel;
        launch.gridDimX = 1;
        launch.gridDimY = 1;
        launch.gridDimZ = 1;
        launch.blockDimX = 1;
        launch.blockDimY = 1;
        launch.blockDimZ = 1;
        launch.kernelParams = Kernels.arguments(arguments);
        return launch;
    }

    /** A memset of one int. */
    static CUDA_MEMSET_NODE_PARAMS memset(CUdeviceptr destination, int value) {
        CUDA_MEMSET_NODE_PARAMS memset = new CUDA_MEMSET_NODE_PARAMS();
        memset.dst = destination;
        memset.value = value;
        memset.elementSize = Sizeof.INT;
        memset.width = 1;
        memset.height = 1;
        return memset;
    }

    /** A copy of one int. */
    static CUDA_MEMCPY3D copy(CUdeviceptr destination, CUdeviceptr source) {
        CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
        copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.srcDevice = source;
        copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.dstDevice = destination;
        copy.WidthInBytes = Sizeof.INT;
        copy.Height = 1;
        copy.Depth = 1;
        return copy;
    }

    static CUDA_HOST_NODE_PARAMS call(CUhostFn function, Object userData) {
        CUDA_HOST_NODE_PARAMS call = new CUDA_HOST_NODE_PARAMS();
        call.fn = function;
        call.userData = userData;
        return call;
    }
}
