package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseSpGEMMAlg.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparseSpGEMMDescr;
import jcuda.jcusparse.cusparseSpMatDescr;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sums and products of two sparse matrices. */
@NeedsGpu(MathFixtures.WHY)
class SparseResultTest extends OnCusparse {
    private static final int M = 13;
    private static final int K = 9;
    private static final int N = 11;

    /** The operands of {@code C = alpha * A * B}. C has no arrays until it is {@link #counted}. */
    private final class Product {
        final Compressed a;
        final Compressed c;
        final SparseMatrix right;
        final cusparseSpMatDescr matC;
        final Object[] patterns;
        final Object[] operands;

        Product(Precision p, int algorithm, cusparseSpGEMMDescr descr) {
            SparseMatrix left = matrix(p, M, K);
            right = matrix(p, K, N);
            a = new Compressed(p, left);
            c = new Compressed(p, SparseMatrix.nonZerosOf(left.times(right, K).scaled(alpha(p)), M, N)).erased();
            matC = Descriptors.emptyCsr(p, M, N, c.offsets);
            Object[] factors = group(Descriptors.csr(a).asConst(), Descriptors.csr(new Compressed(p, right)).asConst());
            patterns = group(PLAIN, PLAIN, factors, matC, algorithm, descr);
            operands = group(PLAIN, PLAIN, scalar(p, alpha(p)), factors, scalar(p, 0), matC, p.dataType, algorithm,
                    descr);
        }

        void counted() {
            assertEquals(c.blocks, Descriptors.nonZeros(matC));
            cusparseCsrSetPointers(matC, c.offsets, c.indices, c.values);
        }
    }

    private cusparseSpGEMMDescr descr;

    @BeforeEach
    void createDescriptor() {
        descr = owned(new cusparseSpGEMMDescr(), JCusparse::cusparseSpGEMM_createDescr,
                JCusparse::cusparseSpGEMM_destroyDescr);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void product(Precision p) {
        Product product = new Product(p, DEFAULT, descr);
        CUdeviceptr first = step("SpGEMM_workEstimation", product.operands);
        CUdeviceptr second = step("SpGEMM_compute", product.operands);
        cuMemFree(first);
        product.counted();
        call("SpGEMM_copy", product.operands);
        product.c.assertWritten("C");
        cuMemFree(second);
    }

    @Test
    void aProductInChunks() {
        Product product = new Product(Precision.D, CUSPARSE_SPGEMM_ALG3, descr);
        CUdeviceptr first = step("SpGEMM_workEstimation", product.operands);
        int[] perRow = new Compressed(Precision.D, product.right).expectedOffsets;
        assertEquals(Arrays.stream(product.a.expectedIndices).map(k -> perRow[k + 1] - perRow[k]).sum(),
                longOf(count -> cusparseSpGEMM_getNumProducts(descr, count)));
        long[] third = {0};
        long[] second = {0};
        call("SpGEMM_estimateMemory", product.operands, 0.5f, third, null, null);
        call("SpGEMM_estimateMemory", product.operands, 0.5f, third, allocate(third[0]), second);
        call("SpGEMM_compute", product.operands, second, allocate(second[0]));
        product.counted();
        call("SpGEMM_copy", product.operands);
        product.c.assertWritten("C");
        cuMemFree(first);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void aProductWhosePatternIsReused(Precision p) {
        Product product = new Product(p, DEFAULT, descr);
        CUdeviceptr first = step("SpGEMMreuse_workEstimation", product.patterns);
        long[][] sizes = new long[3][1];
        call("SpGEMMreuse_nnz", product.patterns, sizes[0], null, sizes[1], null, sizes[2], null);
        CUdeviceptr second = toFree(sizes[0][0]);
        CUdeviceptr third = toFree(sizes[1][0]);
        call("SpGEMMreuse_nnz", product.patterns, sizes[0], second, sizes[1], third, sizes[2], allocate(sizes[2][0]));
        cuMemFree(first);
        cuMemFree(second);
        product.counted();
        CUdeviceptr fifth = step("SpGEMMreuse_copy", product.patterns);
        cuMemFree(third);
        Runnable compute = () -> {
            cuMemsetD8(product.c.values, (byte) 0, (long) product.c.blocks * p.bytes());
            call("SpGEMMreuse_compute", product.operands);
        };
        compute.run();
        product.c.assertWritten("C");

        Matrix changed = product.a.download().scaled(beta(p));
        cuMemcpyDtoD(product.a.values, p.upload(product.a.valuesOf(changed)), (long) product.a.blocks * p.bytes());
        compute.run();
        product.c.assertValues(changed.times(product.right, K).scaled(alpha(p)), "the second C");
        cuMemFree(fifth);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void sum(Precision p) {
        SparseMatrix left = matrix(p, M, N);
        SparseMatrix right = matrix(p, M, N);
        Compressed a = new Compressed(p, left);
        Compressed b = new Compressed(p, right);
        Compressed c = new Compressed(p, SparseMatrix.nonZerosOf(updated(p, left, right), M, N)).erased();
        cusparseMatDescr general = Descriptors.general();
        Object[] terms = group(M, N, scalar(p, alpha(p)), general, a.blocks, arrays(a), scalar(p, beta(p)), general,
                b.blocks, arrays(b), general);
        // Programs ask before C's values and columns exist.
        Pointer buffer = workspace(p + "csrgeam2_bufferSizeExt", terms, new Pointer(), c.offsets, new Pointer());
        assertEquals(c.blocks, intOf(count -> cusparseXcsrgeam2Nnz(handle, M, N, general, a.blocks, a.offsets,
                a.indices, general, b.blocks, b.offsets, b.indices, general, c.offsets, Pointer.to(count), buffer)));
        call(p + "csrgeam2", terms, arrays(c), buffer);
        c.assertWritten("C");
    }

    /** Asks for the size with a null buffer, and then runs the step. The caller frees the buffer. */
    private CUdeviceptr step(String name, Object[] operands) {
        long[] size = {0};
        call(name, operands, size, null);
        CUdeviceptr buffer = toFree(size[0]);
        call(name, operands, size, buffer);
        return buffer;
    }

    private static CUdeviceptr toFree(long bytes) {
        return filled(new CUdeviceptr(), it -> cuMemAlloc(it, Math.max(bytes, 1)));
    }
}
