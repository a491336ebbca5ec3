package ferrule.cusparse;

import static ferrule.testing.DeviceData.ints;
import static ferrule.testing.DeviceData.upload;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcusparse.cusparseDirection.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.math.Complex;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import jcuda.driver.CUdeviceptr;

/**
 * A matrix by compressed rows of blocks: in Java, and in device arrays that are no longer than they need to be. With
 * blocks of one element this is CSR, and that of a transposed matrix is CSC.
 */
final class Compressed {
    final Precision precision;
    final int blockRows;
    final int blockColumns;
    final int blocks;
    final int[] expectedOffsets;
    final int[] expectedIndices;
    final CUdeviceptr offsets;
    final CUdeviceptr indices;
    final CUdeviceptr values;

    private final SparseMatrix matrix;
    /** The row and the column of each value. */
    private final List<int[]> positions = new ArrayList<>();

    Compressed(Precision precision, SparseMatrix matrix) {
        this(precision, matrix, 1, 1, CUSPARSE_DIRECTION_ROW);
    }

    Compressed(Precision precision, SparseMatrix source, int height, int width, int direction) {
        this.precision = precision;
        matrix = source.inWholeBlocks(height, width);
        blockRows = matrix.rows / height;
        blockColumns = matrix.columns / width;
        expectedOffsets = new int[blockRows + 1];
        for (int i = 0; i < matrix.rows; i += height) {
            for (int j = 0; j < matrix.columns; j += width) {
                for (int k = 0; k < height * width && matrix.has(i, j); k++) {
                    positions.add(direction == CUSPARSE_DIRECTION_ROW ? new int[] {i + k / width, j + k % width}
                            : new int[] {i + k % height, j + k / height});
                }
            }
            expectedOffsets[i / height + 1] = positions.size() / (height * width);
        }
        blocks = expectedOffsets[blockRows];
        expectedIndices = IntStream.range(0, blocks).map(k -> positions.get(k * height * width)[1] / width).toArray();
        offsets = upload(expectedOffsets);
        indices = upload(expectedIndices);
        values = precision.upload(valuesOf(matrix));
    }

    /** Spoils the device's arrays, for a call that must write them. */
    Compressed erased() {
        cuMemsetD32(offsets, -1, blockRows + 1);
        cuMemsetD32(indices, -1, blocks);
        cuMemsetD8(values, (byte) -1, (long) positions.size() * precision.bytes());
        cuCtxSynchronize();
        return this;
    }

    /** The first array of the COO format. */
    int[] rowIndices() {
        return positions.stream().mapToInt(at -> at[0]).toArray();
    }

    Complex[] valuesOf(Matrix source) {
        return positions.stream().map(at -> source.at(at[0], at[1])).toArray(Complex[]::new);
    }

    /** What the device holds now. */
    SparseMatrix download() {
        Complex[] found = precision.download(values, positions.size());
        Complex[][] cells = new Complex[matrix.rows][matrix.columns];
        for (int k = 0; k < found.length; k++) {
            cells[positions.get(k)[0]][positions.get(k)[1]] = found[k];
        }
        return matrix.holding((i, j) -> cells[i][j]);
    }

    void assertValues(Matrix expected, String what) {
        precision.assertClose(valuesOf(expected), precision.download(values, positions.size()), what + ": values");
    }

    void assertWritten(String what) {
        cuCtxSynchronize();
        assertArrayEquals(expectedOffsets, ints(offsets, blockRows + 1), what + ": offsets");
        assertArrayEquals(expectedIndices, ints(indices, blocks), what + ": indices");
        assertValues(matrix, what);
    }
}
