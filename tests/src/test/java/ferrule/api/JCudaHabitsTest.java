package ferrule.api;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.core.BareMessages;
import ferrule.internal.cufft.CufftErrors;
import ferrule.internal.curand.CurandErrors;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.nvrtc.NvrtcErrors;
import ferrule.testing.DeviceData;
import ferrule.testing.Gate;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUmemAttach_flags;
import jcuda.driver.CUmem_advise;
import jcuda.driver.CUmem_range_attribute;
import jcuda.driver.CUpointer_attribute;
import jcuda.driver.CUstream;
import jcuda.jcufft.cufftResult;
import jcuda.jcurand.curandStatus;
import jcuda.nvrtc.nvrtcResult;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What published programs rely on, and the signatures do not show. */
@WithContext
class JCudaHabitsTest {
    @Test
    void aCopyOverwritesNoPointerToJavaMemory() {
        CUdeviceptr table = DeviceData.upload(new long[] {0x1000, 0x2000});
        Pointer[] kinds = {Pointer.to(new int[2]), Pointer.to(ByteBuffer.allocateDirect(8)), Pointer.to(table)};
        for (Pointer element : kinds) {
            String before = element.toString();
            Pointer first = new Pointer();
            Pointer list = Pointer.to(first, element);
            assertThrows(IllegalArgumentException.class, () -> cuMemcpyDtoH(list, table, 16));
            assertThrows(IllegalArgumentException.class, () -> cuMemcpyDtoHAsync(list, table, 16, null));
            assertThrows(IllegalArgumentException.class,
                    () -> JCuda.cudaMemcpy(list, table, 16, cudaMemcpyKind.cudaMemcpyDeviceToHost));
            assertThrows(IllegalArgumentException.class, () -> cuPointerGetAttribute(Pointer.to(element),
                    CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_POINTER, table));
            assertEquals(before, element.toString());
            assertEquals(new Pointer(), first);
        }
        assertThrows(NullPointerException.class, () -> cuMemcpyDtoH(Pointer.to(new Pointer[1]), table, 8));

        Pointer[] partly = {new Pointer(), null};
        cuMemcpyDtoH(Pointer.to(partly), table, 8);
        assertEquals(0x1000, Handles.value(partly[0]));
    }

    @Test
    void adviceThatNeedsNoDeviceTakesNull() {
        CUdeviceptr managed = new CUdeviceptr();
        cuMemAllocManaged(managed, 4096, CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL);
        cuMemAdvise(managed, 4096, CUmem_advise.CU_MEM_ADVISE_SET_READ_MOSTLY, (CUdevice) null);
        int[] readMostly = new int[1];
        cuMemRangeGetAttribute(Pointer.to(readMostly), 4, CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY,
                managed, 4096);
        cuMemFree(managed);
        assertEquals(1, readMostly[0]);
    }

    @ParameterizedTest
    @CsvSource({"2147483647, 8, true", "8, 2147483647, true", "0, 2147483648, true", "2147483648, 0, true",
        "-2147483656, 4, true", "9223372036854775807, 8, true", "-1, 4, false", "0, -1, false", "60, 8, false",
        "0, 2147483647, false"})
    void aViewOutsideTheMemoryThrowsWhatJCudaThrows(long offset, long size, boolean overflows) {
        Class<? extends RuntimeException> type = overflows ? ArithmeticException.class : IllegalArgumentException.class;
        assertThrows(type, () -> Pointer.to(ByteBuffer.allocateDirect(64)).getByteBuffer(offset, size));
    }

    @Test
    void theMethodsOfJCuda10AreThere() {
        assertEquals("12.6.0", JCuda.getJCudaVersion());
        CUstream stream = TestDevice.stream();
        cuStreamBeginCapture(stream);
        CUgraph graph = new CUgraph();
        cuStreamEndCapture(stream, graph);
        assertNotEquals(new CUgraph(), graph);
        cuGraphDestroy(graph);
    }

    @Test
    void aFailureToRecoverFromHasItsBareName() {
        JCuda.setExceptionsEnabled(true);
        CUstream stream = TestDevice.stream();
        assertBare("cudaErrorMemoryAllocation", "Requested", () -> JCuda.cudaMalloc(new Pointer(), 1L << 46));
        assertBare("CUDA_ERROR_OUT_OF_MEMORY", "Requested", () -> cuMemAlloc(new CUdeviceptr(), 1L << 46));
        new Gate(stream);
        assertBare("CUDA_ERROR_NOT_READY", "in cuStreamQuery", () -> cuStreamQuery(stream));
        assertBare("cudaErrorNotReady", "in cudaStreamQuery", () -> JCuda.cudaStreamQuery(new cudaStream_t(stream)));
        assertBare("CUBLAS_STATUS_ALLOC_FAILED", "in f", () -> {
            throw BareMessages.ifRecoverable(new CudaException(3, "CUBLAS_STATUS_ALLOC_FAILED in f"));
        });
        assertBare("CUFFT_ALLOC_FAILED", "in f", () -> CufftErrors.failed(cufftResult.CUFFT_ALLOC_FAILED, "f", true));
        assertBare("CURAND_STATUS_ALLOCATION_FAILED", "in f",
                () -> CurandErrors.failed(curandStatus.CURAND_STATUS_ALLOCATION_FAILED, "f", true));
        assertBare("NVRTC_ERROR_OUT_OF_MEMORY", "in f",
                () -> NvrtcErrors.failed(nvrtcResult.NVRTC_ERROR_OUT_OF_MEMORY, "f", true));
    }

    private static void assertBare(String name, String explanation, Executable call) {
        CudaException thrown = assertThrows(CudaException.class, call);
        assertEquals(name, thrown.getMessage());
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        assertTrue(trace.toString().contains(explanation), trace::toString);
    }
}
