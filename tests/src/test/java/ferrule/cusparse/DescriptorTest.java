package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.safety.Refusals.assertRefused;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static jcuda.cudaDataType.*;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseDiagType.*;
import static jcuda.jcusparse.cusparseFillMode.*;
import static jcuda.jcusparse.cusparseIndexBase.*;
import static jcuda.jcusparse.cusparseIndexType.*;
import static jcuda.jcusparse.cusparseMatrixType.*;
import static jcuda.jcusparse.cusparseOrder.*;
import static jcuda.jcusparse.cusparsePointerMode.*;
import static jcuda.jcusparse.cusparseSpMatAttribute.*;
import static jcuda.jcusparse.cusparseStatus.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.memory.Pointers;
import ferrule.math.MathFixtures;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.Supplier;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.jcudnn.libraryPropertyType;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseConstDnMatDescr;
import jcuda.jcusparse.cusparseConstDnVecDescr;
import jcuda.jcusparse.cusparseConstSpMatDescr;
import jcuda.jcusparse.cusparseConstSpVecDescr;
import jcuda.jcusparse.cusparseDnMatDescr;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparseSpMatDescr;
import jcuda.jcusparse.cusparseSpVecDescr;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is put into a handle or a descriptor comes out of its getters. */
@NeedsGpu(MathFixtures.WHY)
class DescriptorTest extends OnCusparse {
    private static final int WIDE = CUSPARSE_INDEX_64I;
    private static final int ONE = CUSPARSE_INDEX_BASE_ONE;
    private static final int TYPE = CUDA_C_32F;

    private Pointer first;
    private Pointer second;
    private Pointer values;
    private Pointer otherValues;

    @BeforeEach
    void allocateArrays() {
        first = zeros(1024);
        second = zeros(1024);
        values = zeros(1024);
        otherValues = zeros(1024).withByteOffset(64);
    }

    @Test
    void theHandle() {
        int major = intOf(value -> cusparseGetProperty(libraryPropertyType.MAJOR_VERSION, value));
        assertEquals(major, intOf(version -> cusparseGetVersion(handle, version)) / 1000);
        assertEquals(major, CudaLibrary.CUSPARSE.version() / 1000);
        cudaStream_t stream = MathFixtures.stream();
        cusparseSetStream(handle, stream);
        assertEquals(stream, filled(new cudaStream_t(), it -> cusparseGetStream(handle, it)));
        cusparseSetStream(handle, null);
        assertEquals(new cudaStream_t(), filled(new cudaStream_t(), it -> cusparseGetStream(handle, it)));
        cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE);
        assertEquals(CUSPARSE_POINTER_MODE_DEVICE, intOf(mode -> cusparseGetPointerMode(handle, mode)));
    }

    @Test
    void aFailureHasItsNameItsFunctionAndCusparsesWords() {
        assertEquals("CUSPARSE_STATUS_INVALID_VALUE", cusparseGetErrorName(CUSPARSE_STATUS_INVALID_VALUE));
        String words = cusparseGetErrorString(CUSPARSE_STATUS_INVALID_VALUE);
        assertFalse(words.isEmpty());
        assertRefused(CudaException.class, () -> cusparseCreateDnVec(new cusparseDnVecDescr(), -1, values, TYPE),
                "CUSPARSE_STATUS_INVALID_VALUE in cusparseCreateDnVec", words);
    }

    @Test
    void thePropertiesOfAMatrixAreValuesAndNoStatuses() {
        cusparseMatDescr descr = Descriptors.general();
        Supplier<int[]> properties = () -> new int[] {cusparseGetMatType(descr), cusparseGetMatFillMode(descr),
            cusparseGetMatDiagType(descr), cusparseGetMatIndexBase(descr)};
        assertArrayEquals(new int[4], properties.get());
        cusparseSetMatType(descr, CUSPARSE_MATRIX_TYPE_TRIANGULAR);
        cusparseSetMatFillMode(descr, CUSPARSE_FILL_MODE_UPPER);
        cusparseSetMatDiagType(descr, CUSPARSE_DIAG_TYPE_UNIT);
        cusparseSetMatIndexBase(descr, ONE);
        assertArrayEquals(new int[] {CUSPARSE_MATRIX_TYPE_TRIANGULAR, CUSPARSE_FILL_MODE_UPPER, CUSPARSE_DIAG_TYPE_UNIT,
            ONE}, properties.get());
    }

    @Test
    void denseVectors() throws Exception {
        cusparseDnVecDescr vector = new cusparseDnVecDescr();
        cusparseConstDnVecDescr constant = new cusparseConstDnVecDescr();
        assertKeeps("DnVec", vector, constant, 7, values, TYPE);
        cusparseDnVecSetValues(vector, otherValues);
        assertYields("DnVecGetValues", vector, otherValues);
        assertYields("ConstDnVecGetValues", constant, values);
        cusparseDestroyDnVec(vector.asConst());
        cusparseDestroyDnVec(constant);
    }

    @Test
    void sparseVectors() throws Exception {
        cusparseSpVecDescr vector = new cusparseSpVecDescr();
        cusparseConstSpVecDescr constant = new cusparseConstSpVecDescr();
        assertKeeps("SpVec", vector, constant, 7, 3, first, values, WIDE, ONE, TYPE);
        cusparseSpVecSetValues(vector, otherValues);
        assertYields("SpVecGetValues", vector, otherValues);
        assertYields("ConstSpVecGetValues", constant, values);
        assertYields("SpVecGetIndexBase", constant, ONE);
        cusparseDestroySpVec(vector.asConst());
        cusparseDestroySpVec(constant);
    }

    @Test
    void denseMatrices() throws Exception {
        cusparseDnMatDescr matrix = new cusparseDnMatDescr();
        cusparseConstDnMatDescr constant = new cusparseConstDnMatDescr();
        assertKeeps("DnMat", matrix, constant, 7, 3, 5, values, TYPE, CUSPARSE_ORDER_ROW);
        cusparseDnMatSetValues(matrix, otherValues);
        cusparseDnMatSetStridedBatch(matrix, 2, 40);
        assertYields("DnMatGetValues", matrix, otherValues);
        assertYields("ConstDnMatGetValues", constant, values);
        assertYields("DnMatGetStridedBatch", matrix.asConst(), 2, 40);
        cusparseDestroyDnMat(matrix.asConst());
        cusparseDestroyDnMat(constant);
    }

    @ParameterizedTest
    @CsvSource({"Csr, 1", "Csc, 2", "Coo, 3"})
    void sparseMatrices(String format, int code) throws Exception {
        cusparseSpMatDescr matrix = new cusparseSpMatDescr();
        cusparseConstSpMatDescr constant = new cusparseConstSpMatDescr();
        Object[] arrays = {7, 3, 5, first, second, values, format.equals("Coo") ? group() : WIDE, WIDE, ONE, TYPE};
        assertKeeps(format, matrix, constant, flat(arrays).toArray());
        cusparseSpMatSetValues(matrix, otherValues);
        assertYields("SpMatGetValues", matrix, otherValues);
        assertYields("ConstSpMatGetValues", constant, values);
        assertYields("SpMatGetFormat", constant, code);
        assertYields("SpMatGetIndexBase", constant, ONE);
        assertYields("SpMatGetSize", constant, 7, 3, 5);
        cusparseDestroySpMat(matrix.asConst());
        cusparseDestroySpMat(constant);
    }

    @Test
    void blockedEllMatrices() throws Exception {
        cusparseConstSpMatDescr constant = owned(new cusparseConstSpMatDescr(),
                it -> cusparseCreateConstBlockedEll(it, 8, 6, 2, 4, first, values, Descriptors.INT, ONE, CUDA_R_16F),
                JCusparse::cusparseDestroySpMat);
        assertYields("ConstBlockedEllGet", constant, 8, 6, 2, 4, first, values, Descriptors.INT, ONE, CUDA_R_16F);
    }

    @Test
    void attributesAndBatches() throws Exception {
        cusparseSpMatDescr matrix = Descriptors.csr(new Compressed(Precision.S, matrix(Precision.S, 4, 4)));
        cusparseSpMatSetAttribute(matrix, CUSPARSE_SPMAT_DIAG_TYPE, Pointer.to(new int[] {CUSPARSE_DIAG_TYPE_UNIT}), 4);
        assertEquals(CUSPARSE_DIAG_TYPE_UNIT,
                intOf(it -> cusparseSpMatGetAttribute(matrix.asConst(), CUSPARSE_SPMAT_DIAG_TYPE, Pointer.to(it), 4)));
        cusparseCsrSetStridedBatch(matrix, 3, 0, 16);
        assertYields("SpMatGetStridedBatch", matrix.asConst(), 3);
    }

    /** Creates both descriptors from the arguments, which their getters yield in the same order. */
    private static void assertKeeps(String kind, Object mutable, Object constant, Object... arguments)
            throws ReflectiveOperationException {
        function("Create" + kind).invoke(null, flat(group(mutable, arguments)).toArray());
        function("CreateConst" + kind).invoke(null, flat(group(constant, arguments)).toArray());
        assertYields(kind + "Get", mutable, arguments);
        assertYields("Const" + kind + "Get", constant, arguments);
    }

    private static void assertYields(String getter, Object descriptor, Object... expected)
            throws ReflectiveOperationException {
        Object[] outputs = Arrays.stream(function(getter).getParameterTypes()).skip(1).map(type ->
                type == Pointer.class ? new Pointer() : type == int[].class ? new int[] {-1} : new long[] {-1})
                .toArray();
        function(getter).invoke(null, flat(group(descriptor, outputs)).toArray());
        assertArrayEquals(Arrays.stream(expected).mapToLong(DescriptorTest::number).toArray(),
                Arrays.stream(outputs).mapToLong(DescriptorTest::number).toArray(), getter);
    }

    private static long number(Object value) {
        if (value instanceof Pointer) {
            return Pointers.device((Pointer) value, "the test", "value");
        }
        return value instanceof Integer ? (Integer) value : Array.getLong(value, 0);
    }
}
