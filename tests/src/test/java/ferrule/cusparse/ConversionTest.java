package ferrule.cusparse;

import static ferrule.testing.DeviceData.ints;
import static ferrule.testing.DeviceData.zeros;
import static ferrule.testing.Outputs.intOf;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseAction.*;
import static jcuda.jcusparse.cusparseCsr2CscAlg.*;
import static jcuda.jcusparse.cusparseDirection.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.MathFixtures;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparseSpMatDescr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@NeedsGpu(MathFixtures.WHY)
class ConversionTest extends OnCusparse {
    /** Multiples of no block size. */
    private static final int M = 13;
    private static final int N = 17;
    private static final int INT = Descriptors.INT;
    private static final int BASE = Descriptors.BASE;

    @ParameterizedTest
    @EnumSource(Precision.class)
    void sparseToDense(Precision p) {
        SparseMatrix a = matrix(p, M, N);
        for (Descriptors.Format format : Descriptors.Format.values()) {
            CUdeviceptr b = p.upload(p.random(random, M * N));
            Object[] operands = group(Descriptors.sparse(p, a, format).asConst(), Descriptors.dense(p, M, N, b),
                    DEFAULT);
            call("SparseToDense", operands, workspace("SparseToDense_bufferSize", operands));
            assertHolds(p, a.dense(), b, format.name());
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void denseToSparse(Precision p) {
        SparseMatrix a = matrix(p, M, N);
        Compressed csr = new Compressed(p, a).erased();
        fromDense(csr, a, Descriptors.emptyCsr(p, M, N, csr.offsets),
                it -> cusparseCsrSetPointers(it, csr.offsets, csr.indices, csr.values));
        csr.assertWritten("CSR");

        Compressed csc = new Compressed(p, a.transposed()).erased();
        fromDense(csc, a, Descriptors.sparse(it -> cusparseCreateCsc(it, M, N, 0, csc.offsets, null, null, INT, INT,
                BASE, p.dataType)), it -> cusparseCscSetPointers(it, csc.offsets, csc.indices, csc.values));
        csc.assertWritten("CSC");

        Compressed coo = new Compressed(p, a).erased();
        CUdeviceptr rows = zeros((long) coo.blocks * Sizeof.INT);
        fromDense(coo, a, Descriptors.sparse(it -> cusparseCreateCoo(it, M, N, 0, null, null, null, INT, BASE,
                p.dataType)), it -> cusparseCooSetPointers(it, rows, coo.indices, coo.values));
        assertArrayEquals(coo.rowIndices(), ints(rows, coo.blocks));
        cusparseXcoo2csr(handle, rows, coo.blocks, M, coo.offsets, BASE);
        coo.assertWritten("COO");
    }

    private void fromDense(Compressed result, SparseMatrix a, cusparseSpMatDescr matB,
            Consumer<cusparseSpMatDescr> giveArrays) {
        Precision p = result.precision;
        Object[] operands = group(Descriptors.dense(p, M, N, p.upload(a.dense())).asConst(), matB, DEFAULT);
        Pointer buffer = workspace("DenseToSparse_bufferSize", operands);
        call("DenseToSparse_analysis", operands, buffer);
        assertEquals(result.blocks, Descriptors.nonZeros(matB));
        giveArrays.accept(matB);
        call("DenseToSparse_convert", operands, buffer);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void countingNonZeros(Precision p) {
        SparseMatrix a = matrix(p, M, N);
        for (int direction : DIRECTIONS) {
            Compressed lines = new Compressed(p, direction == CUSPARSE_DIRECTION_ROW ? a : a.transposed());
            CUdeviceptr counts = zeros((long) lines.blockRows * Sizeof.INT);
            assertEquals(lines.blocks, intOf(total -> call(p + "nnz", direction, M, N, Descriptors.general(),
                    p.upload(a.dense()), M, counts, Pointer.to(total))));
            assertArrayEquals(IntStream.range(0, lines.blockRows)
                    .map(i -> lines.expectedOffsets[i + 1] - lines.expectedOffsets[i]).toArray(),
                    ints(counts, lines.blockRows));
        }
    }

    @Test
    void offsetsToRowIndices() {
        Compressed a = new Compressed(Precision.S, matrix(Precision.S, M, N));
        CUdeviceptr rows = zeros((long) a.blocks * Sizeof.INT);
        cusparseXcsr2coo(handle, a.offsets, a.blocks, M, rows, BASE);
        assertArrayEquals(a.rowIndices(), ints(rows, a.blocks));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void transposition(Precision p) {
        SparseMatrix matrix = matrix(p, M, N);
        Compressed c = new Compressed(p, matrix.transposed()).erased();
        Object[] operands = group(M, N, c.blocks, arrays(new Compressed(p, matrix)), arrays(c), p.dataType,
                CUSPARSE_ACTION_NUMERIC, BASE, CUSPARSE_CSR2CSC_ALG1);
        call("Csr2cscEx2", operands, workspace("Csr2cscEx2_bufferSize", operands));
        c.assertWritten("CSC");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void squareBlocks(Precision p) {
        SparseMatrix matrix = matrix(p, M, N);
        Compressed a = new Compressed(p, matrix);
        cusparseMatDescr general = Descriptors.general();
        for (int direction : DIRECTIONS) {
            Compressed b = new Compressed(p, matrix, 2, 2, direction).erased();
            assertEquals(b.blocks, intOf(count -> cusparseXcsr2bsrNnz(handle, direction, M, N, general, a.offsets,
                    a.indices, 2, general, b.offsets, Pointer.to(count))));
            call(p + "csr2bsr", direction, M, N, general, arrays(a), 2, general, arrays(b));
            b.assertWritten("csr2bsr");
            Compressed c = new Compressed(p, matrix.inWholeBlocks(2, 2)).erased();
            call(p + "bsr2csr", direction, b.blockRows, b.blockColumns, general, arrays(b), 2, general, arrays(c));
            c.assertWritten("bsr2csr");
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void oblongBlocks(Precision p) {
        SparseMatrix matrix = matrix(p, M, N);
        Compressed a = new Compressed(p, matrix);
        cusparseMatDescr general = Descriptors.general();
        for (int direction : DIRECTIONS) {
            Compressed b = new Compressed(p, matrix, 2, 3, direction).erased();
            Object[] source = group(direction, M, N, general);
            Pointer buffer = workspace(p + "csr2gebsr_bufferSize", source, arrays(a), 2, 3);
            assertEquals(b.blocks, intOf(count -> call("Xcsr2gebsrNnz", source, a.offsets, a.indices, general,
                    b.offsets, 2, 3, Pointer.to(count), buffer)));
            call(p + "csr2gebsr", source, arrays(a), general, arrays(b), 2, 3, buffer);
            b.assertWritten("csr2gebsr");
            Compressed c = new Compressed(p, matrix.inWholeBlocks(2, 3)).erased();
            call(p + "gebsr2csr", direction, b.blockRows, b.blockColumns, general, arrays(b), 2, 3, general, arrays(c));
            c.assertWritten("gebsr2csr");
        }
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void blocksOfAnotherShape(Precision p) {
        SparseMatrix matrix = matrix(p, M, N).inWholeBlocks(2, 3);
        Compressed a = new Compressed(p, matrix, 2, 3, CUSPARSE_DIRECTION_ROW);
        Compressed c = new Compressed(p, matrix, 4, 2, CUSPARSE_DIRECTION_ROW).erased();
        cusparseMatDescr general = Descriptors.general();
        Object[] source = group(CUSPARSE_DIRECTION_ROW, a.blockRows, a.blockColumns, a.blocks, general);
        Pointer buffer = workspace(p + "gebsr2gebsr_bufferSize", source, arrays(a), 2, 3, 4, 2);
        assertEquals(c.blocks, intOf(count -> call("Xgebsr2gebsrNnz", source, a.offsets, a.indices, 2, 3, general,
                c.offsets, 4, 2, Pointer.to(count), buffer)));
        call(p + "gebsr2gebsr", source, arrays(a), 2, 3, general, arrays(c), 4, 2, buffer);
        c.assertWritten("C");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void transpositionOfBlocks(Precision p) {
        SparseMatrix matrix = matrix(p, M, N);
        Compressed a = new Compressed(p, matrix, 2, 3, CUSPARSE_DIRECTION_ROW);
        // The blocks move, but each keeps its layout.
        Compressed c = new Compressed(p, matrix.transposed(), 3, 2, CUSPARSE_DIRECTION_COLUMN).erased();
        Object[] source = group(a.blockRows, a.blockColumns, a.blocks, arrays(a), 2, 3);
        call(p + "gebsr2gebsc", source, c.values, c.indices, c.offsets, CUSPARSE_ACTION_NUMERIC, BASE,
                workspace(p + "gebsr2gebsc_bufferSize", source));
        c.assertWritten("C");
    }
}
