package ferrule.internal.math;

import static ferrule.internal.core.Check.plus;
import static ferrule.internal.core.Check.times;
import static jcuda.jcublas.cublasDiagType.CUBLAS_DIAG_UNIT;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_UPPER;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_C;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;
import static jcuda.jcublas.cublasSideMode.CUBLAS_SIDE_LEFT;

/**
 * How many elements lie between the start of a BLAS operand and the last one that is touched, inclusive.
 *
 * <p>Sizes that the library will refuse with a status give 0. An option is a constant of cuBLAS, or the letter of the
 * legacy API.
 */
public final class Extents {
    private Extents() {
    }

    /** A negative stride walks the same elements from the other end. */
    public static long vector(long n, long stride) {
        return n <= 0 ? 0 : plus(times(n - 1, Math.abs(stride)), 1);
    }

    /** For the routines that do nothing unless the stride is positive. */
    public static long forward(long n, long stride) {
        return stride <= 0 ? 0 : vector(n, stride);
    }

    /** Stored by columns; the last one needs no padding. */
    public static long matrix(long rows, long columns, long leading) {
        return rows <= 0 || columns <= 0 || leading < rows ? 0 : plus(times(columns - 1, leading), rows);
    }

    /** A matrix that has these rows and columns after the operation. */
    public static long operand(int operation, long rows, long columns, long leading) {
        return isTransposed(operation) ? matrix(columns, rows, leading) : matrix(rows, columns, leading);
    }

    public static long square(long order, long leading) {
        return matrix(order, order, leading);
    }

    /** A unit diagonal is not read. */
    public static long triangle(int fill, int diagonal, long order, long leading) {
        if (!isUnit(diagonal)) {
            return square(order, leading);
        }
        return order <= 1 ? 0 : isUpper(fill) ? Math.max(0, square(order, leading) - 1)
                : matrix(order, order - 1, leading);
    }

    /** Element (i, j) is in row {@code above + i - j} of column j. */
    public static long band(long rows, long columns, long below, long above, long leading) {
        if (rows <= 0 || columns <= 0 || below < 0 || above < 0 || leading <= plus(below, above)) {
            return 0;
        }
        long lastColumn = Math.min(columns, plus(rows, above)) - 1;
        return plus(times(lastColumn, leading), above + Math.min(rows - 1 - lastColumn, below) + 1);
    }

    public static long symmetricBand(int fill, long order, long width, long leading) {
        return isUpper(fill) ? band(order, order, 0, width, leading) : band(order, order, width, 0, leading);
    }

    public static long triangularBand(int fill, int diagonal, long order, long width, long leading) {
        long whole = symmetricBand(fill, order, width, leading);
        if (!isUnit(diagonal) || whole == 0) {
            return whole;
        }
        return order == 1 || width == 0 ? 0 : isUpper(fill) ? whole - 1 : whole - leading + 1;
    }

    /** One triangle, column after column without gaps. */
    public static long packed(long order) {
        return order <= 0 ? 0 : order % 2 == 0 ? times(order / 2, order + 1) : times(order, order / 2 + 1);
    }

    /** Either triangle ends with an element of the diagonal. */
    public static long packedTriangle(int diagonal, long order) {
        return Math.max(0, packed(order) - (isUnit(diagonal) ? 1 : 0));
    }

    /** With a negative stride the other members lie before the pointer, and only the first is counted. */
    public static long batch(long member, long stride, long count) {
        return member <= 0 || count <= 0 ? 0 : plus(times(count - 1, Math.max(stride, 0)), member);
    }

    public static long rowsAfter(int operation, long rows, long columns) {
        return isTransposed(operation) ? columns : rows;
    }

    public static long columnsAfter(int operation, long rows, long columns) {
        return isTransposed(operation) ? rows : columns;
    }

    /** The order of a square factor on that side of a matrix. */
    public static long orderOn(int side, long rows, long columns) {
        return side == CUBLAS_SIDE_LEFT || isLetter(side, 'l') ? rows : columns;
    }

    private static boolean isTransposed(int operation) {
        return operation == CUBLAS_OP_T || operation == CUBLAS_OP_C || isLetter(operation, 't')
                || isLetter(operation, 'c');
    }

    private static boolean isUpper(int fill) {
        return fill == CUBLAS_FILL_MODE_UPPER || isLetter(fill, 'u');
    }

    private static boolean isUnit(int diagonal) {
        return diagonal == CUBLAS_DIAG_UNIT || isLetter(diagonal, 'u');
    }

    private static boolean isLetter(int option, char lowerCase) {
        return option == lowerCase || option == lowerCase - 'a' + 'A';
    }
}
