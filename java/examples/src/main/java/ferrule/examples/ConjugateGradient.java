package ferrule.examples;

import static jcuda.cudaDataType.CUDA_R_64F;
import static jcuda.jcublas.JCublas2.*;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseIndexBase.CUSPARSE_INDEX_BASE_ZERO;
import static jcuda.jcusparse.cusparseIndexType.CUSPARSE_INDEX_32I;
import static jcuda.jcusparse.cusparseOperation.CUSPARSE_OPERATION_NON_TRANSPOSE;
import static jcuda.jcusparse.cusparseSpMVAlg.CUSPARSE_SPMV_ALG_DEFAULT;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaMemcpyKind.*;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseConstSpMatDescr;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseHandle;
import jcuda.runtime.JCuda;

/**
 * Solves Poisson's equation on a square grid, of the side given or 1000, by conjugate gradients. cuSPARSE multiplies
 * by the matrix, and cuBLAS does the rest.
 */
public final class ConjugateGradient implements AutoCloseable {
    private static final double TOLERANCE = 1e-10;

    private final Deque<Runnable> releases = new ArrayDeque<>();
    private final cusparseHandle sparse = new cusparseHandle();
    private final cublasHandle blas = new cublasHandle();
    private final int side;
    private final int n;
    private int iterations;

    ConjugateGradient(int side) {
        this.side = side;
        n = Math.multiplyExact(side, side);
    }

    public static void main(String[] args) {
        if (!MathLibraries.canRun(JCusparse::initialize) || !MathLibraries.canRun(JCublas2::initialize)) {
            return;
        }
        int side = args.length > 0 ? Integer.parseInt(args[0]) : 1000;
        try (ConjugateGradient solver = new ConjugateGradient(side)) {
            double[] expected = new Random(1).doubles(solver.n).toArray();
            double[] found = solver.solve(solver.laplacianOf(expected));
            double error = 0;
            for (int i = 0; i < found.length; i++) {
                error = Math.max(error, Math.abs(found[i] - expected[i]));
            }
            if (!(error < 1e-3)) {
                throw new IllegalStateException("the solution is off by " + error);
            }
            System.out.printf(Locale.ROOT, "Solved for %d unknowns in %d iterations; the largest error is %.1e%n",
                    solver.n, solver.iterations, error);
        }
    }

    /** Returns the x with {@code A x = b}. */
    double[] solve(double[] b) {
        JCuda.setExceptionsEnabled(true);
        JCusparse.setExceptionsEnabled(true);
        JCublas2.setExceptionsEnabled(true);
        cusparseCreate(sparse);
        releases.push(() -> cusparseDestroy(sparse));
        cublasCreate(blas);
        releases.push(() -> cublasDestroy(blas));

        long bytes = (long) n * Sizeof.DOUBLE;
        double[] solution = new double[n];
        Pointer x = upload(Pointer.to(solution), bytes);
        Pointer residual = upload(Pointer.to(b), bytes);
        Pointer direction = upload(Pointer.to(b), bytes);
        Pointer image = upload(Pointer.to(solution), bytes);
        Runnable multiply = product(laplacian(), vector(direction), vector(image));

        double squaredNorm = dot(residual, residual);
        double goal = TOLERANCE * TOLERANCE * squaredNorm;
        for (iterations = 0; squaredNorm > goal && iterations < 20 * side; iterations++) {
            multiply.run();
            double step = squaredNorm / dot(direction, image);
            cublasDaxpy(blas, n, scalar(step), direction, 1, x, 1);
            cublasDaxpy(blas, n, scalar(-step), image, 1, residual, 1);
            double previous = squaredNorm;
            squaredNorm = dot(residual, residual);
            cublasDscal(blas, n, scalar(squaredNorm / previous), direction, 1);
            cublasDaxpy(blas, n, scalar(1), residual, 1, direction, 1);
        }
        cudaMemcpy(Pointer.to(solution), x, bytes, cudaMemcpyDeviceToHost);
        return solution;
    }

    /** The five-point stencil in CSR form: 4 for a point, and -1 for each of its neighbours. */
    private cusparseConstSpMatDescr laplacian() {
        int[] offsets = new int[n + 1];
        int[] columns = new int[Math.multiplyExact(5, n)];
        double[] values = new double[columns.length];
        int count = 0;
        for (int point = 0; point < n; point++) {
            for (int other : stencil(point)) {
                if (other >= 0 && other < n) {
                    columns[count] = other;
                    values[count++] = other == point ? 4 : -1;
                }
            }
            offsets[point + 1] = count;
        }
        cusparseConstSpMatDescr matrix = new cusparseConstSpMatDescr();
        cusparseCreateConstCsr(matrix, n, n, count, upload(Pointer.to(offsets), (n + 1L) * Sizeof.INT),
                upload(Pointer.to(columns), (long) count * Sizeof.INT),
                upload(Pointer.to(values), (long) count * Sizeof.DOUBLE), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
        releases.push(() -> cusparseDestroySpMat(matrix));
        return matrix;
    }

    /** The same stencil in plain Java. */
    private double[] laplacianOf(double[] x) {
        double[] result = new double[n];
        for (int point = 0; point < n; point++) {
            for (int other : stencil(point)) {
                result[point] += other < 0 || other >= n ? 0 : (other == point ? 4 : -1) * x[other];
            }
        }
        return result;
    }

    /** In ascending order. A neighbour beyond the edge has no valid index. */
    private int[] stencil(int point) {
        int column = point % side;
        return new int[] {point - side, column > 0 ? point - 1 : -1, point, column < side - 1 ? point + 1 : -1,
            point + side};
    }

    /** Returns what computes {@code y = a x}. */
    private Runnable product(cusparseConstSpMatDescr a, cusparseDnVecDescr x, cusparseDnVecDescr y) {
        long[] size = new long[1];
        cusparseSpMV_bufferSize(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, scalar(1), a, x.asConst(), scalar(0), y,
                CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, size);
        Pointer workspace = allocate(size[0]);
        return () -> cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, scalar(1), a, x.asConst(), scalar(0), y,
                CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, workspace);
    }

    private cusparseDnVecDescr vector(Pointer values) {
        cusparseDnVecDescr vector = new cusparseDnVecDescr();
        cusparseCreateDnVec(vector, n, values, CUDA_R_64F);
        releases.push(() -> cusparseDestroyDnVec(vector.asConst()));
        return vector;
    }

    private double dot(Pointer x, Pointer y) {
        double[] result = new double[1];
        cublasDdot(blas, n, x, 1, y, 1, Pointer.to(result));
        return result[0];
    }

    private Pointer upload(Pointer values, long bytes) {
        Pointer memory = allocate(bytes);
        cudaMemcpy(memory, values, bytes, cudaMemcpyHostToDevice);
        return memory;
    }

    private Pointer allocate(long bytes) {
        Pointer memory = new Pointer();
        cudaMalloc(memory, bytes);
        releases.push(() -> cudaFree(memory));
        return memory;
    }

    private static Pointer scalar(double value) {
        return Pointer.to(new double[] {value});
    }

    @Override
    public void close() {
        while (!releases.isEmpty()) {
            releases.pop().run();
        }
    }
}
