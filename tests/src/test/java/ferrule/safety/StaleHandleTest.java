package ferrule.safety;

import static ferrule.safety.Refusals.assertStale;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.testing.ChildJvm;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.Jdks;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** What was destroyed or freed is refused, under every name it has. */
@WithContext
class StaleHandleTest {
    private static final String SOURCE = "extern \"C\" __global__ void one(int* p) {}";

    @Test
    void aDestroyedStreamIsRefusedThroughItsCopiesAndWhenItsValueIsReused() {
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        CUstream copy = new CUstream(new cudaStream_t(stream));
        cuStreamDestroy(stream);
        CUstream next = TestDevice.stream();
        assertStale(() -> cuStreamSynchronize(stream), "cuStreamSynchronize: hStream was destroyed by cuStreamDestroy");
        assertStale(() -> cuEventRecord(TestDevice.event(), copy), "cuEventRecord: hStream");
        assertStale(() -> cuStreamDestroy(stream), "cuStreamDestroy: hStream");
        assertEquals(0, cuStreamSynchronize(next));

        cuStreamCreate(stream, 0);
        assertEquals(0, cuStreamDestroy(stream));
    }

    @Test
    void freedPinnedMemoryIsRefusedThroughEveryDerivedPointer() {
        CUdeviceptr device = DeviceData.zeros(64);
        CUfunction kernel = Kernels.function(SOURCE, "one");
        Pointer pinned = new Pointer();
        cuMemHostAlloc(pinned, 64, CU_MEMHOSTALLOC_DEVICEMAP);
        CUdeviceptr mapped = new CUdeviceptr();
        cuMemHostGetDevicePointer(mapped, pinned, 0);
        Pointer[] all = {pinned, pinned.withByteOffset(8), Pointer.to(pinned.getByteBuffer(8, 16).asIntBuffer()),
            mapped};
        cuMemFreeHost(pinned);
        for (Pointer freed : all) {
            assertStale(() -> cuMemcpyDtoH(freed, device, 4), "cuMemcpyDtoH: dstHost was freed by cuMemFreeHost");
            assertStale(() -> cuMemcpyHtoDAsync(device, freed, 4, null), "cuMemcpyHtoDAsync: srcHost was freed");
            assertStale(() -> cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, Pointer.to(Pointer.to(freed)), null),
                    "cuLaunchKernel: ", "was freed");
        }
        assertStale(pinned::getByteBuffer, "Pointer.getByteBuffer: ");
        assertStale(() -> cuMemFreeHost(pinned), "cuMemFreeHost: p was freed");
    }

    @Test
    void freeingNullIsLegal() {
        assertEquals(0, cuMemFree(new CUdeviceptr()));
        assertEquals(0, cuMemFreeHost(new Pointer()));
    }

    @Test
    void partsEndWithTheirOwner() {
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, Kernels.ptx(SOURCE));
        CUfunction kernel = Kernels.function(module, "one");
        cuModuleUnload(module);
        assertStale(() -> cuFuncGetAttribute(new int[1], 0, kernel), "cuFuncGetAttribute: ", "by cuModuleUnload");

        CUgraph graph = new CUgraph();
        cuGraphCreate(graph, 0);
        cuGraphAddEmptyNode(new CUgraphNode(), graph, null, 0);
        CUgraphNode[] nodes = new CUgraphNode[1];
        cuGraphGetNodes(graph, nodes, new long[] {1});
        cuGraphDestroy(graph);
        assertStale(() -> cuGraphNodeGetType(nodes[0], new int[1]), "cuGraphNodeGetType: hNode", "by cuGraphDestroy");
    }

    @Test
    void aContextTakesItsObjectsWithIt() {
        CUstream survivor = TestDevice.stream();
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, TestDevice.device());
        CUcontext found = new CUcontext();
        cuCtxGetCurrent(found);
        CUevent event = new CUevent();
        cuEventCreate(event, 0);
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, Kernels.ptx(SOURCE));
        CUfunction kernel = Kernels.function(module, "one");
        Pointer pinned = new Pointer();
        cuMemAllocHost(pinned, 8);
        cuCtxDestroy(context);
        assertStale(() -> cuCtxSetCurrent(found), "cuCtxSetCurrent: ctx was destroyed by cuCtxDestroy");
        assertStale(() -> cuEventQuery(event), "cuEventQuery: hEvent", "by cuCtxDestroy");
        assertStale(() -> cuStreamSynchronize(stream), "cuStreamSynchronize: hStream", "by cuCtxDestroy");
        assertStale(() -> Kernels.run(kernel, 1, 1, 0L), "cuLaunchKernel: f", "by cuCtxDestroy");
        assertStale(() -> cuMemcpyHtoD(DeviceData.zeros(8), pinned, 8), "cuMemcpyHtoD: srcHost", "by cuCtxDestroy");
        assertStale(pinned::getByteBuffer, "Pointer.getByteBuffer: ", "by cuCtxDestroy");
        assertEquals(0, cuStreamSynchronize(survivor));
    }

    @Test
    void aPrimaryContextsObjectsLastUntilItsLastReleaseOrAReset() {
        CUcontext primary = new CUcontext();
        cuDevicePrimaryCtxRetain(primary, TestDevice.device());
        cuDevicePrimaryCtxRetain(primary, TestDevice.device());
        cuCtxSetCurrent(primary);
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);
        cuDevicePrimaryCtxRelease(TestDevice.device());
        assertEquals(0, cuStreamSynchronize(stream));
        cuDevicePrimaryCtxRelease(TestDevice.device());
        assertStale(() -> cuStreamSynchronize(stream), "cuStreamSynchronize: ", "by cuDevicePrimaryCtxRelease");

        cuDevicePrimaryCtxRetain(new CUcontext(), TestDevice.device());
        cuCtxSetCurrent(primary);
        cuStreamCreate(stream, 0);
        cuDevicePrimaryCtxReset(TestDevice.device());
        assertStale(() -> cuStreamSynchronize(stream), "cuStreamSynchronize: ", "by cuDevicePrimaryCtxReset");
        cuDevicePrimaryCtxRelease(TestDevice.device());
        cuCtxSetCurrent(TestDevice.context());
    }

    @Test
    @SuppressWarnings("deprecation")
    void aContextThatAnotherLibraryCreatedOutlastsAnAttachment() {
        try (Frame frame = Frame.open("another library")) {
            assertEquals(0, DriverNative.cuCtxCreate_v2(frame.slot(), 0, 0));
        }
        CUcontext attached = new CUcontext();
        cuCtxAttach(attached, 0);
        CUstream stream = new CUstream();
        cuStreamCreate(stream, 0);

        cuCtxDetach(attached);
        assertEquals(0, cuStreamSynchronize(stream));

        cuCtxDetach(attached);
        assertStale(() -> cuStreamSynchronize(stream), "cuStreamSynchronize: ", "by cuCtxDetach");
    }

    @Test
    @HostOnly
    void aVirtualThreadLeavesTheContextThatItEnded() throws IOException {
        ChildJvm.of(OnVirtualThread.class).javaHome(Jdks.from24()).output();
    }

    static final class OnVirtualThread {
        private OnVirtualThread() {
        }

        @SuppressWarnings("deprecation")
        public static void main(String[] arguments) throws Exception {
            setExceptionsEnabled(true);
            cuInit(0);
            FutureTask<Void> task = new FutureTask<>(() -> {
                assertRuntimeWorksAfter(context -> cuCtxDestroy(context));
                assertRuntimeWorksAfter(context -> cuCtxDetach(context));
            }, null);
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
            task.get();
        }

        private static void assertRuntimeWorksAfter(Consumer<CUcontext> end) {
            CUcontext context = new CUcontext();
            cuCtxCreate(context, 0, TestDevice.device());
            end.accept(context);
            assertEquals(0, JCuda.cudaDeviceSynchronize());
        }
    }

    @Test
    void aPrimaryContextThatAnotherLibraryRetainedIsStillPrimary() {
        ChildJvm.of(ForeignPrimary.class, "driver").output();
        ChildJvm.of(ForeignPrimary.class, "runtime").output();
    }

    /** The bare native calls stand for a library such as cuDNN, whose own runtime starts the context. */
    static final class ForeignPrimary {
        private ForeignPrimary() {
        }

        public static void main(String[] arguments) {
            setExceptionsEnabled(true);
            cuInit(0);
            try (Frame frame = Frame.open("another library")) {
                long at = frame.slot();
                assertEquals(0, DriverNative.cuDevicePrimaryCtxRetain(at, 0));
                assertEquals(0, DriverNative.cuCtxSetCurrent(frame.getWord(at)));
            }
            CUstream stream = new CUstream();
            cuStreamCreate(stream, 0);
            if (arguments[0].equals("driver")) {
                cuDevicePrimaryCtxReset(TestDevice.device());
            } else {
                assertEquals(0, JCuda.cudaSetDeviceFlags(JCuda.cudaDeviceScheduleBlockingSync));
                assertEquals(0, JCuda.cudaDeviceReset());
            }
            assertStale(() -> cuStreamSynchronize(stream), "cuStreamSynchronize: ", "Reset");
        }
    }
}
