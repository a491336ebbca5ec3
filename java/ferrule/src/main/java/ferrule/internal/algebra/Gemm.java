package ferrule.internal.algebra;

import jcuda.jcublas.cublasOperation;

/** A product with no empty dimension, in the column-major terms of cuBLAS: C (m x n) = op(A) (m x k) op(B) (k x n). */
public final class Gemm {
    static final long LEAST_WORKSPACE = 256 << 10;

    private static final long MOST_VECTOR_WORKSPACE = 1 << 20;
    /** What NVIDIA recommends for its largest GPUs. */
    private static final long MOST_WORKSPACE = 32 << 20;
    private static final long TERMS_IN_PARTIAL_SUM = 512;

    /** Whether A is the second factor and B the first: a product by rows is, by columns, that of the transposes. */
    public final boolean isSwapped;
    public final int transA;
    public final int transB;
    public final long m;
    public final long n;
    public final long k;
    public final long lda;
    public final long ldb;
    public final long ldc;

    public Gemm(Layout first, Layout second, Layout product) {
        // A vector always becomes the one column of B, the form in which cuBLAS finds aligned leading dimensions.
        isSwapped = product.columns != 1 && (product.rows == 1 || !product.isByColumns());
        Layout a = isSwapped ? second.transposed() : first;
        Layout b = isSwapped ? first.transposed() : second;
        transA = operation(a);
        transB = operation(b);
        m = a.rows;
        n = b.columns;
        k = a.columns;
        lda = a.leadingDimension();
        ldb = b.leadingDimension();
        ldc = m;
    }

    /** What turns the column-major matrix in the memory into this one. */
    static int operation(Layout layout) {
        return layout.isByColumns() ? cublasOperation.CUBLAS_OP_N : cublasOperation.CUBLAS_OP_T;
    }

    /** cuBLAS keeps partial sums there when it splits long ones over the GPU, and makes do with what it is given. */
    public long workspaceBytes() {
        double partialSums = 4.0 * m * n * k / TERMS_IN_PARTIAL_SUM;
        return (long) Math.max(LEAST_WORKSPACE, Math.min(partialSums, n == 1 ? MOST_VECTOR_WORKSPACE : MOST_WORKSPACE));
    }
}
