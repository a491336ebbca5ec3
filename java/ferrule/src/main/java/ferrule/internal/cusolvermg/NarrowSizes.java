package ferrule.internal.cusolvermg;

import ferrule.internal.core.Check;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.jcusolver.cudaLibMgMatrixDesc;
import jcuda.jcusolver.cusolverMgHandle;

/** JCuda's forms of the size queries, which have an {@code int} for a size of 64 bits. */
public final class NarrowSizes {
    private NarrowSizes() {
    }

    public static int cusolverMgGetrf_bufferSize(cusolverMgHandle handle, int M, int N, Pointer[] array_d_A, int IA,
            int JA, cudaLibMgMatrixDesc descrA, int[][] array_d_IPIV, int computeType, int[] lwork) {
        return narrow("cusolverMgGetrf_bufferSize", lwork, wide -> MgSolverCalls.cusolverMgGetrf_bufferSize(handle, M,
                N, array_d_A, IA, JA, descrA, StagedPivots.placeholders(array_d_IPIV), computeType, wide));
    }

    public static int cusolverMgGetrs_bufferSize(cusolverMgHandle handle, int TRANS, int N, int NRHS,
            Pointer[] array_d_A, int IA, int JA, cudaLibMgMatrixDesc descrA, int[][] array_d_IPIV, Pointer[] array_d_B,
            int IB, int JB, cudaLibMgMatrixDesc descrB, int computeType, int[] lwork) {
        return narrow("cusolverMgGetrs_bufferSize", lwork, wide -> MgSolverCalls.cusolverMgGetrs_bufferSize(handle,
                TRANS, N, NRHS, array_d_A, IA, JA, descrA, StagedPivots.placeholders(array_d_IPIV), array_d_B, IB, JB,
                descrB, computeType, wide));
    }

    public static int cusolverMgPotrf_bufferSize(cusolverMgHandle handle, int uplo, int N, Pointer[] array_d_A, int IA,
            int JA, cudaLibMgMatrixDesc descrA, int computeType, int[] lwork) {
        return narrow("cusolverMgPotrf_bufferSize", lwork, wide -> MgSolverCalls.cusolverMgPotrf_bufferSize(handle,
                uplo, N, array_d_A, IA, JA, descrA, computeType, wide));
    }

    public static int cusolverMgPotri_bufferSize(cusolverMgHandle handle, int uplo, int N, Pointer[] array_d_A, int IA,
            int JA, cudaLibMgMatrixDesc descrA, int computeType, int[] lwork) {
        return narrow("cusolverMgPotri_bufferSize", lwork, wide -> MgSolverCalls.cusolverMgPotri_bufferSize(handle,
                uplo, N, array_d_A, IA, JA, descrA, computeType, wide));
    }

    public static int cusolverMgPotrs_bufferSize(cusolverMgHandle handle, int uplo, int n, int nrhs,
            Pointer[] array_d_A, int IA, int JA, cudaLibMgMatrixDesc descrA, Pointer[] array_d_B, int IB, int JB,
            cudaLibMgMatrixDesc descrB, int computeType, int[] lwork) {
        return narrow("cusolverMgPotrs_bufferSize", lwork, wide -> MgSolverCalls.cusolverMgPotrs_bufferSize(handle,
                uplo, n, nrhs, array_d_A, IA, JA, descrA, array_d_B, IB, JB, descrB, computeType, wide));
    }

    public static int cusolverMgSyevd_bufferSize(cusolverMgHandle handle, int jobz, int uplo, int N,
            Pointer[] array_d_A, int IA, int JA, cudaLibMgMatrixDesc descrA, Pointer W, int dataTypeW, int computeType,
            int[] lwork) {
        return narrow("cusolverMgSyevd_bufferSize", lwork, wide -> MgSolverCalls.cusolverMgSyevd_bufferSize(handle,
                jobz, uplo, N, array_d_A, IA, JA, descrA, W, dataTypeW, computeType, wide));
    }

    private static int narrow(String function, int[] size, ToIntFunction<long[]> query) {
        Check.length(Check.required(size, function, "lwork").length, 1, function, "lwork");
        long[] wide = new long[1];
        int status = query.applyAsInt(wide);
        if (status == 0) {
            if (wide[0] != (int) wide[0]) {
                throw Check.wrong(function, "lwork", "cannot hold the size " + wide[0] + "; pass a long[]");
            }
            size[0] = (int) wide[0];
        }
        return status;
    }
}
