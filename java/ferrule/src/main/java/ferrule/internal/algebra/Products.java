package ferrule.internal.algebra;

import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_32F;
import static jcuda.jcublas.cublasComputeType.CUBLAS_COMPUTE_64F;
import static jcuda.jcublas.cublasGemmAlgo.CUBLAS_GEMM_DEFAULT;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;

import ferrule.internal.cublas.CublasNative;
import ferrule.internal.objects.Fills;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Scopes;
import ferrule.internal.templates.NumberType;

/** The work that cuBLAS is given. Shapes and types have been checked. */
public final class Products {
    private Products() {
    }

    public static void multiply(Queue scope, Operand first, Operand second, Operand product) {
        Memory[] factors = {first.memory, second.memory};
        Scopes.requireUsable(scope, first.memory, second.memory, product.memory);
        if (product.memory.overlaps(first.memory) || product.memory.overlaps(second.memory)) {
            throw new IllegalArgumentException("The product overlaps one of its factors; give it an array of its own");
        }
        if (product.memory.bytes == 0 || first.layout.columns == 0) {
            Fills.fill(product.memory, scope, 0, 1);
            return;
        }
        Gemm gemm = new Gemm(first.layout, second.layout, product.layout);
        long a = factors[gemm.isSwapped ? 1 : 0].address;
        long b = factors[gemm.isSwapped ? 0 : 1].address;
        int type = first.dataType();
        int computation = product.type == NumberType.DOUBLE ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
        Blas.submit(scope, "cublasGemmEx_64", factors, product, gemm.workspaceBytes(), (handle, one, zero) ->
                CublasNative.cublasGemmEx_64(handle, gemm.transA, gemm.transB, gemm.m, gemm.n, gemm.k, one, a, type,
                        gemm.lda, b, type, gemm.ldb, zero, product.memory.address, product.dataType(), gemm.ldc,
                        computation, CUBLAS_GEMM_DEFAULT));
    }

    /** Copies a matrix of {@code float} or {@code double} to one of the same sizes, which may have the other order. */
    static void copy(Queue scope, Operand from, Operand to) {
        if (from.layout.isByColumns() == to.layout.isByColumns()) {
            Fills.copy(to.memory, from.memory, scope);
            return;
        }
        long m = to.layout.leadingDimension();
        long n = from.layout.leadingDimension();
        long a = from.memory.address;
        long c = to.memory.address;
        boolean isDouble = to.type == NumberType.DOUBLE;
        Blas.submit(scope, isDouble ? "cublasDgeam_64" : "cublasSgeam_64", new Memory[] {from.memory}, to,
                Gemm.LEAST_WORKSPACE, (handle, one, zero) -> isDouble
                ? CublasNative.cublasDgeam_64(handle, CUBLAS_OP_T, CUBLAS_OP_T, m, n, one, a, n, zero, a, n, c, m)
                : CublasNative.cublasSgeam_64(handle, CUBLAS_OP_T, CUBLAS_OP_T, m, n, one, a, n, zero, a, n, c, m));
    }
}
