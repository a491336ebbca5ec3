package ferrule.sim;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Cleanup;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMSET_NODE_PARAMS;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUlimit;
import jcuda.driver.CUmemPoolProps;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** One table of wrong and borderline calls, whose statuses are the same on the simulator and on a GPU. */
@WithContext
class WrongCallTest {
    /** More than any device has, and still a {@code size_t}. */
    private static final long HUGE = Sizeof.POINTER == 8 ? 1L << 50 : Integer.MAX_VALUE;

    private final List<DynamicTest> rows = new ArrayList<>();
    private Scene scene;

    @BeforeEach
    void setUp() {
        scene = new Scene();
    }

    @TestFactory
    List<DynamicTest> devicesAndContexts() {
        CUdevice device = TestDevice.device();
        row("INVALID_VALUE", "initialising with flags", () -> cuInit(1));
        row("INVALID_DEVICE", "a device that is not there", () -> cuDeviceGet(new CUdevice(), 99));
        row("INVALID_DEVICE", "a negative device", () -> cuDeviceGet(new CUdevice(), -1));
        row("INVALID_VALUE", "an unknown attribute", () -> cuDeviceGetAttribute(new int[1], 999, device));
        row("INVALID_VALUE", "a malformed PCI address", () -> cuDeviceGetByPCIBusId(new CUdevice(), "x"));
        row("INVALID_VALUE", "unknown context flags", () -> cuCtxCreate(new CUcontext(), 0x100, device));
        row("INVALID_VALUE", "two scheduling flags", () -> cuCtxCreate(new CUcontext(), 3, device));
        row("INVALID_VALUE", "unknown primary flags", () -> cuDevicePrimaryCtxSetFlags(device, 0x100));
        row("INVALID_VALUE", "a primary flag that is always on", () -> cuDevicePrimaryCtxSetFlags(device, 8));
        row("INVALID_VALUE", "an unknown limit", () -> cuCtxGetLimit(new long[1], 99));
        row("UNSUPPORTED_LIMIT", "a limit of older devices", () -> cuCtxGetLimit(new long[1], 3));
        row("INVALID_VALUE", "a huge stack", () -> cuCtxSetLimit(CUlimit.CU_LIMIT_STACK_SIZE, 1 << 30));
        row("INVALID_VALUE", "an unknown cache setting", () -> cuCtxSetCacheConfig(9));
        row("PEER_ACCESS_UNSUPPORTED", "being its own peer", () -> cuCtxEnablePeerAccess(TestDevice.context(), 0));
        row("PEER_ACCESS_NOT_ENABLED", "leaving a peer it never had",
                () -> cuCtxDisablePeerAccess(TestDevice.context()));
        row("INVALID_CONTEXT", "allocating without a context",
                () -> withoutContext(() -> cuMemAlloc(new CUdeviceptr(), 4)));
        row("INVALID_CONTEXT", "synchronising without a context", () -> withoutContext(() -> cuCtxSynchronize()));
        row("INVALID_CONTEXT", "popping without a context",
                () -> withoutContext(() -> cuCtxPopCurrent(new CUcontext())));
        row("INVALID_CONTEXT", "a stream without a context",
                () -> withoutContext(() -> cuStreamCreate(new CUstream(), 0)));
        row("INVALID_CONTEXT", "a copy without a context", () -> withoutContext(() -> scene.digits()));
        row("SUCCESS", "a launch in a stream without a context",
                () -> withoutContext(() -> scene.append(0, scene.stream)));
        return rows;
    }

    @TestFactory
    List<DynamicTest> memory() {
        CUdeviceptr out = new CUdeviceptr();
        CUdeviceptr nowhere = new CUdeviceptr().withByteOffset(1234);
        CUdeviceptr memory = scene.memory;
        Pointer host = Pointer.to(new byte[2 * Scene.BYTES]);
        row("INVALID_VALUE", "allocating nothing", () -> cuMemAlloc(out, 0));
        row("OUT_OF_MEMORY", "allocating too much", () -> cuMemAlloc(out, HUGE));
        row("OUT_OF_MEMORY", "allocating too much in a stream", () -> cuMemAllocAsync(out, HUGE, scene.stream));
        row("INVALID_VALUE", "a pitch for 3-byte elements", () -> cuMemAllocPitch(out, new long[1], 100, 3, 3));
        row("INVALID_VALUE", "a pitch for no rows", () -> cuMemAllocPitch(out, new long[1], 100, 0, 4));
        row("INVALID_VALUE", "managed memory without flags", () -> cuMemAllocManaged(out, 4, 0));
        row("INVALID_VALUE", "unknown pinning flags", () -> cuMemHostAlloc(new Pointer(), 4, 99));
        row("SUCCESS", "freeing null", () -> cuMemFree(new CUdeviceptr()));
        row("INVALID_VALUE", "freeing from the middle", () -> cuMemFree(memory.withByteOffset(4)));
        row("INVALID_VALUE", "freeing what was never allocated", () -> cuMemFree(nowhere));
        row("INVALID_VALUE", "the same in a stream", () -> cuMemFreeAsync(nowhere, scene.stream));
        row("INVALID_VALUE", "freeing a module's variable", () -> cuMemFree(variable()));
        row("INVALID_VALUE", "registering pinned memory", () -> cuMemHostRegister(scene.pinned, Scene.BYTES, 0));
        row("INVALID_VALUE", "mapping with flags", () -> cuMemHostGetDevicePointer(out, scene.pinned, 1));
        row("NOT_FOUND", "the range of no allocation", () -> cuMemGetAddressRange(out, new long[1], nowhere));
        row("INVALID_VALUE", "an attribute of no allocation", () -> cuPointerGetAttribute(host, 2, nowhere));
        row("INVALID_VALUE", "advice on unmanaged memory", () -> cuMemAdvise(memory, 4, 1, TestDevice.device()));
        row("INVALID_VALUE", "a copy past the end", () -> cuMemcpyHtoD(memory, host, Scene.BYTES + 1));
        row("INVALID_VALUE", "a copy from past the end", () -> cuMemcpyDtoH(host, memory.withByteOffset(1000), 25));
        row("INVALID_VALUE", "a copy past a variable's end", () -> cuMemcpyHtoD(variable(), host, 17));
        row("INVALID_VALUE", "a copy from no allocation", () -> cuMemcpyDtoH(host, nowhere, 4));
        row("INVALID_VALUE", "a device copy past the end",
                () -> cuMemcpyDtoD(memory, scene.otherMemory, Scene.BYTES + 1));
        row("SUCCESS", "an empty copy to no allocation", () -> cuMemcpyDtoD(nowhere, memory, 0));
        row("INVALID_VALUE", "a memset past the end", () -> cuMemsetD32(memory, 0, Scene.BYTES / 4 + 1));
        row("INVALID_VALUE", "a misaligned memset", () -> cuMemsetD32(memory.withByteOffset(2), 0, 1));
        row("INVALID_VALUE", "a misaligned pitch", () -> cuMemsetD2D32(memory, 18, 0, 4, 2));
        row("INVALID_VALUE", "rows wider than the pitch", () -> cuMemsetD2D8(memory, 4, (byte) 0, 8, 2));
        row("SUCCESS", "one row wider than the pitch", () -> cuMemsetD2D8(memory, 4, (byte) 0, 8, 1));
        row("INVALID_VALUE", "too many rows", () -> cuMemsetD2D8(memory, 512, (byte) 0, 8, 3));
        row("INVALID_VALUE", "a 2D copy wider than its pitch", () -> copy2d(copy -> copy.srcPitch = 8));
        row("INVALID_VALUE", "a 2D copy shifted past its pitch", () -> copy2d(copy -> copy.dstXInBytes = 4));
        row("INVALID_VALUE", "a 2D copy past the end", () -> copy2d(copy -> copy.dstY = 63));
        row("SUCCESS", "a 2D copy without a pitch", () -> copy2d(copy -> copy.srcPitch = 0));
        row("INVALID_VALUE", "a pool without a type", () -> cuMemPoolCreate(new CUmemoryPool(), new CUmemPoolProps()));
        return rows;
    }

    @TestFactory
    List<DynamicTest> streamsAndEvents() {
        CUstream stream = scene.stream;
        CUevent event = scene.event;
        row("INVALID_VALUE", "unknown stream flags", () -> cuStreamCreate(new CUstream(), 2));
        row("INVALID_HANDLE", "destroying the default stream", () -> cuStreamDestroy(new CUstream()));
        row("INVALID_VALUE", "unknown event flags", () -> cuEventCreate(new CUevent(), 99));
        row("INVALID_VALUE", "a timed interprocess event", () -> cuEventCreate(new CUevent(), 4));
        row("INVALID_HANDLE", "recording no event", () -> cuEventRecord(new CUevent(), stream));
        row("INVALID_HANDLE", "waiting for no event", () -> cuStreamWaitEvent(stream, new CUevent(), 0));
        row("INVALID_VALUE", "unknown wait flags", () -> cuStreamWaitEvent(stream, event, 9));
        row("ILLEGAL_STATE", "an external wait outside a capture", () -> cuStreamWaitEvent(stream, event, 1));
        row("ILLEGAL_STATE", "an external record outside a capture", () -> cuEventRecordWithFlags(event, stream, 1));
        row("SUCCESS", "waiting for an unrecorded event", () -> cuEventSynchronize(event));
        row("INVALID_HANDLE", "timing unrecorded events",
                () -> cuEventElapsedTime(new float[1], event, scene.otherEvent));
        row("STREAM_CAPTURE_UNSUPPORTED", "capturing the default stream",
                () -> cuStreamBeginCapture(new CUstream(), 0));
        row("INVALID_VALUE", "an unknown capture mode", () -> cuStreamBeginCapture(stream, 9));
        row("ILLEGAL_STATE", "ending no capture", () -> cuStreamEndCapture(stream, new CUgraph()));
        return rows;
    }

    @TestFactory
    List<DynamicTest> modulesAndLaunches() {
        CUfunction nothing = scene.nothing;
        row("FILE_NOT_FOUND", "a missing file", () -> cuModuleLoad(new CUmodule(), "no-such-file.ptx"));
        row("INVALID_IMAGE", "text that is not PTX", () -> Kernels.load("some other text"));
        row("INVALID_PTX", "a syntax error", () -> Kernels.load(Scene.HEADER + "nonsense"));
        row("INVALID_PTX", "an undefined function",
                () -> Kernels.load(Scene.HEADER + ".extern .func f(); .entry k() { call f; ret; }"));
        row("UNSUPPORTED_PTX_VERSION", "PTX from the future", () -> Kernels.load(Scene.HEADER.replace("8.0", "99.0")));
        row("NOT_FOUND", "a missing kernel", () -> Kernels.function(scene.module, "missing"));
        row("INVALID_VALUE", "a kernel without a name", () -> Kernels.function(scene.module, ""));
        row("INVALID_HANDLE", "a kernel of no module", () -> Kernels.function(new CUmodule(), "append"));
        row("NOT_FOUND", "a missing variable",
                () -> cuModuleGetGlobal(new CUdeviceptr(), new long[1], scene.module, "missing"));
        row("INVALID_VALUE", "an unknown function attribute", () -> cuFuncGetAttribute(new int[1], 99, nothing));
        row("INVALID_VALUE", "setting a read-only attribute", () -> cuFuncSetAttribute(nothing, 0, 1));
        row("INVALID_VALUE", "opting in to too much shared memory", () -> cuFuncSetAttribute(nothing, 8, 1 << 20));
        row("INVALID_HANDLE", "launching no function", () -> launch(new CUfunction(), 1, 1, 1, 0));
        row("INVALID_VALUE", "an empty grid", () -> launch(nothing, 0, 1, 1, 0));
        row("INVALID_VALUE", "a grid that is too high", () -> launch(nothing, 65536, 1, 1, 0));
        row("INVALID_VALUE", "an empty block", () -> launch(nothing, 1, 0, 1, 0));
        row("INVALID_VALUE", "a block that is too wide", () -> launch(nothing, 1, 1025, 1, 0));
        row("INVALID_VALUE", "a block that is too deep", () -> launch(nothing, 1, 1, 65, 0));
        row("INVALID_VALUE", "a block with too many threads", () -> launch(nothing, 1, 64, 32, 0));
        row("INVALID_VALUE", "too much shared memory", () -> launch(nothing, 1, 1, 1, 48 * 1024 + 1));
        row("INVALID_VALUE", "exceeding launch bounds",
                () -> launch(Kernels.function(scene.module, "atMost64"), 1, 65, 1, 0));
        row("INVALID_VALUE", "not the required block",
                () -> launch(Kernels.function(scene.module, "exactly64"), 1, 32, 1, 0));
        row("COOPERATIVE_LAUNCH_TOO_LARGE", "too many cooperating blocks",
                () -> cuLaunchCooperativeKernel(nothing, 100_000, 1, 1, 32, 1, 1, 0, null, null));
        row("INVALID_VALUE", "the occupancy of empty blocks",
                () -> cuOccupancyMaxActiveBlocksPerMultiprocessor(new int[1], nothing, 0, 0));
        return rows;
    }

    @TestFactory
    List<DynamicTest> graphs() {
        CUgraph graph = graph();
        CUgraphNode[] first = {new CUgraphNode()};
        CUgraphNode[] second = {new CUgraphNode()};
        cuGraphAddEmptyNode(first[0], graph, null, 0);
        cuGraphAddEmptyNode(second[0], graph, first, 1);
        row("INVALID_VALUE", "unknown graph flags", () -> cuGraphCreate(new CUgraph(), 1));
        row("INVALID_VALUE", "launching no graph", () -> cuGraphLaunch(new CUgraphExec(), scene.stream));
        row("INVALID_VALUE", "a dependency in another graph",
                () -> cuGraphAddEmptyNode(new CUgraphNode(), graph(), first, 1));
        row("INVALID_VALUE", "an edge twice", () -> cuGraphAddDependencies(graph, first, second, 1));
        row("INVALID_VALUE", "an edge to itself", () -> cuGraphAddDependencies(graph, first, first, 1));
        row("INVALID_VALUE", "removing a missing edge", () -> cuGraphRemoveDependencies(graph, second, first, 1));
        row("INVALID_VALUE", "parameters of another type of node",
                () -> cuGraphMemsetNodeGetParams(first[0], new CUDA_MEMSET_NODE_PARAMS()));
        row("INVALID_VALUE", "searching what is not a clone",
                () -> cuGraphNodeFindInClone(new CUgraphNode(), first[0], graph()));
        row("INVALID_VALUE", "unknown instantiation flags", () -> cuGraphInstantiate(new CUgraphExec(), graph, 64));
        row("INVALID_VALUE", "a cycle", () -> {
            cuGraphAddDependencies(graph, second, first, 1);
            cuGraphInstantiate(new CUgraphExec(), graph, 0);
        });
        return rows;
    }

    @Test
    void theExceptionGivesTheReasonThatTheDriverLoggedForThisCallOnly() {
        CudaException overrun = assertThrows(CudaException.class,
                () -> cuMemcpyDtoD(scene.memory, scene.otherMemory, Scene.BYTES + 1));
        assertTrue(overrun.getMessage().contains("Driver log: "), overrun.getMessage());
        CudaException flags = assertThrows(CudaException.class, () -> cuStreamCreate(new CUstream(), 2));
        assertFalse(flags.getMessage().contains("Driver log: "), flags.getMessage());
    }

    private void row(String status, String mistake, Runnable call) {
        rows.add(DynamicTest.dynamicTest(mistake, () -> assertEquals(status, Scene.statusOf(call), mistake)));
    }

    private static void withoutContext(Runnable call) {
        cuCtxPopCurrent(new CUcontext());
        try {
            call.run();
        } finally {
            cuCtxPushCurrent(TestDevice.context());
        }
    }

    private CUdeviceptr variable() {
        CUdeviceptr table = new CUdeviceptr();
        cuModuleGetGlobal(table, new long[1], scene.module, "table");
        return table;
    }

    private void copy2d(Consumer<CUDA_MEMCPY2D> change) {
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
        copy.srcDevice = scene.otherMemory;
        copy.srcPitch = 16;
        copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
        copy.dstDevice = scene.memory;
        copy.dstPitch = 16;
        copy.WidthInBytes = 16;
        copy.Height = 2;
        change.accept(copy);
        cuMemcpy2D(copy);
    }

    private static void launch(CUfunction kernel, int gridHeight, int blockWidth, int blockDepth, int sharedBytes) {
        cuLaunchKernel(kernel, 1, gridHeight, 1, blockWidth, 1, blockDepth, sharedBytes, null, null, null);
    }

    private static CUgraph graph() {
        CUgraph graph = new CUgraph();
        cuGraphCreate(graph, 0);
        Cleanup.afterTest(() -> cuGraphDestroy(graph));
        return graph;
    }
}
