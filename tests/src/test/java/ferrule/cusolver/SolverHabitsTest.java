package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.created;
import static ferrule.cusolver.Solvers.ok;
import static ferrule.safety.Refusals.assertRefused;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.cudaDataType.CUDA_R_64F;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;
import static jcuda.jcublas.cublasSideMode.CUBLAS_SIDE_LEFT;
import static jcuda.jcusolver.JCusolverDn.*;
import static jcuda.jcusolver.JCusolverSp.*;
import static jcuda.jcusolver.cusolverAlgMode.CUSOLVER_ALG_0;
import static jcuda.jcusolver.cusolverAlgMode.CUSOLVER_ALG_1;
import static jcuda.jcusolver.cusolverDnFunction.CUSOLVERDN_GETRF;
import static jcuda.jcusolver.cusolverEigMode.CUSOLVER_EIG_MODE_NOVECTOR;
import static jcuda.jcusolver.cusolverEigRange.CUSOLVER_EIG_RANGE_V;
import static jcuda.jcusolver.cusolverStatus.CUSOLVER_STATUS_INVALID_VALUE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.loader.CudaLibrary;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.Outputs;
import ferrule.testing.WithContext;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.libraryPropertyType;
import jcuda.jcusolver.JCusolver;
import jcuda.jcusolver.JCusolverDn;
import jcuda.jcusolver.cusolverDnHandle;
import jcuda.jcusolver.cusolverDnParams;
import jcuda.jcusolver.cusolverSpHandle;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** Handles, streams and statuses, and what published programs do that must not be refused. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class SolverHabitsTest {
    @Test
    void theVersionIsThatOfItsProperties() {
        int major = intOf(value -> ok(JCusolver.cusolverGetProperty(libraryPropertyType.MAJOR_VERSION, value)));
        int minor = intOf(value -> ok(JCusolver.cusolverGetProperty(libraryPropertyType.MINOR_VERSION, value)));
        assertTrue(major >= 11, "major version " + major);
        assertEquals(major * 10 + minor, intOf(value -> ok(JCusolver.cusolverGetVersion(value))) / 100);
    }

    @Test
    void aHandleKeepsItsStream() {
        cudaStream_t stream = MathFixtures.stream();
        cusolverDnHandle dense = Solvers.dense();
        cusolverSpHandle sparse = Solvers.sparse();
        ok(cusolverDnSetStream(dense, stream));
        ok(cusolverSpSetStream(sparse, stream));
        assertEquals(stream, Outputs.filled(new cudaStream_t(), found -> ok(cusolverDnGetStream(dense, found))));
        assertEquals(stream, Outputs.filled(new cudaStream_t(), found -> ok(cusolverSpGetStream(sparse, found))));
    }

    /** The second algorithm is the one without a host workspace. */
    @Test
    void eitherAlgorithmOfLuHasItsPivotsInJavaWhenTheCallReturns() {
        int n = 600;
        Form form = new Form(Precision.D, "X");
        ok(cusolverDnSetStream(form.handle(), MathFixtures.stream()));
        cusolverDnParams params = created(new cusolverDnParams(), JCusolverDn::cusolverDnCreateParams,
                JCusolverDn::cusolverDnDestroyParams);
        long[] sizes = new long[2];
        for (int algorithm : new int[] {CUSOLVER_ALG_0, CUSOLVER_ALG_1}) {
            ok(cusolverDnSetAdvOptions(params, CUSOLVERDN_GETRF, algorithm));
            long[] pivots = new long[n];
            Operand a = Operand.matrix(Precision.D, general(Precision.D, n, n), n, n);
            sizes[algorithm] = longOf(size -> ok(cusolverDnXgetrf_bufferSize(form.handle(), params, n, n, CUDA_R_64F,
                    a.pointer(), a.leading, CUDA_R_64F, size, new long[1])));
            form.routine("getrf").with("params", params, "m", n, "n", n, "a", a, "ipiv", pivots).run();
            assertArrayEquals(IntStream.range(0, n).mapToLong(i -> Math.min(i + 2, n)).toArray(), pivots);
        }
        assertNotEquals(sizes[0], sizes[1], "the workspaces of the two algorithms");
    }

    @Test
    void aStatusIsReturnedUnlessTheOneSwitchIsOn() {
        cusolverDnHandle handle = Solvers.dense();
        Pointer memory = DeviceData.zeros(1024);
        IntSupplier tooNarrow =
                () -> cusolverDnDpotrs(handle, CUBLAS_FILL_MODE_LOWER, 4, 1, memory, 3, memory, 4, memory);
        assertEquals(CUSOLVER_STATUS_INVALID_VALUE, tooNarrow.getAsInt());
        JCusolver.setExceptionsEnabled(true);
        Cleanup.afterTest(() -> JCusolver.setExceptionsEnabled(false));
        assertRefused(CudaException.class, tooNarrow::getAsInt, "CUSOLVER_STATUS_INVALID_VALUE in cusolverDnDpotrs");
    }

    @Test
    void aDroppedFunctionNamesItsSuccessor() {
        cusolverDnHandle handle = Solvers.dense();
        IntSupplier query = () -> cusolverDnPotrf_bufferSize(handle, null, CUBLAS_FILL_MODE_LOWER, 4, CUDA_R_64F,
                new Pointer(), 4, CUDA_R_64F, new long[1]);
        if (CudaLibrary.CUSOLVER.version() < 12_000) {
            ok(query.getAsInt());
        } else {
            assertRefused(UnsupportedOperationException.class, query::getAsInt, "cusolverDnPotrf_bufferSize",
                    "Use cusolverDnXpotrf_bufferSize instead");
        }
    }

    /** Apache SystemDS's solve. */
    @Test
    void ormqrTakesTheWorkspaceOfGeqrf() {
        int n = 900;
        Precision p = Precision.D;
        cusolverDnHandle handle = Solvers.dense();
        Matrix matrix = general(p, n, n);
        Matrix solution = random(p, n, 1, 2);
        CUdeviceptr a = p.upload(matrix.elements(n, n));
        CUdeviceptr b = p.upload(matrix.times(solution, n).elements(n, 1));
        Pointer tau = DeviceData.zeros(n * Double.BYTES);
        Pointer info = DeviceData.zeros(Integer.BYTES);
        int size = intOf(it -> ok(cusolverDnDgeqrf_bufferSize(handle, n, n, a, n, it)));
        Pointer work = DeviceData.zeros((long) size * Double.BYTES);
        ok(cusolverDnDgeqrf(handle, n, n, a, n, tau, work, size, info));
        ok(cusolverDnDormqr(handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, n, 1, n, a, n, tau, b, n, work, size, info));
        Matrix triangle = upper(Matrix.stored(p.download(a, n * n), 0, n));
        Precision.S.assertClose(triangle.times(solution, n).elements(n, 1), p.download(b, n), "R x against Q' b");
    }

    /** SystemDS in single precision. */
    @Test
    void aSizeQueryForDoublesTakesFloats() {
        int n = 40;
        cusolverDnHandle handle = Solvers.dense();
        Operand a = Operand.matrix(Precision.S, general(Precision.S, n, n), n, n, n);
        Pointer exact = DeviceData.zeros(n * n * Float.BYTES);
        int size = intOf(it -> ok(cusolverDnDgeqrf_bufferSize(handle, n, n, exact, n, it)));
        Operand tau = Operand.output(Precision.S, n);
        ok(cusolverDnSgeqrf(handle, n, n, a.pointer(), n, tau.pointer(), Operand.output(Precision.S, size).pointer(),
                size, Operand.intOutput(1).pointer()));
        assertSame(Precision.S, general(Precision.S, n, n),
                reflections(a.matrix(), tau.values(), n).times(upper(a.matrix()), n), n, n, "QR");
    }

    @Test
    void aLiveHandleIsCreatedIntoAgain() {
        cusolverDnHandle handle = Solvers.dense();
        cusolverDnHandle first = Handles.copy(handle, new cusolverDnHandle());
        ok(cusolverDnCreate(handle));
        assertNotEquals(first, handle);
        ok(cusolverDnDestroy(first));
        assertTrue(intOf(size -> ok(cusolverDnDgesvd_bufferSize(handle, 8, 8, size))) > 0);
    }

    @Test
    void pinnedMemoryServesAsAHostParameter() {
        Form form = new Form(Precision.D, "D");
        Pointer found = DeviceData.pinned(Integer.BYTES);
        form.routine("syevdx").with("jobz", CUSOLVER_EIG_MODE_NOVECTOR, "range", CUSOLVER_EIG_RANGE_V, "n", 4,
                "uplo", CUBLAS_FILL_MODE_LOWER, "a", Operand.matrix(Precision.D, hermitian(Precision.D, 4, 1), 4, 4),
                "vl", 0.0, "vu", 4.5, "il", 0, "iu", 0, "meig", found, "w", Operand.output(Precision.D, 4)).run();
        assertEquals(3, found.getByteBuffer().getInt(0));
    }
}
