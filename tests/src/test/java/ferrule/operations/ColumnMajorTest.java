package ferrule.operations;

import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.algebra.FftShape;
import ferrule.internal.algebra.Gemm;
import ferrule.internal.algebra.Layout;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The arithmetic between row-major views and the libraries, which needs no device. */
class ColumnMajorTest {
    private static Layout layout(long rows, long columns, boolean isTransposed) {
        return isTransposed ? Layout.byRows(columns, rows).transposed() : Layout.byRows(rows, columns);
    }

    private static int index(Layout layout, boolean isTransposed, int row, int column) {
        return (int) (isTransposed ? column * layout.rows + row : row * layout.columns + column);
    }

    /** As the BLAS defines it, with its rules for leading dimensions. */
    private static int[] run(Gemm gemm, int[] a, int[] b) {
        assertTrue(gemm.lda >= (gemm.transA == CUBLAS_OP_N ? gemm.m : gemm.k));
        assertTrue(gemm.ldb >= (gemm.transB == CUBLAS_OP_N ? gemm.k : gemm.n));
        assertTrue(gemm.ldc >= gemm.m);
        int[] c = new int[(int) (gemm.m * gemm.n)];
        for (int i = 0; i < gemm.m; i++) {
            for (int j = 0; j < gemm.n; j++) {
                for (int l = 0; l < gemm.k; l++) {
                    c[(int) (i + j * gemm.ldc)] +=
                            a[(int) (gemm.transA == CUBLAS_OP_N ? i + l * gemm.lda : l + i * gemm.lda)]
                            * b[(int) (gemm.transB == CUBLAS_OP_N ? l + j * gemm.ldb : j + l * gemm.ldb)];
                }
            }
        }
        return c;
    }

    @Test
    void everyMixOfViewsGivesTheProduct() {
        Random random = new Random(3);
        for (int round = 0; round < 4000; round++) {
            int m = 1 + random.nextInt(5);
            int n = 1 + random.nextInt(5);
            int k = 1 + random.nextInt(5);
            boolean[] flipped = {random.nextBoolean(), random.nextBoolean(), random.nextBoolean()};
            Layout a = layout(m, k, flipped[0]);
            Layout b = layout(k, n, flipped[1]);
            Layout c = layout(m, n, flipped[2]);
            int[] first = random.ints(m * k).toArray();
            int[] second = random.ints(k * n).toArray();
            int[] expected = new int[m * n];
            for (int i = 0; i < m; i++) {
                for (int j = 0; j < n; j++) {
                    for (int l = 0; l < k; l++) {
                        expected[index(c, flipped[2], i, j)] += first[index(a, flipped[0], i, l)]
                                * second[index(b, flipped[1], l, j)];
                    }
                }
            }
            Gemm gemm = new Gemm(a, b, c);
            assertArrayEquals(expected, gemm.isSwapped ? run(gemm, second, first) : run(gemm, first, second));
            if (m == 1 || n == 1) {
                assertEquals(1, gemm.n, "a vector is a column");
            }
        }
    }

    @Test
    void dimensionsPassTwoToThe31() {
        long rows = 3L << 30;
        Gemm gemm = new Gemm(Layout.byRows(2, rows).transposed(), Layout.byRows(2, 1), Layout.byRows(rows, 1));
        assertArrayEquals(new long[] {rows, 1, 2, rows, 2, rows},
                new long[] {gemm.m, gemm.n, gemm.k, gemm.lda, gemm.ldb, gemm.ldc});
    }

    @Test
    void onlyLargeProductsOfMatricesGetALargeWorkspace() {
        assertEquals(256 << 10, workspace(100, 100, 100));
        assertEquals(1 << 20, workspace(1_000_000, 1, 384));
        assertEquals(1 << 20, workspace(1, 1L << 40, 384));
        assertEquals(8 << 20, workspace(1024, 1024, 1024));
        assertEquals(32 << 20, workspace(1L << 28, 1L << 28, 1L << 28));
    }

    private static long workspace(long m, long n, long k) {
        return new Gemm(Layout.byRows(m, k), Layout.byRows(k, n), Layout.byRows(m, n)).workspaceBytes();
    }

    @Test
    void aRealSpectrumHalvesTheLastSizeAlone() {
        assertEquals(5 * 6 * 7, new FftShape(true, new long[] {5, 6, 7}).elements(false));
        assertEquals(5 * 6 * 4 * 2, new FftShape(true, new long[] {5, 6, 7}).elements(true));
        assertEquals(5 * 2, new FftShape(true, new long[] {5, 1}).elements(true));
        assertEquals((1L << 33) + 2, new FftShape(true, new long[] {1L << 33}).elements(true));
        assertEquals(5 * 7 * 2, new FftShape(false, new long[] {5, 7}).elements(false));
        assertEquals(5 * 7 * 2, new FftShape(false, new long[] {5, 7}).elements(true));
    }
}
