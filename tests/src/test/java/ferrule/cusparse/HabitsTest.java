package ferrule.cusparse;

import static ferrule.testing.DeviceData.ints;
import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseDirection.*;
import static jcuda.jcusparse.cusparseIndexBase.*;
import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Precision;
import ferrule.testing.ChildJvm;
import ferrule.testing.NeedsGpu;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.cusparseConstSpMatDescr;
import jcuda.jcusparse.cusparseDnMatDescr;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparseSpMMOpPlan;
import jcuda.jcusparse.cusparseSpMatDescr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls of Apache SystemDS and JCuda's samples that look wrong, and work. */
@NeedsGpu(MathFixtures.WHY)
class HabitsTest extends OnCusparse {
    private static final Precision P = Precision.D;
    private static final int M = 6;
    private static final int INT = Descriptors.INT;
    private static final int BASE = Descriptors.BASE;

    @Test
    void theTotalIsInDeviceMemoryInHostMode() {
        CUdeviceptr total = zeros(Sizeof.INT);
        cusparseDnnz(handle, CUSPARSE_DIRECTION_ROW, 2, 2, Descriptors.general(), upload(new double[] {1, 0, 2, 3}), 2,
                zeros(2 * Sizeof.INT), total);
        assertEquals(3, ints(total, 1)[0]);
    }

    @Test
    void aDescriptorIsDestroyedThroughItsCopyAndCreatedAgain() {
        cusparseSpMatDescr descr = new cusparseSpMatDescr();
        for (int round = 0; round < 3; round++) {
            SparseMatrix matrix = matrix(P, M, M);
            describe(descr, new Compressed(P, matrix));
            assertDescribes(matrix, descr);
            cusparseDestroySpMat(descr.asConst());
            assertNotEquals(new cusparseSpMatDescr(), descr, "a destroy leaves the value");
        }
    }

    @Test
    void anObjectThatHoldsALiveHandleIsCreatedInto() {
        cusparseMatDescr shared = Descriptors.general();
        cusparseSetMatIndexBase(shared, CUSPARSE_INDEX_BASE_ONE);
        cusparseCreateMatDescr(shared);
        assertEquals(BASE, cusparseGetMatIndexBase(shared));

        SparseMatrix former = matrix(P, M, M);
        SparseMatrix latter = matrix(P, M, M);
        cusparseSpMatDescr descr = Descriptors.csr(new Compressed(P, former));
        cusparseConstSpMatDescr copy = descr.asConst();
        describe(descr, new Compressed(P, latter));
        assertDescribes(latter, descr);
        assertDescribes(former, copy);
        cusparseDestroySpMat(copy);
    }

    @Test
    void aDescriptorOutlivesItsMemory() {
        Pointer memory = filled(new Pointer(), it -> cudaMalloc(it, 64));
        cusparseSpMatDescr descr = Descriptors.emptyCsr(P, M, M, memory);
        assertEquals(0, cudaFree(memory));
        assertEquals(0, Descriptors.nonZeros(descr));
    }

    @Test
    void freshObjectsAreDestroyed() {
        assertEquals(0, cusparseDestroySpMat(new cusparseSpMatDescr().asConst()));
        assertEquals(0, cusparseDestroyMatDescr(new cusparseMatDescr()));
        assertEquals(0, cusparseSpMMOp_destroyPlan(new cusparseSpMMOpPlan()));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMatrixStartsWithNoNonZeros(boolean hasArrays) {
        SparseMatrix matrix = matrix(P, M, M);
        Compressed b = new Compressed(P, matrix).erased();
        cusparseSpMatDescr descr = Descriptors.sparse(it -> cusparseCreateCsr(it, M, M, 0, b.offsets,
                hasArrays ? b.indices : null, hasArrays ? b.values : null, INT, INT, BASE, P.dataType));
        Object[] operands = group(Descriptors.dense(P, M, M, P.upload(matrix.dense())).asConst(), descr, DEFAULT);
        Pointer buffer = workspace("DenseToSparse_bufferSize", operands);
        call("DenseToSparse_analysis", operands, buffer);
        if (!hasArrays) {
            cusparseCsrSetPointers(descr, b.offsets, b.indices, b.values);
        }
        call("DenseToSparse_convert", operands, buffer);
        b.assertWritten("B");
    }

    @Test
    void anEmptyMatrixAndAnEmptyWorkspaceAreFreshPointers() {
        cusparseSpMatDescr empty = Descriptors.sparse(it -> cusparseCreateCsr(it, M, M, 0, new Pointer(), new Pointer(),
                new Pointer(), INT, INT, BASE, P.dataType));
        Complex[] y = P.random(random, M);
        CUdeviceptr deviceY = P.upload(y);
        Object[] operands = group(PLAIN, scalar(P, 1), empty.asConst(), Descriptors.vector(P, M, P.upload(y)).asConst(),
                scalar(P, 1), Descriptors.vector(P, M, deviceY), P.dataType, DEFAULT);
        call("SpMV", operands, workspace("SpMV_bufferSize", operands));
        assertHolds(P, y, deviceY, "y");

        assertEquals(0, intOf(size -> cusparseDgemvi_bufferSize(handle, PLAIN, M, 1, 1, size)));
        cusparseDgemvi(handle, PLAIN, M, 1, scalar(P, 1), P.upload(y), M, 1, P.upload(Complex.ONE), zeros(Sizeof.INT),
                scalar(P, 1), deviceY, BASE, new Pointer());
        assertHolds(P, column(y).plus(column(y)).elements(M, 1), deviceY, "twice y");
    }

    @Test
    void singlePrecisionGetsDoubleScalarsAndADoubleSizeQuery() {
        SparseMatrix matrix = matrix(Precision.S, M, M);
        Compressed a = new Compressed(Precision.S, matrix);
        Compressed c = new Compressed(Precision.S, matrix).erased();
        cusparseMatDescr general = Descriptors.general();
        Object[] term = group(Pointer.to(new double[] {1}), general, a.blocks, arrays(a));
        Object[] pattern = group(general, a.blocks, a.offsets, a.indices);
        Pointer buffer = workspace("Dcsrgeam2_bufferSizeExt", M, M, term, term, general, new Pointer(), c.offsets,
                new Pointer());
        call("Xcsrgeam2Nnz", M, M, pattern, pattern, general, c.offsets, Pointer.to(new int[1]), buffer);
        call("Scsrgeam2", M, M, term, term, general, arrays(c), buffer);
        c.assertValues((i, j) -> Complex.ZERO, "the first half of the double 1.0 is the float 0");
    }

    @Test
    void operandsLieWithinLargerAllocationsThatComeAndGo() {
        SparseMatrix matrix = matrix(P, M, M);
        cusparseConstSpMatDescr sparse = Descriptors.csr(new Compressed(P, matrix)).asConst();
        long bytes = M * M * Sizeof.DOUBLE;
        CUdeviceptr batch = new CUdeviceptr();
        cusparseDnMatDescr member = Descriptors.dense(P, M, M, zeros(bytes));
        for (int index = 0; index < 3; index++) {
            assertEquals(0, cudaFree(batch));
            assertEquals(0, cudaMalloc(batch, 3 * bytes));
            cusparseDnMatSetValues(member, batch.withByteOffset(index * bytes));
            Object[] operands = group(sparse, member, DEFAULT);
            call("SparseToDense", operands, workspace("SparseToDense_bufferSize", operands));
            assertHolds(P, matrix.dense(), batch.withByteOffset(index * bytes), "member " + index);
        }
        cudaFree(batch);
    }

    @Test
    void noFunctionCrashesOnFreshObjects() {
        assertTrue(ChildJvm.of(BlankCalls.class).output().contains("made "));
    }

    private static void describe(cusparseSpMatDescr descr, Compressed a) {
        cusparseCreateCsr(descr, M, M, a.blocks, a.offsets, a.indices, a.values, INT, INT, BASE, P.dataType);
    }

    private void assertDescribes(SparseMatrix expected, cusparseSpMatDescr descr) {
        assertDescribes(expected, descr.asConst());
    }

    private void assertDescribes(SparseMatrix expected, cusparseConstSpMatDescr descr) {
        CUdeviceptr dense = zeros(M * M * Sizeof.DOUBLE);
        Object[] operands = group(descr, Descriptors.dense(P, M, M, dense), DEFAULT);
        call("SparseToDense", operands, workspace("SparseToDense_bufferSize", operands));
        assertHolds(P, expected.dense(), dense, "the matrix");
    }
}
