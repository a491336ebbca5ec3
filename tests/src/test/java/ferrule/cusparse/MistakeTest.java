package ferrule.cusparse;

import static ferrule.safety.Refusals.assertRefused;
import static ferrule.safety.Refusals.assertStale;
import static ferrule.safety.Refusals.assertWrong;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.filled;
import static jcuda.cudaDataType.*;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseIndexType.*;
import static jcuda.jcusparse.cusparseOrder.*;
import static jcuda.jcusparse.cusparseStatus.*;
import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.marshalling.Echo;
import ferrule.math.EchoedLibraries;
import ferrule.math.Precision;
import ferrule.testing.HostOnly;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.csric02Info;
import jcuda.jcusparse.csrilu02Info;
import jcuda.jcusparse.cusparseConstDnVecDescr;
import jcuda.jcusparse.cusparseConstSpMatDescr;
import jcuda.jcusparse.cusparseDnMatDescr;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseSpGEMMDescr;
import jcuda.jcusparse.cusparseSpMMOpPlan;
import jcuda.jcusparse.cusparseSpMatDescr;
import jcuda.jcusparse.cusparseSpSMDescr;
import jcuda.jcusparse.cusparseSpSVDescr;
import jcuda.jcusparse.pruneInfo;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is refused before it reaches cuSPARSE, which the echo stands in for. */
@HostOnly
class MistakeTest extends OnCusparse {
    private static final Precision P = Precision.S;
    private static final int INT = Descriptors.INT;
    private static final int BASE = Descriptors.BASE;
    private static final Pointer ONE = scalar(P, 1);

    private Pointer plenty;
    private cusparseSpMatDescr sparse;
    private cusparseDnVecDescr vector;
    private cusparseDnMatDescr dense;

    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    @BeforeEach
    void describe() {
        plenty = zeros(4096);
        sparse = csr(plenty, plenty, plenty);
        vector = Descriptors.vector(P, 5, plenty);
        dense = Descriptors.dense(P, 5, 5, plenty);
    }

    @Test
    void aDescriptorKeepsNoJavaMemory() {
        for (Pointer java : Arrays.asList(Pointer.to(new float[9]), Pointer.to(ByteBuffer.allocateDirect(36)))) {
            assertWrong(() -> csr(plenty, java, plenty), "cusparseCreateCsr: csrColInd is a", "device cannot reach");
            assertWrong(() -> cusparseDnVecSetValues(vector, java), "cusparseDnVecSetValues: values is a");
            assertWrong(() -> cusparseXcsr2coo(handle, java, 1, 1, plenty, BASE), "cusparseXcsr2coo: csrSortedRowPtr");
        }
    }

    @Test
    void eachArrayOfEachFormatHasItsExtent() {
        int wide = CUSPARSE_INDEX_64I;
        assertNeeds(24, "matA.rowOffsets", it -> multiply(csr(it, plenty, plenty)));
        assertNeeds(28, "matA.colInd", it -> multiply(csr(plenty, it, plenty)));
        assertNeeds(28, "matA.values", it -> multiply(csr(plenty, plenty, it)));
        assertNeeds(80, "matA.colOffsets", it -> multiply(Descriptors.sparse(
                m -> cusparseCreateCsc(m, 5, 9, 7, it, plenty, plenty, wide, INT, BASE, CUDA_R_32F))));
        assertNeeds(56, "matA.rowInd", it -> multiply(Descriptors.sparse(
                m -> cusparseCreateCoo(m, 5, 9, 7, it, plenty, plenty, wide, BASE, CUDA_R_32F))));
        assertNeeds(24, "matA.colInd", it -> multiply(Descriptors.sparse(
                m -> cusparseCreateBlockedEll(m, 6, 8, 2, 4, it, plenty, INT, BASE, CUDA_R_16F))));
        assertNeeds(48, "matA.values", it -> multiply(Descriptors.sparse(
                m -> cusparseCreateBlockedEll(m, 6, 8, 2, 4, plenty, it, INT, BASE, CUDA_R_16F))));
        assertNeeds(12, "vecX.indices", it -> cusparseGather(handle, vector.asConst(),
                Descriptors.sparseVector(P, 5, 3, it, plenty)));
        assertNeeds(80, "vecY.values", it -> multiply(sparse, Descriptors.vector(Precision.Z, 5, it)));
        for (int order : new int[] {CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW}) {
            assertNeeds(order == CUSPARSE_ORDER_COL ? 4 * 25 : 4 * 43, "matB.values", it -> {
                cusparseCreateDnMat(dense, 5, 3, 10, it, CUDA_R_32F, order);
                toDense();
            });
        }
    }

    @Test
    void aBatchNeedsRoomForItsLastMember() {
        cusparseDnMatSetStridedBatch(dense, 3, 30);
        assertNeeds(4 * 85, "matB.values", it -> {
            cusparseDnMatSetValues(dense, it);
            toDense();
        });
        cusparseCsrSetStridedBatch(sparse, 3, 0, 10);
        assertNeeds(24, "matA.rowOffsets", it -> multiply(pointedTo(it, plenty)));
        assertNeeds(4 * 27, "matA.colInd", it -> multiply(pointedTo(plenty, it)));
    }

    @Test
    void aResultNeedsRoomForTheNonZerosThatWereCounted() {
        cusparseSpMatDescr result = Descriptors.emptyCsr(P, 5, 5, plenty);
        Echo.always("cusparseSpMatGetSize", c -> {
            NativeMemory.view(c[3], 8).putLong(0, 11);
            return 0;
        });
        cusparseDenseToSparse_analysis(handle, dense.asConst(), result, DEFAULT, null);
        Runnable convert = () -> cusparseDenseToSparse_convert(handle, dense.asConst(), result, DEFAULT, null);
        assertWrong(convert::run, "cusparseDenseToSparse_convert: matB.colInd needs 44 bytes but is the null pointer");
        assertNeeds(44, "matB.values", it -> {
            cusparseCsrSetPointers(result, plenty, plenty, it);
            convert.run();
        });
    }

    @Test
    void onlyAnEmptyMatrixMayLackItsOffsets() {
        Pointer none = new Pointer();
        assertEquals(0, multiply(Descriptors.emptyCsr(P, 5, 5, none)));
        assertEquals(0, cusparseXcsr2coo(handle, none, 0, 5, none, BASE));
        assertWrong(() -> multiply(csr(none, plenty, plenty)), "cusparseSpMV: matA.rowOffsets", "null pointer");
        assertWrong(() -> cusparseXcsr2coo(handle, none, 1, 5, plenty, BASE), "cusparseXcsr2coo", "null pointer");
        assertNeeds(24, "csrSortedRowPtr", it -> cusparseXcoo2csr(handle, none, 0, 5, it, BASE));
    }

    @Test
    void freedMemoryIsRefusedByEveryOperationUntilItIsReplaced() {
        Pointer memory = allocation();
        cusparseSpMatSetValues(sparse, memory);
        cudaFree(memory);
        // The descriptor remembers the allocation, not the pointer.
        cudaMalloc(memory, 256);
        cusparseSpGEMMDescr product = filled(new cusparseSpGEMMDescr(), JCusparse::cusparseSpGEMM_createDescr);
        cusparseSpSVDescr forVector = filled(new cusparseSpSVDescr(), JCusparse::cusparseSpSV_createDescr);
        cusparseSpSMDescr forMatrix = filled(new cusparseSpSMDescr(), JCusparse::cusparseSpSM_createDescr);
        cusparseConstSpMatDescr a = sparse.asConst();
        Object[] types = group(P.dataType, DEFAULT);
        Object[] twoSparse = group(PLAIN, PLAIN, ONE, a, a, ONE, sparse, types, product);
        Object[][] operations = {
            {"SpMV", PLAIN, ONE, a, vector.asConst(), ONE, vector, types, null},
            {"SpMM", PLAIN, PLAIN, ONE, a, dense.asConst(), ONE, dense, types, null},
            {"SDDMM", PLAIN, PLAIN, ONE, dense.asConst(), dense.asConst(), ONE, sparse, types, null},
            {"SpSV_analysis", PLAIN, ONE, a, null, null, types, forVector, null},
            {"SpSV_solve", PLAIN, ONE, a, vector.asConst(), vector, types, forVector},
            {"SpSM_analysis", PLAIN, PLAIN, ONE, a, null, null, types, forMatrix, null},
            {"SpSM_solve", PLAIN, PLAIN, ONE, a, dense.asConst(), dense, types, forMatrix},
            {"SparseToDense", a, dense, DEFAULT, null},
            {"DenseToSparse_convert", dense.asConst(), sparse, DEFAULT, null},
            {"SpGEMM_copy", twoSparse}, {"SpGEMMreuse_compute", twoSparse},
            {"SpGEMM_compute", twoSparse, new long[1], null},
        };
        Consumer<Object[]> run = row -> call((String) row[0], Arrays.copyOfRange(row, 1, row.length));
        for (Object[] row : operations) {
            assertStale(() -> run.accept(row), "cusparse" + row[0], ".values was freed by cudaFree");
        }
        cusparseSpMatSetValues(sparse, memory);
        Arrays.stream(operations).forEach(run);
        cudaFree(memory);
    }

    @Test
    void freedPinnedMemoryIsRefused() {
        Pointer memory = filled(new Pointer(), it -> cudaMallocHost(it, 64));
        cusparseDnVecDescr byAddress = Descriptors.vector(P, 5, memory);
        cusparseDnVecDescr byView = Descriptors.vector(P, 5, Pointer.to(memory.getByteBuffer()));
        assertEquals(0, multiply(sparse, byAddress) | multiply(sparse, byView));
        cudaFreeHost(memory);
        assertStale(() -> multiply(sparse, byAddress), "cusparseSpMV: vecY.values was freed by cudaFreeHost");
        assertStale(() -> multiply(sparse, byView), "cusparseSpMV: vecY.values was freed by cudaFreeHost");
    }

    @Test
    void aGettersPointerKnowsItsAllocation() throws Exception {
        Pointer memory = allocation();
        cusparseDnVecSetValues(vector, memory.withByteOffset(248));
        Pointer found = new Pointer();
        Echo.expect("cusparseDnVecGetValues", c -> {
            NativeMemory.view(c[1], 8).putLong(0, Handles.value(memory) + 248);
            return 0;
        }, () -> cusparseDnVecGetValues(vector, found));
        assertWrong(() -> cusparseCreateIdentityPermutation(handle, 3, found), "cusparse", "needs 12 bytes but has 8");
        cudaFree(memory);
    }

    @Test
    void aSolveNeedsTheBufferOfItsAnalysis() {
        Pointer buffer = allocation();
        Object[] operands = group(PLAIN, ONE, sparse.asConst(), vector.asConst(), vector, P.dataType, DEFAULT,
                filled(new cusparseSpSVDescr(), JCusparse::cusparseSpSV_createDescr));
        call("SpSV_analysis", operands, buffer);
        cudaFree(buffer);
        assertStale(() -> call("SpSV_solve", operands), "cusparseSpSV_solve: the externalBuffer that spsvDescr keeps");
    }

    @Test
    void eachStepOfAProductNeedsOnlyItsOwnBuffers() {
        Object[] operands = group(PLAIN, PLAIN, ONE, sparse.asConst(), sparse.asConst(), ONE,
                csr(plenty, plenty, plenty), P.dataType, DEFAULT,
                filled(new cusparseSpGEMMDescr(), JCusparse::cusparseSpGEMM_createDescr));
        Pointer first = allocation();
        Pointer second = allocation();
        long[] size = {256};
        assertWrong(() -> call("SpGEMM_workEstimation", operands, new long[] {257}, first), "cusparse", "needs 257");
        call("SpGEMM_workEstimation", operands, size, first);
        call("SpGEMM_compute", operands, size, second);
        cudaFree(first);
        call("SpGEMM_copy", operands);
        assertStale(() -> call("SpGEMM_compute", operands, size, second), "cusparse", "the externalBuffer1 that");
        cudaFree(second);
        assertStale(() -> call("SpGEMM_copy", operands), "cusparse", "the externalBuffer2 that");
    }

    @Test
    void aPlanNeedsItsHandleAndItsMatrices() {
        cusparseHandle own = filled(new cusparseHandle(), JCusparse::cusparseCreate);
        Pointer memory = allocation();
        cusparseSpMMOpPlan plan = filled(new cusparseSpMMOpPlan(), it -> cusparseSpMMOp_createPlan(own, it, PLAIN,
                PLAIN, sparse.asConst(), dense.asConst(), Descriptors.dense(P, 5, 5, memory), P.dataType, DEFAULT, null,
                0, null, 0, null, 0, new long[1]));
        assertEquals(0, cusparseSpMMOp(plan, null));
        cudaFree(memory);
        assertStale(() -> cusparseSpMMOp(plan, null), "cusparseSpMMOp: the plan's matC.values was freed");
        cusparseDestroy(own);
        assertStale(() -> cusparseSpMMOp(plan, null), "cusparseSpMMOp: the plan's handle was destroyed");
    }

    @Test
    void aDestroyedDescriptorIsRefusedThroughEveryCopy() {
        cusparseDnVecDescr gone = filled(new cusparseDnVecDescr(), it -> cusparseCreateDnVec(it, 5, plenty, 0));
        cusparseConstDnVecDescr copy = gone.asConst();
        assertNotSame(copy, gone.asConst());
        assertEquals(copy, gone.asConst());
        cusparseDestroyDnVec(gone.asConst());
        assertStale(() -> multiply(sparse, gone), "cusparseSpMV: vecY was destroyed by cusparseDestroyDnVec");
        assertStale(() -> cusparseDestroyDnVec(copy), "cusparseDestroyDnVec: dnVecDescr was destroyed");
        cusparseCreateDnVec(gone, 5, plenty, P.dataType);
        assertEquals(0, multiply(sparse, gone));
    }

    @Test
    void anObjectThatWasNeverCreatedIsNamed() {
        assertRefused(CudaException.class, () -> cusparseCreateIdentityPermutation(new cusparseHandle(), 1, plenty),
                "CUSPARSE_STATUS_NOT_INITIALIZED in cusparseCreateIdentityPermutation", "handle is the null handle");
        assertRefused(CudaException.class, () -> multiply(new cusparseSpMatDescr()),
                "CUSPARSE_STATUS_INVALID_VALUE in cusparseSpMV", "matA is the null handle");
    }

    @Test
    void theSizeQueryThatDividesByZeroGetsNoZero() throws Exception {
        Echo.expect("cusparseZgemvi_bufferSize", c -> {
            assertArrayEquals(new long[] {1, 1, 1}, Arrays.copyOfRange(c, 2, 5));
            return 0;
        }, () -> cusparseZgemvi_bufferSize(handle, PLAIN, 0, 0, 0, new int[1]));
    }

    @Test
    void pruningByPercentageNeedsItsCountingStep() {
        pruneInfo info = filled(new pruneInfo(), JCusparse::cusparseCreatePruneInfo);
        Object[] input = group(2, 2, plenty, 2, 50f, Descriptors.general());
        Runnable prune = () -> call("SpruneDense2csrByPercentage", input, plenty, plenty, plenty, info, plenty);
        assertStale(prune::run, "cusparseSpruneDense2csrByPercentage: info", "cusparseSpruneDense2csrNnzByPercentage");
        call("SpruneDense2csrNnzByPercentage", input, plenty, plenty, info, plenty);
        prune.run();
    }

    @Test
    void aBoostNeedsItsValuesOnlyWhenItIsOn() {
        csrilu02Info info = filled(new csrilu02Info(), JCusparse::cusparseCreateCsrilu02Info);
        assertEquals(0, cusparseScsrilu02_numericBoost(handle, info, 0, new Pointer(), null));
        assertWrong(() -> cusparseScsrilu02_numericBoost(handle, info, 1, new Pointer(), ONE),
                "cusparseScsrilu02_numericBoost: tol", "null pointer");
    }

    @Test
    void aDestroyedStreamIsRefused() {
        cudaStream_t stream = filled(new cudaStream_t(), JCuda::cudaStreamCreate);
        cusparseSetStream(handle, stream);
        cudaStreamDestroy(stream);
        assertStale(() -> multiply(sparse), "cusparseSpMV: the stream that was set for it has been destroyed");
    }

    @Test
    void hostMemoryMustBeLongEnough() {
        Object[] rest = group(sparse.asConst(), vector.asConst(), ONE, vector);
        assertWrong(() -> call("SpMV", PLAIN, ONE, rest, CUDA_C_32F, DEFAULT, null), "cusparseSpMV: alpha needs 8");
        assertWrong(() -> cusparseAxpby(handle, ONE, Descriptors.sparseVector(Precision.Z, 5, 0, null, null).asConst(),
                ONE, Descriptors.vector(Precision.Z, 5, plenty)), "cusparseAxpby: alpha needs 16");
        csric02Info info = filled(new csric02Info(), JCusparse::cusparseCreateCsric02Info);
        assertWrong(() -> cusparseXcsric02_zeroPivot(handle, info, Pointer.to(new short[1])),
                "cusparseXcsric02_zeroPivot: position needs 4");
        assertWrong(() -> cusparseSpMatGetAttribute(sparse.asConst(), 0, Pointer.to(new int[0]), 4),
                "cusparseSpMatGetAttribute: data needs 4");
    }

    @Test
    void theCpuIsGivenNoDeviceMemory() {
        assertWrong(() -> call("SpMV", PLAIN, plenty, sparse.asConst(), vector.asConst(), ONE, vector, P.dataType,
                DEFAULT, null), "cusparseSpMV: alpha is device memory", "CUSPARSE_POINTER_MODE_DEVICE");
        assertWrong(() -> cusparseSpMatSetAttribute(sparse, 0, plenty, 4), "cusparseSpMatSetAttribute: data is device");
        assertWrong(() -> cusparseSpMatGetAttribute(sparse.asConst(), 0, plenty, 4), "cusparseSpMatGetAttribute: data");
    }

    @Test
    void aFailedAllocationHasItsBareName() throws Exception {
        CudaException thrown = Echo.expect("cusparseCreate", c -> CUSPARSE_STATUS_ALLOC_FAILED,
                () -> assertThrows(CudaException.class, () -> cusparseCreate(new cusparseHandle())));
        assertEquals("CUSPARSE_STATUS_ALLOC_FAILED", thrown.getMessage());
    }

    private void assertNeeds(int bytes, String name, Consumer<Pointer> use) {
        Pointer end = plenty.withByteOffset(4096);
        assertWrong(() -> use.accept(end.withByteOffset(1 - bytes)), "cusparse", name + " needs " + bytes + " bytes");
        use.accept(end.withByteOffset(-bytes));
    }

    private static Pointer allocation() {
        return filled(new Pointer(), it -> cudaMalloc(it, 256));
    }

    private static cusparseSpMatDescr csr(Pointer offsets, Pointer columns, Pointer values) {
        return Descriptors.sparse(
                it -> cusparseCreateCsr(it, 5, 5, 7, offsets, columns, values, INT, INT, BASE, P.dataType));
    }

    private cusparseSpMatDescr pointedTo(Pointer offsets, Pointer columns) {
        cusparseCsrSetPointers(sparse, offsets, columns, plenty);
        return sparse;
    }

    private void toDense() {
        cusparseSparseToDense(handle, sparse.asConst(), dense, DEFAULT, null);
    }

    private int multiply(cusparseSpMatDescr a) {
        return multiply(a, vector);
    }

    private int multiply(cusparseSpMatDescr a, cusparseDnVecDescr y) {
        return cusparseSpMV(handle, PLAIN, ONE, a.asConst(), vector.asConst(), ONE, y, P.dataType, DEFAULT, null);
    }
}
