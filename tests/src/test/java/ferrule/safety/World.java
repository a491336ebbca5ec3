package ferrule.safety;

import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUDA_KERNEL_NODE_PARAMS;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUkernel;
import jcuda.driver.CUlibrary;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.nvptxcompiler.JNvPTXCompiler;
import jcuda.nvptxcompiler.nvPTXCompilerHandle;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaStream_t;

/** One real object of each kind, in a context of its own. Once closed, it supplies the stale ones. */
final class World implements AutoCloseable {
    /** It touches no memory, so no argument can make it lose the context. */
    static final String PTX = ".version 7.0\n.target sm_75\n.address_size 64\n.global .u32 k_data;\n"
            + ".visible .entry k(.param .u32 n, .param .u64 p) { ret; }\n";
    static final int BYTES = 256;

    final List<NativePointerObject> handles = new ArrayList<>();
    final List<Pointer> memory = new ArrayList<>();
    final Pointer arguments = Pointer.to(Pointer.to(new int[1]), Pointer.to(new long[1]));

    private final CUcontext context = add(new CUcontext());
    private final CUgraph graph = add(new CUgraph());
    private final CUgraphExec executable = add(new CUgraphExec());
    private final CUlibrary library = add(new CUlibrary());
    private final CUlinkState linker = add(new CUlinkState());
    private final nvrtcProgram program = add(new nvrtcProgram());
    private final nvPTXCompilerHandle compiler = add(new nvPTXCompilerHandle());

    World() {
        cuCtxCreate(context, 0, add(TestDevice.device()));
        CUdeviceptr device = add(new CUdeviceptr());
        cuMemAlloc(device, BYTES);
        Pointer pinned = new Pointer();
        cuMemAllocHost(pinned, BYTES);
        // A call may write anything to the elements of a list, so they are copies.
        Pointer list = Pointer.to(device.withByteOffset(0), pinned.withByteOffset(0));
        memory.addAll(Arrays.asList(device, pinned, Pointer.to(pinned.getByteBuffer()), Pointer.to(new int[BYTES / 4]),
                Pointer.to(ByteBuffer.allocateDirect(BYTES)), list, arguments,
                Pointer.to(PTX.getBytes(StandardCharsets.US_ASCII))));
        CUstream stream = add(new CUstream());
        cuStreamCreate(stream, 0);
        add(new cudaStream_t(stream));
        CUevent event = add(new CUevent());
        cuEventCreate(event, 0);
        add(new cudaEvent_t(event));
        cuDeviceGetDefaultMemPool(add(new CUmemoryPool()), TestDevice.device());

        CUmodule module = add(new CUmodule());
        cuModuleLoadData(module, PTX);
        CUDA_KERNEL_NODE_PARAMS launch = new CUDA_KERNEL_NODE_PARAMS();
        launch.func = add(new CUfunction());
        cuModuleGetFunction(launch.func, module, "k");
        launch.gridDimX = launch.gridDimY = launch.gridDimZ = launch.blockDimX = launch.blockDimY = launch.blockDimZ =
                1;
        launch.kernelParams = arguments;
        cuGraphCreate(graph, 0);
        cuGraphAddKernelNode(add(new CUgraphNode()), graph, null, 0, launch);
        cuGraphAddEmptyNode(add(new CUgraphNode()), graph, null, 0);
        cuGraphInstantiate(executable, graph, 0);
        cuLibraryLoadData(library, Pointer.to(PTX.getBytes(StandardCharsets.US_ASCII)), null);
        cuLibraryGetKernel(add(new CUkernel()), library, "k");
        cuLinkCreate(null, linker);
        JNvrtc.nvrtcCreateProgram(program, "", null, 0, null, null);
        JNvPTXCompiler.nvPTXCompilerCreate(compiler, PTX.length(), PTX.getBytes(StandardCharsets.US_ASCII));
    }

    private <T extends NativePointerObject> T add(T handle) {
        handles.add(handle);
        return handle;
    }

    @Override
    public void close() {
        List<Runnable> steps = Arrays.asList(() -> cuGraphExecDestroy(executable), () -> cuGraphDestroy(graph),
                () -> cuLibraryUnload(library), () -> cuLinkDestroy(linker), () -> JNvrtc.nvrtcDestroyProgram(program),
                () -> JNvPTXCompiler.nvPTXCompilerDestroy(compiler), () -> cuCtxDestroy(context));
        for (Runnable step : steps) {
            try {
                step.run();
            } catch (IllegalStateException e) {
                // A call under test has destroyed it.
            }
        }
    }
}
