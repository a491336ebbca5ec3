package ferrule.cusparse;

import static ferrule.math.MathFixtures.owned;
import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.Outputs.longOf;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseIndexBase.*;
import static jcuda.jcusparse.cusparseIndexType.*;
import static jcuda.jcusparse.cusparseOrder.*;

import ferrule.math.Precision;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseDnMatDescr;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseMatDescr;
import jcuda.jcusparse.cusparseSpMatDescr;
import jcuda.jcusparse.cusparseSpVecDescr;

/** Makes cuSPARSE's objects, which are destroyed after the test. */
final class Descriptors {
    static final int INT = CUSPARSE_INDEX_32I;
    static final int BASE = CUSPARSE_INDEX_BASE_ZERO;

    enum Format { CSR, CSC, COO }

    private Descriptors() {
    }

    static cusparseMatDescr general() {
        return owned(new cusparseMatDescr(), JCusparse::cusparseCreateMatDescr, JCusparse::cusparseDestroyMatDescr);
    }

    static cusparseDnVecDescr vector(Precision p, int size, Pointer values) {
        return owned(new cusparseDnVecDescr(), it -> cusparseCreateDnVec(it, size, values, p.dataType),
                it -> cusparseDestroyDnVec(it.asConst()));
    }

    static cusparseSpVecDescr sparseVector(Precision p, int size, int nonZeros, Pointer indices, Pointer values) {
        return owned(new cusparseSpVecDescr(),
                it -> cusparseCreateSpVec(it, size, nonZeros, indices, values, INT, BASE, p.dataType),
                it -> cusparseDestroySpVec(it.asConst()));
    }

    static cusparseDnMatDescr dense(Precision p, int rows, int columns, Pointer values) {
        return dense(p, rows, columns, values, CUSPARSE_ORDER_COL);
    }

    static cusparseDnMatDescr dense(Precision p, int rows, int columns, Pointer values, int order) {
        int leading = order == CUSPARSE_ORDER_COL ? rows : columns;
        return owned(new cusparseDnMatDescr(),
                it -> cusparseCreateDnMat(it, rows, columns, leading, values, p.dataType, order),
                it -> cusparseDestroyDnMat(it.asConst()));
    }

    static cusparseSpMatDescr sparse(Consumer<cusparseSpMatDescr> create) {
        return owned(new cusparseSpMatDescr(), create, it -> cusparseDestroySpMat(it.asConst()));
    }

    static cusparseSpMatDescr csr(Compressed a) {
        return sparse(it -> cusparseCreateCsr(it, a.blockRows, a.blockColumns, a.blocks, a.offsets, a.indices, a.values,
                INT, INT, BASE, a.precision.dataType));
    }

    /** For a result whose non-zeros are not counted yet. */
    static cusparseSpMatDescr emptyCsr(Precision p, int rows, int columns, Pointer offsets) {
        return sparse(it -> cusparseCreateCsr(it, rows, columns, 0, offsets, null, null, INT, INT, BASE, p.dataType));
    }

    static cusparseSpMatDescr sparse(Precision p, SparseMatrix matrix, Format format) {
        Compressed a = new Compressed(p, format == Format.CSC ? matrix.transposed() : matrix);
        if (format == Format.CSC) {
            return sparse(it -> cusparseCreateCsc(it, matrix.rows, matrix.columns, a.blocks, a.offsets, a.indices,
                    a.values, INT, INT, BASE, p.dataType));
        }
        return format == Format.CSR ? csr(a) : sparse(it -> cusparseCreateCoo(it, matrix.rows, matrix.columns, a.blocks,
                upload(a.rowIndices()), a.indices, a.values, INT, BASE, p.dataType));
    }

    static long nonZeros(cusparseSpMatDescr matrix) {
        return longOf(count -> cusparseSpMatGetSize(matrix.asConst(), new long[1], new long[1], count));
    }
}
