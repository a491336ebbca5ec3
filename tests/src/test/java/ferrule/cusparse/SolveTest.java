package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.intOf;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseDirection.*;
import static jcuda.jcusparse.cusparseFillMode.*;
import static jcuda.jcusparse.cusparseSolvePolicy.*;
import static jcuda.jcusparse.cusparseSpMatAttribute.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.bsrsm2Info;
import jcuda.jcusparse.bsrsv2Info;
import jcuda.jcusparse.cusparseConstSpMatDescr;
import jcuda.jcusparse.cusparseSpMatDescr;
import jcuda.jcusparse.cusparseSpSMDescr;
import jcuda.jcusparse.cusparseSpSVDescr;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Triangular and banded systems. Each right-hand side is made from a known solution. */
@NeedsGpu(MathFixtures.WHY)
class SolveTest extends OnCusparse {
    private static final int M = 12;
    private static final int N = 3;
    private static final int BLOCK = 3;
    private static final int POLICY = CUSPARSE_SOLVE_POLICY_USE_LEVEL;

    @ParameterizedTest
    @EnumSource(Precision.class)
    void triangleAndVector(Precision p) {
        SparseMatrix a = matrix(p, M, M).dominant().where((i, j) -> i <= j);
        Complex[] x = p.random(random, M);
        CUdeviceptr y = zeros((long) M * p.bytes());
        Object[] operands = group(PLAIN, scalar(p, alpha(p)), triangle(p, a, CUSPARSE_FILL_MODE_UPPER),
                Descriptors.vector(p, M, p.upload(a.times(column(x), M).elements(M, 1))).asConst(),
                Descriptors.vector(p, M, y), p.dataType, DEFAULT, owned(new cusparseSpSVDescr(),
                        JCusparse::cusparseSpSV_createDescr, JCusparse::cusparseSpSV_destroyDescr));
        call("SpSV_analysis", operands, workspace("SpSV_bufferSize", operands));
        call("SpSV_solve", operands);
        assertHolds(p, column(x).scaled(alpha(p)).elements(M, 1), y, "y");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void triangleAndMatrix(Precision p) {
        SparseMatrix a = matrix(p, M, M).dominant().where((i, j) -> i >= j);
        Matrix x = Matrix.stored(p.random(random, M * N), 0, M);
        CUdeviceptr c = zeros((long) M * N * p.bytes());
        Object[] operands = group(TRANSPOSED, PLAIN, scalar(p, alpha(p)), triangle(p, a, CUSPARSE_FILL_MODE_LOWER),
                Descriptors.dense(p, M, N, p.upload(a.op('T').times(x, M).elements(M, N))).asConst(),
                Descriptors.dense(p, M, N, c), p.dataType, DEFAULT, owned(new cusparseSpSMDescr(),
                        JCusparse::cusparseSpSM_createDescr, JCusparse::cusparseSpSM_destroyDescr));
        call("SpSM_analysis", operands, workspace("SpSM_bufferSize", operands));
        call("SpSM_solve", operands);
        assertHolds(p, x.scaled(alpha(p)).elements(M, N), c, "C");
    }

    private static cusparseConstSpMatDescr triangle(Precision p, SparseMatrix a, int fill) {
        cusparseSpMatDescr matrix = Descriptors.csr(new Compressed(p, a));
        cusparseSpMatSetAttribute(matrix, CUSPARSE_SPMAT_FILL_MODE, Pointer.to(new int[] {fill}), Sizeof.INT);
        return matrix.asConst();
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void triangleOfBlocksAndVector(Precision p) {
        SparseMatrix matrix = matrix(p, M, M).dominant().where((i, j) -> i >= j);
        Compressed a = new Compressed(p, matrix, BLOCK, BLOCK, CUSPARSE_DIRECTION_ROW);
        bsrsv2Info info = owned(new bsrsv2Info(), JCusparse::cusparseCreateBsrsv2Info,
                JCusparse::cusparseDestroyBsrsv2Info);
        Object[] shape = group(CUSPARSE_DIRECTION_ROW, PLAIN, a.blockRows, a.blocks);
        Object[] operand = group(Descriptors.general(), arrays(a), BLOCK, info);
        Pointer buffer = workspace(p + "bsrsv2_bufferSize", shape, operand);
        call(p + "bsrsv2_analysis", shape, operand, POLICY, buffer);
        Complex[] x = p.random(random, M);
        CUdeviceptr found = zeros((long) M * p.bytes());
        call(p + "bsrsv2_solve", shape, scalar(p, alpha(p)), operand,
                p.upload(matrix.times(column(x), M).elements(M, 1)), found, POLICY, buffer);
        assertEquals(-1, intOf(position -> cusparseXbsrsv2_zeroPivot(handle, info, Pointer.to(position))));
        assertHolds(p, column(x).scaled(alpha(p)).elements(M, 1), found, "x");
    }

    @ParameterizedTest
    @CsvSource({"S, N", "D, N", "C, N", "Z, N", "D, T"})
    void triangleOfBlocksAndMatrix(Precision p, char operation) {
        SparseMatrix matrix = matrix(p, M, M).dominant().where((i, j) -> i >= j);
        Compressed a = new Compressed(p, matrix, BLOCK, BLOCK, CUSPARSE_DIRECTION_COLUMN);
        bsrsm2Info info = owned(new bsrsm2Info(), JCusparse::cusparseCreateBsrsm2Info,
                JCusparse::cusparseDestroyBsrsm2Info);
        Object[] shape = group(CUSPARSE_DIRECTION_COLUMN, PLAIN, "NT".indexOf(operation), a.blockRows, N, a.blocks);
        Object[] operand = group(Descriptors.general(), arrays(a), BLOCK, info);
        Pointer buffer = workspace(p + "bsrsm2_bufferSize", shape, operand);
        call(p + "bsrsm2_analysis", shape, operand, POLICY, buffer);
        Matrix x = Matrix.stored(p.random(random, M * N), 0, M);
        int leading = operation == 'N' ? M : N;
        Function<Matrix, Complex[]> laidOut = it -> it.op(operation).elements(leading, M * N / leading);
        CUdeviceptr found = zeros((long) M * N * p.bytes());
        call(p + "bsrsm2_solve", shape, scalar(p, alpha(p)), operand, p.upload(laidOut.apply(matrix.times(x, M))),
                leading, found, leading, POLICY, buffer);
        assertEquals(-1, intOf(position -> cusparseXbsrsm2_zeroPivot(handle, info, Pointer.to(position))));
        assertHolds(p, laidOut.apply(x.scaled(alpha(p))), found, "X");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void tridiagonal(Precision p) {
        SparseMatrix a = banded(p, 1);
        Matrix x = Matrix.stored(p.random(random, M * N), 0, M);
        for (String name : new String[] {"gtsv2", "gtsv2_nopivot"}) {
            CUdeviceptr b = p.upload(a.times(x, M).elements(M, N));
            Object[] operands = group(M, N, diagonals(p, 1, it -> it.elements(M, 1), a), b, M);
            call(p + name, operands, workspace(p + name + "_bufferSizeExt", operands));
            assertHolds(p, x.elements(M, N), b, name);
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void aStridedBatchOfTridiagonals(Precision p) {
        int stride = M + 2;
        solveBatch(p, "gtsv2StridedBatch", 1, it -> Arrays.copyOf(it.elements(stride, N), (N - 1) * stride + M),
                group(M), group(N, stride));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void interleavedBatches(Precision p) {
        Function<Matrix, Complex[]> interleaved = it -> it.op('T').elements(N, M);
        solveBatch(p, "gtsvInterleavedBatch", 1, interleaved, group(DEFAULT, M), group(N));
        solveBatch(p, "gpsvInterleavedBatch", 2, interleaved, group(DEFAULT, M), group(N));
    }

    /** {@code layout} stores a matrix that has a column for each system. */
    private void solveBatch(Precision p, String name, int width, Function<Matrix, Complex[]> layout, Object[] head,
            Object[] tail) {
        SparseMatrix[] systems = Stream.generate(() -> banded(p, width)).limit(N).toArray(SparseMatrix[]::new);
        Matrix x = SparseMatrix.nonZerosOf(Matrix.stored(p.random(random, M * N), 0, M), M, N);
        CUdeviceptr b = p.upload(layout.apply((i, j) -> systems[j].times(x, M).at(i, j)));
        Object[] operands = group(head, diagonals(p, width, layout, systems), b, tail);
        call(p + name, operands, workspace(p + name + "_bufferSizeExt", operands));
        assertHolds(p, layout.apply(x), b, name);
    }

    private SparseMatrix banded(Precision p, int width) {
        return new SparseMatrix(M, M, (i, j) -> Math.abs(i - j) <= width, (i, j) -> p.random(random, 1)[0]).dominant();
    }

    /** From the lowest to the highest. */
    private static Object[] diagonals(Precision p, int width, Function<Matrix, Complex[]> layout,
            SparseMatrix... systems) {
        return IntStream.rangeClosed(-width, width).mapToObj(offset -> p.upload(layout.apply((i, j) ->
                i + offset < 0 ? Complex.ZERO : systems[j].at(i, i + offset)))).toArray();
    }
}
