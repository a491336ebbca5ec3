package ferrule.math;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static jcuda.jcublas.JCublas2.*;
import static jcuda.jcublas.cublasPointerMode.*;
import static jcuda.jcufft.JCufft.*;
import static jcuda.jcufft.cufftType.*;
import static jcuda.jcurand.JCurand.*;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.lifetime.Handles;
import ferrule.marshalling.Echo;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.cudaDataType;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasStatus;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftResult;
import jcuda.jcurand.curandDiscreteDistribution;
import jcuda.jcurand.curandGenerator;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Mistakes are refused before a library is called, so these need no real one. */
@HostOnly
@WithContext
class MathMistakeTest {
    private cublasHandle host;
    private cublasHandle device;
    private CUdeviceptr d;

    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    @BeforeEach
    void createHandles() {
        host = EchoedLibraries.blas(CUBLAS_POINTER_MODE_HOST);
        device = EchoedLibraries.blas(CUBLAS_POINTER_MODE_DEVICE);
        d = DeviceData.zeros(64);
    }

    @Test
    void scalarsAndResultsHaveTheirSize() {
        assertWrong("cublasDscal: alpha needs 8 bytes but has 4", () -> cublasDscal(host, 1, floats(1), d, 1));
        assertWrong("cublasZscal: alpha needs 16 bytes but has 8", () -> cublasZscal(device, 1, floats(2), d, 1));
        assertWrong("alpha has the negative offset -4", () -> cublasSscal(host, 1, floats(2).withByteOffset(-4), d, 1));
        assertWrong("alpha needs 4 bytes but is the null pointer", () -> cublasSscal(host, 1, new Pointer(), d, 1));
        assertWrong("cublasCdotu: result needs 8 bytes but has 4", () -> cublasCdotu(host, 1, d, 1, d, 1, floats(1)));
        assertWrong("result needs 8 bytes but has 0", () -> cublasIsamax_v2_64(host, 1, d, 1, new long[0]));
        assertWrong("cublasSrotm: param needs 20 bytes but has 16", () -> cublasSrotm(host, 1, d, 1, d, 1, floats(4)));
        assertWrong("sparam needs 5 elements but has 4", () -> JCublas.cublasSrotm(1, d, 1, d, 1, new float[4]));
        assertWrong("result is a read-only buffer",
                () -> cublasSasum(host, 1, d, 1, Pointer.to(ByteBuffer.allocateDirect(4).asReadOnlyBuffer())));
        int z = cudaDataType.CUDA_C_64F;
        assertWrong("cublasDotEx: result needs 16 bytes",
                () -> cublasDotEx(host, 1, d, z, 1, d, z, 1, floats(3), z, z));
        assertWrong("cublasGemmEx: alpha needs 16 bytes",
                () -> cublasGemmEx(host, 0, 0, 1, 1, 1, floats(2), d, z, 1, d, z, 1, floats(4), d, z, 1, z, -1));
    }

    @Test
    void memoryIsWhereItsUserCanReachIt() {
        assertWrong("alpha is device memory, but the CPU uses it here; pass host memory, or choose"
                + " CUBLAS_POINTER_MODE_DEV", () -> cublasSscal(host, 1, d, d, 1));
        Pointer unmarked = Handles.assign(new Pointer(), Handles.value(d), null);
        assertWrong("cublasSasum: result is device memory", () -> cublasSasum(host, 1, d, 1, unmarked));
        assertWrong("info is device memory", () -> cublasSgeqrfBatched(device, 1, 1, d, 1, d, d, 1));
        assertWrong("host_sa is device memory", () -> JCublas.cublasSrotg(d, floats(1), floats(1), floats(1)));
        assertWrong("outputPtr is device memory", () -> curandGenerate(EchoedLibraries.generator(true), d, 1));
        assertWrong("outputPtr is a Java array", () -> curandGenerate(EchoedLibraries.generator(false), floats(1), 1));
        assertWrong("cublasSscal: x is a Java array", () -> cublasSscal(host, 1, floats(1), floats(1), 1));
        assertWrong("x is a direct buffer that is not pinned",
                () -> JCublas.cublasSasum(1, Pointer.to(ByteBuffer.allocateDirect(4)), 1));
        assertWrong("A[1] is a Java array", () -> cublasSgetrfBatched(host, 1, Pointer.to(d, floats(1)), 1, d, d, 2));
    }

    @Test
    void copiesAndGeneratorsStayWithinTheirArrays() {
        assertWrong("cublasSetVector: x needs 28 bytes but has 24", () -> cublasSetVector(3, 4, floats(6), 3, d, 1));
        assertWrong("cublasGetVector: y needs 262144 bytes but has 4",
                () -> cublasGetVector(1 << 16, 4, d, 1, floats(1), 1));
        assertWrong("B needs 28 bytes but has 24", () -> cublasGetMatrixAsync(2, 2, 4, d, 2, floats(6), 5, null));
        assertWrong("A needs more than", () -> cublasSetMatrix_64(1L << 40, 1L << 40, 8, floats(1), 1L << 40, d, 1));
        assertWrong("x is used with the negative size", () -> cublasSetVector(2, 4, floats(4), -1, d, 1));
        assertWrong("y needs 5 elements but has 4", () -> JCublas.cublasGetVector(2, d, 1, new cuComplex[4], 1, 3));
        assertWrong("outputPtr needs 32 bytes but has 28",
                () -> curandGenerateNormalDouble(EchoedLibraries.generator(true), floats(7), 4, 0, 1));
    }

    @Test
    void batchesStayWithinTheirArrays() {
        assertWrong("A needs " + 3 * Sizeof.POINTER + " bytes",
                () -> cublasSgetrfBatched(host, 1, Pointer.to(d, d), 1, d, d, 3));
        assertWrong("P needs 24 bytes but has 20", () -> cublasSgetrfBatched(host, 2, d, 2, floats(5), d, 3));
        assertWrong("info needs 12 bytes but has 8", () -> cublasSgetrfBatched(host, 2, d, 2, d, floats(2), 3));
        int[] two = {1, 1};
        assertWrong("ldb_array needs 2 elements but has 1", () -> cublasSgemmGroupedBatched(host, two, two, two,
                two, two, floats(2), d, two, d, new int[1], floats(2), d, two, 2, two));
        assertWrong("Carray needs " + 2 * Sizeof.POINTER + " bytes", () -> cublasSgemmGroupedBatched(host, two, two,
                two, two, two, floats(2), d, two, d, two, floats(2), Pointer.to(d), two, 2, two));
    }

    @Test
    void transformsStayWithinTheirArrays() {
        cufftHandle real = EchoedLibraries.plan(8, CUFFT_R2C);
        float[] unpadded = new float[8];
        assertWrong("rIdata needs 8 elements but has 7", () -> cufftExecR2C(real, new float[7], new float[10]));
        assertWrong("cOdata needs 10 elements but has 8", () -> cufftExecR2C(real, unpadded, unpadded));
        assertWrong("plan was made for CUFFT_R2C",
                () -> cufftExecZ2Z(real, new double[16], new double[16], CUFFT_FORWARD));
        assertWrong("n needs 2 elements",
                () -> cufftPlanMany(real, 2, new int[1], null, 1, 0, null, 1, 0, CUFFT_C2C, 1));
        cufftHandle strided = new cufftHandle();
        cufftPlanMany(strided, 2, new int[] {2, 4}, new int[] {2, 5}, 2, 30, new int[] {2, 4}, 1, 8, CUFFT_C2R, 2);
        assertWrong("cIdata needs 90 elements but has 89", () -> cufftExecC2R(strided, new float[89], new float[16]));
        assertEquals(cufftResult.CUFFT_INVALID_PLAN, cufftExecR2C(new cufftHandle(), unpadded, unpadded));
    }

    @Test
    void whatWasDestroyedIsRefused() {
        curandGenerator generator = EchoedLibraries.generator(true);
        cufftHandle plan = EchoedLibraries.plan(1, CUFFT_C2C);
        curandDiscreteDistribution distribution = new curandDiscreteDistribution();
        curandCreatePoissonDistribution(1, distribution);
        cublasDestroy(host);
        curandDestroyGenerator(generator);
        curandDestroyDistribution(distribution);
        cufftDestroy(plan);
        stale("cublasSscal: handle was destroyed by cublasDestroy", () -> cublasSscal(host, 1, floats(1), d, 1));
        stale("handle was destroyed", () -> cublasDestroy(host));
        stale("generator was destroyed by curandDestroyGenerator", () -> curandGenerate(generator, floats(1), 1));
        stale("was destroyed by curandDestroyDistribution", () -> curandDestroyDistribution(distribution));
        stale("plan was destroyed by cufftDestroy", () -> cufftExecC2C(plan, d, d, CUFFT_FORWARD));
        stale("plan was destroyed by cufftDestroy",
                () -> cufftExecC2C(plan, new float[2], new float[2], CUFFT_FORWARD));
    }

    @Test
    void handlesEndWithTheirContext() {
        CUcontext context = new CUcontext();
        JCudaDriver.cuCtxCreate(context, 0, TestDevice.device());
        cublasHandle handle = EchoedLibraries.blas(CUBLAS_POINTER_MODE_HOST);
        curandGenerator onHost = EchoedLibraries.generator(true);
        JCudaDriver.cuCtxDestroy(context);
        stale("along with its owner by cuCtxDestroy", () -> cublasSscal(handle, 1, floats(1), d, 1));
        assertEquals(0, curandGenerate(onHost, floats(1), 1));
    }

    @Test
    void aStreamThatWasDestroyedIsRefusedUntilAnotherIsSet() {
        CUstream stream = new CUstream();
        JCudaDriver.cuStreamCreate(stream, 0);
        curandGenerator generator = EchoedLibraries.generator(false);
        cufftHandle plan = EchoedLibraries.plan(1, CUFFT_C2C);
        Consumer<cudaStream_t> set = chosen -> {
            cublasSetStream(host, chosen);
            curandSetStream(generator, chosen);
            cufftSetStream(plan, chosen);
            JCublas.cublasSetKernelStream(chosen);
        };
        List<Executable> work = Arrays.asList(() -> cublasSscal(host, 1, floats(1), d, 1),
                () -> curandGenerate(generator, d, 1), () -> cufftExecC2C(plan, d, d, CUFFT_FORWARD),
                () -> JCublas.cublasSscal(1, 1, d, 1));
        set.accept(new cudaStream_t(stream));
        JCudaDriver.cuStreamDestroy(stream);
        work.forEach(call -> stale("the stream that was set for it has been destroyed", call));
        set.accept(null);
        assertAll(work);
    }

    @Test
    void aFailureNamesTheStatusTheFunctionAndTheCause() throws Exception {
        JCublas.setExceptionsEnabled(true);
        JCufft.setExceptionsEnabled(true);
        Cleanup.afterTest(() -> JCublas.setExceptionsEnabled(false));
        Cleanup.afterTest(() -> JCufft.setExceptionsEnabled(false));
        CudaException legacy = Echo.expect("cublasGetError", c -> cublasStatus.CUBLAS_STATUS_EXECUTION_FAILED,
                () -> assertThrows(CudaException.class, () -> JCublas.cublasSdot(1, d, 1, d, 1)));
        assertEquals("CUBLAS_STATUS_EXECUTION_FAILED in cublasSdot\n"
                + "cuBLAS needs a GPU: its kernels do not run on the simulator.", legacy.getMessage());
        CudaException newer = Echo.expect("cufftCreate", c -> 0x13,
                () -> assertThrows(CudaException.class, () -> cufftCreate(new cufftHandle())));
        assertTrue(newer.getMessage().startsWith("CUFFT_NVJITLINK_FAILURE in cufftCreate"), newer::getMessage);
        assertEquals(0x13, newer.getCode());
    }

    private static Pointer floats(int count) {
        return Pointer.to(new float[count]);
    }

    private static void stale(String expected, Executable call) {
        assertRefused(IllegalStateException.class, expected, call);
    }
}
