package ferrule.cusparse;

import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.DeviceData.zeros;
import static jcuda.cudaDataType.*;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseDirection.*;
import static jcuda.jcusparse.cusparseIndexBase.*;
import static jcuda.jcusparse.cusparseIndexType.*;
import static jcuda.jcusparse.cusparseOrder.*;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.cusparseDnMatDescr;
import jcuda.jcusparse.cusparseSpMatDescr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Products of a sparse matrix and dense operands. */
@NeedsGpu(MathFixtures.WHY)
class ProductTest extends OnCusparse {
    private static final int M = 12;
    private static final int K = 9;
    private static final int N = 4;
    private static final int BLOCK = 3;

    @ParameterizedTest
    @EnumSource(Precision.class)
    void matrixTimesVector(Precision p) {
        SparseMatrix a = matrix(p, M, K);
        for (Descriptors.Format format : Descriptors.Format.values()) {
            String operations = p.isComplex() && format == Descriptors.Format.CSR ? "NTC" : "NT";
            for (char operation : operations.toCharArray()) {
                checkSpMV(p, a, Descriptors.sparse(p, a, format), operation, format + " " + operation);
            }
        }
    }

    @Test
    void indicesOf64BitsThatStartAtOne() {
        SparseMatrix a = matrix(Precision.D, M, K);
        Compressed stored = new Compressed(Precision.D, a);
        Function<int[], Pointer> wide = values -> upload(Arrays.stream(values).mapToLong(it -> it + 1).toArray());
        checkSpMV(Precision.D, a, Descriptors.sparse(it -> cusparseCreateCsr(it, M, K, stored.blocks,
                wide.apply(stored.expectedOffsets), wide.apply(stored.expectedIndices), stored.values,
                CUSPARSE_INDEX_64I, CUSPARSE_INDEX_64I, CUSPARSE_INDEX_BASE_ONE, CUDA_R_64F)), 'N', "y");
    }

    private void checkSpMV(Precision p, SparseMatrix a, cusparseSpMatDescr matA, char operation, String what) {
        Complex[] x = p.random(random, operation == 'N' ? K : M);
        Complex[] y = p.random(random, operation == 'N' ? M : K);
        CUdeviceptr deviceY = p.upload(y);
        Object[] operands = group("NTC".indexOf(operation), scalar(p, alpha(p)), matA.asConst(),
                Descriptors.vector(p, x.length, p.upload(x)).asConst(), scalar(p, beta(p)),
                Descriptors.vector(p, y.length, deviceY), p.dataType, DEFAULT);
        call("SpMV", operands, workspace("SpMV_bufferSize", operands));
        assertHolds(p, updated(p, a.op(operation).times(column(x), x.length), column(y)).elements(y.length, 1), deviceY,
                what);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void matrixTimesMatrix(Precision p) {
        SparseMatrix a = matrix(p, M, K);
        Matrix b = Matrix.stored(p.random(random, K * N), 0, K);
        Matrix c = Matrix.stored(p.random(random, M * N), 0, M);
        for (Descriptors.Format format : Descriptors.Format.values()) {
            for (int order : new int[] {CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW}) {
                CUdeviceptr deviceC = p.upload(inOrder(c, M, N, order));
                multiply(p, Descriptors.sparse(p, a, format),
                        Descriptors.dense(p, K, N, p.upload(inOrder(b, K, N, order)), order),
                        Descriptors.dense(p, M, N, deviceC, order));
                assertHolds(p, inOrder(updated(p, a.times(b, K), c), M, N, order), deviceC, format + " order " + order);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBatchOfProducts(boolean isCsr) {
        Precision p = Precision.S;
        Compressed a = new Compressed(p, matrix(p, M, K));
        Matrix[] members = {a.download(), a.download().scaled(new Complex(-2, 0))};
        Pointer values = p.upload(Arrays.stream(members).map(a::valuesOf).flatMap(Arrays::stream)
                .toArray(Complex[]::new));
        Pointer columns = upload(twice(a.expectedIndices));
        cusparseSpMatDescr matA = Descriptors.sparse(it -> {
            if (isCsr) {
                cusparseCreateCsr(it, M, K, a.blocks, a.offsets, columns, values, Descriptors.INT, Descriptors.INT,
                        Descriptors.BASE, p.dataType);
                cusparseCsrSetStridedBatch(it, 2, 0, a.blocks);
            } else {
                cusparseCreateCoo(it, M, K, a.blocks, upload(twice(a.rowIndices())), columns, values, Descriptors.INT,
                        Descriptors.BASE, p.dataType);
                cusparseCooSetStridedBatch(it, 2, a.blocks);
            }
        });
        Complex[] b = p.random(random, 2 * K * N);
        CUdeviceptr c = zeros(2L * M * N * p.bytes());
        cusparseDnMatDescr matB = Descriptors.dense(p, K, N, p.upload(b));
        cusparseDnMatDescr matC = Descriptors.dense(p, M, N, c);
        cusparseDnMatSetStridedBatch(matB, 2, K * N);
        cusparseDnMatSetStridedBatch(matC, 2, M * N);
        multiply(p, matA, matB, matC);
        for (int i = 0; i < 2; i++) {
            Matrix expected = members[i].times(Matrix.stored(b, i * K * N, K), K).scaled(alpha(p));
            assertHolds(p, expected.elements(M, N), c.withByteOffset((long) i * M * N * p.bytes()), "member " + i);
        }
    }

    @Test
    void blockedEllTimesMatrix() {
        Precision p = Precision.D;
        int block = 16;
        int size = 2 * block;
        Complex[] values = p.random(random, size * block);
        int[] columns = {1, 0};
        Matrix a = (i, j) -> j / block == columns[i / block] ? values[i * block + j % block] : Complex.ZERO;
        Complex[] b = p.random(random, size * size);
        CUdeviceptr c = zeros((long) size * size * p.bytes());
        multiply(p, Descriptors.sparse(it -> cusparseCreateBlockedEll(it, size, size, block, block, upload(columns),
                p.upload(values), Descriptors.INT, Descriptors.BASE, p.dataType)),
                Descriptors.dense(p, size, size, p.upload(b)), Descriptors.dense(p, size, size, c));
        assertHolds(p, a.times(Matrix.stored(b, 0, size), size).scaled(alpha(p)).elements(size, size), c, "C");
    }

    private void multiply(Precision p, cusparseSpMatDescr a, cusparseDnMatDescr b, cusparseDnMatDescr c) {
        Object[] operands = group(PLAIN, PLAIN, scalar(p, alpha(p)), a.asConst(), b.asConst(), scalar(p, beta(p)), c,
                p.dataType, DEFAULT);
        Pointer buffer = workspace("SpMM_bufferSize", operands);
        call("SpMM_preprocess", operands, buffer);
        call("SpMM", operands, buffer);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void aDenseProductSampledAtAPattern(Precision p) {
        Complex[] a = p.random(random, M * N);
        Complex[] b = p.random(random, N * K);
        SparseMatrix old = matrix(p, M, K);
        Compressed c = new Compressed(p, old);
        Object[] operands = group(PLAIN, PLAIN, scalar(p, alpha(p)), Descriptors.dense(p, M, N, p.upload(a)).asConst(),
                Descriptors.dense(p, N, K, p.upload(b)).asConst(), scalar(p, beta(p)), Descriptors.csr(c), p.dataType,
                DEFAULT);
        Pointer buffer = workspace("SDDMM_bufferSize", operands);
        call("SDDMM_preprocess", operands, buffer);
        call("SDDMM", operands, buffer);
        c.assertValues(updated(p, Matrix.stored(a, 0, M).times(Matrix.stored(b, 0, N), N), old), "C");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void blocksTimesVector(Precision p) {
        SparseMatrix matrix = matrix(p, M, K);
        Complex[] x = p.random(random, K);
        Complex[] y = p.random(random, M);
        Matrix expected = updated(p, matrix.times(column(x), K), column(y));
        for (int direction : DIRECTIONS) {
            Compressed a = new Compressed(p, matrix, BLOCK, BLOCK, direction);
            Object[] head = group(a.blockRows, a.blockColumns, a.blocks, scalar(p, alpha(p)), Descriptors.general());
            Object[] tail = group(BLOCK, p.upload(x), scalar(p, beta(p)));
            CUdeviceptr whole = p.upload(y);
            call(p + "bsrmv", direction, PLAIN, head, arrays(a), tail, whole);
            assertHolds(p, expected.elements(M, 1), whole, "bsrmv " + direction);

            CUdeviceptr masked = p.upload(y);
            call(p + "bsrxmv", direction, PLAIN, 2, head, a.values, upload(new int[] {1, 3}),
                    upload(Arrays.copyOf(a.expectedOffsets, a.blockRows)), a.offsets.withByteOffset(Sizeof.INT),
                    a.indices, tail, masked);
            Matrix oddBlocks = (i, j) -> i / BLOCK % 2 == 1 ? expected.at(i, j) : y[i];
            assertHolds(p, oddBlocks.elements(M, 1), masked, "bsrxmv " + direction);
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void blocksTimesMatrix(Precision p) {
        SparseMatrix matrix = matrix(p, M, K);
        Compressed a = new Compressed(p, matrix, BLOCK, BLOCK, CUSPARSE_DIRECTION_COLUMN);
        Complex[] b = p.random(random, K * N);
        Complex[] c = p.random(random, M * N);
        for (char operation : "NT".toCharArray()) {
            int ldb = operation == 'N' ? K : N;
            CUdeviceptr deviceC = p.upload(c);
            call(p + "bsrmm", CUSPARSE_DIRECTION_COLUMN, PLAIN, "NT".indexOf(operation), a.blockRows, N, a.blockColumns,
                    a.blocks, scalar(p, alpha(p)), Descriptors.general(), arrays(a), BLOCK, p.upload(b), ldb,
                    scalar(p, beta(p)), deviceC, M);
            Matrix product = matrix.times(Matrix.stored(b, 0, ldb).op(operation), K);
            assertHolds(p, updated(p, product, Matrix.stored(c, 0, M)).elements(M, N), deviceC, "B " + operation);
        }
    }

    private static Complex[] inOrder(Matrix matrix, int rows, int columns, int order) {
        return order == CUSPARSE_ORDER_COL ? matrix.elements(rows, columns) : matrix.op('T').elements(columns, rows);
    }

    private static int[] twice(int[] values) {
        return IntStream.concat(Arrays.stream(values), Arrays.stream(values)).toArray();
    }
}
