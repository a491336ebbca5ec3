package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.DeviceData.ints;
import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.DeviceData.zeros;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcusparse.JCusparse.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.csru2csrInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsGpu(MathFixtures.WHY)
class SortingTest extends OnCusparse {
    private static final int M = 9;
    private static final int N = 14;

    @ParameterizedTest
    @ValueSource(strings = {"Row", "Column"})
    void coordinates(String key) {
        int count = 30;
        int[] cells = random.ints(0, M * N).distinct().limit(count).toArray();
        CUdeviceptr rows = upload(Arrays.stream(cells).map(cell -> cell / N).toArray());
        CUdeviceptr columns = upload(Arrays.stream(cells).map(cell -> cell % N).toArray());
        CUdeviceptr permutation = identity(count);
        Object[] operands = group(M, N, count, rows, columns);
        call("XcoosortBy" + key, operands, permutation, workspace("Xcoosort_bufferSizeExt", operands));
        int[] keys = ints(key.equals("Row") ? rows : columns, count);
        assertArrayEquals(Arrays.stream(keys).sorted().toArray(), keys);
        int[] moved = Arrays.stream(ints(permutation, count)).map(from -> cells[from]).toArray();
        assertArrayEquals(Arrays.stream(moved).map(cell -> cell / N).toArray(), ints(rows, count));
        assertArrayEquals(Arrays.stream(moved).map(cell -> cell % N).toArray(), ints(columns, count));
    }

    @ParameterizedTest
    @ValueSource(strings = {"csr", "csc"})
    void compressedIndices(String format) {
        SparseMatrix matrix = matrix(Precision.S, M, N);
        Compressed a = new Compressed(Precision.S, format.equals("csr") ? matrix : matrix.transposed());
        int[] reversal = reversalOfRows(a);
        CUdeviceptr indices = upload(Arrays.stream(reversal).map(from -> a.expectedIndices[from]).toArray());
        CUdeviceptr permutation = identity(a.blocks);
        call("X" + format + "sort", M, N, a.blocks, Descriptors.general(), a.offsets, indices, permutation,
                workspace("X" + format + "sort_bufferSizeExt", M, N, a.blocks, a.offsets, indices));
        assertArrayEquals(a.expectedIndices, ints(indices, a.blocks));
        assertArrayEquals(reversal, ints(permutation, a.blocks));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void valuesAreSortedAndPutBack(Precision p) {
        SparseMatrix matrix = matrix(p, M, N);
        Compressed a = new Compressed(p, matrix);
        int[] reversal = reversalOfRows(a);
        int[] unsortedIndices = Arrays.stream(reversal).map(from -> a.expectedIndices[from]).toArray();
        Complex[] unsorted = Arrays.stream(reversal).mapToObj(from -> a.valuesOf(matrix)[from]).toArray(Complex[]::new);
        cuMemcpyHtoD(a.indices, Pointer.to(unsortedIndices), (long) a.blocks * Sizeof.INT);
        cuMemcpyHtoD(a.values, Precision.pointerTo(p.array(unsorted)), (long) a.blocks * p.bytes());
        csru2csrInfo info = owned(new csru2csrInfo(), JCusparse::cusparseCreateCsru2csrInfo,
                JCusparse::cusparseDestroyCsru2csrInfo);
        Object[] operands = group(M, N, a.blocks, Descriptors.general(), arrays(a), info,
                workspace(p + "csru2csr_bufferSizeExt", M, N, a.blocks, arrays(a), info));
        call(p + "csru2csr", operands);
        a.assertWritten("sorted");
        call(p + "csr2csru", operands);
        assertHolds(p, unsorted, a.values, "put back");
        assertArrayEquals(unsortedIndices, ints(a.indices, a.blocks));
    }

    private CUdeviceptr identity(int count) {
        CUdeviceptr permutation = zeros((long) count * Sizeof.INT);
        cusparseCreateIdentityPermutation(handle, count, permutation);
        assertArrayEquals(IntStream.range(0, count).toArray(), ints(permutation, count));
        return permutation;
    }

    private static int[] reversalOfRows(Compressed a) {
        int[] rows = a.rowIndices();
        return IntStream.range(0, a.blocks)
                .map(k -> a.expectedOffsets[rows[k]] + a.expectedOffsets[rows[k] + 1] - 1 - k).toArray();
    }
}
