package ferrule.driver;

import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUmemAllocationHandleType.*;
import static jcuda.driver.CUmemAllocationType.*;
import static jcuda.driver.CUpointer_attribute.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS;
import jcuda.driver.CUDA_EXT_SEM_WAIT_NODE_PARAMS;
import jcuda.driver.CUarray;
import jcuda.driver.CUdevResource;
import jcuda.driver.CUdevResourceDesc;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUexternalSemaphore;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmemPoolProps;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUmodule;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;

/** Mistakes that crash a C program give exceptions. */
@WithContext
class MistakeTest {
    @Test
    void aDestroyedHandleIsRefusedByName() {
        CUdeviceptr cell = DeviceData.zeros(Sizeof.INT);
        CUmemPoolProps properties = new CUmemPoolProps(
                CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, Fixtures.deviceLocation(), null);

        assertEnds(new CUstream(), stream -> cuStreamCreate(stream, 0), JCudaDriver::cuStreamDestroy,
                stream -> cuMemsetD32Async(cell, 0, 1, stream));
        assertEnds(new CUevent(), event -> cuEventCreate(event, 0), JCudaDriver::cuEventDestroy,
                event -> cuEventRecord(event, null));
        assertEnds(new CUmodule(), module -> cuModuleLoadData(module, Samples.ptx()), JCudaDriver::cuModuleUnload,
                module -> Kernels.function(module, "add"));
        assertEnds(new CUgraph(), graph -> cuGraphCreate(graph, 0), JCudaDriver::cuGraphDestroy, Graphs::addEmpty);
        assertEnds(new CUgraphExec(), executable -> cuGraphInstantiate(executable, Graphs.create(), 0),
                JCudaDriver::cuGraphExecDestroy, Graphs::run);
        assertEnds(new CUgraphNode(), node -> cuGraphAddEmptyNode(node, Graphs.create(), null, 0),
                JCudaDriver::cuGraphDestroyNode, Graphs::type);
        assertEnds(new CUlinkState(), linker -> cuLinkCreate(null, linker), JCudaDriver::cuLinkDestroy,
                linker -> cuLinkComplete(linker, new Pointer(), new long[1]));
        assertEnds(new CUmemoryPool(), pool -> cuMemPoolCreate(pool, properties), JCudaDriver::cuMemPoolDestroy,
                pool -> cuMemPoolTrimTo(pool, 0));
        assertEnds(new Pointer(), host -> cuMemAllocHost(host, 8), JCudaDriver::cuMemFreeHost,
                host -> cuMemcpyDtoH(host.withByteOffset(4), cell, 4));
    }

    @Test
    @NeedsGpu("CUDA arrays")
    void aDestroyedArrayIsRefusedInAStructToo() {
        CUDA_ARRAY3D_DESCRIPTOR shape = Fixtures.shape(CU_AD_FORMAT_SIGNED_INT32, 2, 2, 0, 0);

        assertEnds(new CUarray(), array -> cuArray3DCreate(array, shape), JCudaDriver::cuArrayDestroy,
                array -> Fixtures.read(array, 2, 2));
        assertEnds(new CUmipmappedArray(), mipmap -> cuMipmappedArrayCreate(mipmap, shape, 1),
                JCudaDriver::cuMipmappedArrayDestroy, mipmap -> Fixtures.level(mipmap, 0));
    }

    @Test
    void aHandleObjectIsGoodAgainOnceItIsRefilled() {
        CUevent event = new CUevent();
        for (int round = 0; round < 3; round++) {
            cuEventCreate(event, 0);
            assertEquals(CUDA_SUCCESS, cuEventQuery(event));
            cuEventDestroy(event);
        }
    }

    @Test
    void deviceMemoryIsRefusedWhereTheCpuWouldReadIt() {
        CUdeviceptr device = DeviceData.zeros(64);
        CUfunction add = Samples.kernel("add");
        Pointer oneLevelShort = Pointer.to(device, Pointer.to(new int[] {1}));

        assertThrows(IllegalArgumentException.class,
                () -> cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, null, oneLevelShort, null));
        assertThrows(IllegalArgumentException.class, () -> cuModuleLoadDataEx(new CUmodule(), device, 0, null, null));
        assertThrows(IllegalArgumentException.class,
                () -> cuPointerGetAttribute(device, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device));
    }

    @Test
    void unfilledElementsAreRefusedWhereTheDriverWouldCrash() {
        CUexternalSemaphore[] blank = {new CUexternalSemaphore()};
        CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS[] waits = {new CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS()};

        assertThrows(IllegalArgumentException.class, () -> cuWaitExternalSemaphoresAsync(blank, waits, 1, null));
        assertThrows(IllegalArgumentException.class, () -> cuGraphAddExternalSemaphoresWaitNode(
                new CUgraphNode(), Graphs.create(), null, 0, new CUDA_EXT_SEM_WAIT_NODE_PARAMS(blank[0], waits, 1)));
        assertThrows(IllegalArgumentException.class,
                () -> cuDevResourceGenerateDesc(new CUdevResourceDesc(), new CUdevResource[] {new CUdevResource()}, 1));
    }

    @Test
    void noFunctionCrashesOnNullsBlankHandlesOrShortArrays() {
        String output = ChildJvm.of(BlankCalls.class).output();

        assertFalse(output.contains(BlankCalls.COMPLAINT), output);
        assertTrue(output.matches("(?s).*made \\d{4,} calls.*"), output);
    }

    private static <T> void assertEnds(T handle, Consumer<T> create, Consumer<T> destroy, Consumer<T> use) {
        create.andThen(destroy).accept(handle);

        for (Consumer<T> mistake : Arrays.asList(use, destroy)) {
            String message = assertThrows(IllegalStateException.class, () -> mistake.accept(handle)).getMessage();
            assertTrue(message.matches("cu\\w+: .+ was (destroyed|freed) by cu\\w+"), message);
        }
    }
}
