package ferrule.cusolver;

import ferrule.math.Complex;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The elements of a matrix that are not zero, row by row, with indices from 0. */
final class Csr {
    final int[] starts;
    final int[] columns;
    final Complex[] values;

    Csr(Matrix matrix, int rows, int width) {
        int[] cells = IntStream.range(0, rows * width).filter(i -> matrix.at(i / width, i % width).abs() > 0).toArray();
        starts = IntStream.rangeClosed(0, rows)
                .map(row -> (int) Arrays.stream(cells).filter(i -> i / width < row).count()).toArray();
        columns = Arrays.stream(cells).map(i -> i % width).toArray();
        values = Arrays.stream(cells).mapToObj(i -> matrix.at(i / width, i % width)).toArray(Complex[]::new);
    }

    static Matrix matrix(int[] starts, int[] columns, Complex[] values) {
        return (i, j) -> IntStream.range(starts[i], starts[i + 1]).filter(at -> columns[at] == j)
                .mapToObj(at -> values[at]).reduce(Complex.ZERO, Complex::plus);
    }

    /** Hermitian, positive definite and tridiagonal. Its eigenvalues are {@link #eigenvalue}. */
    static Matrix chain(Precision precision) {
        Complex link = precision.isComplex() ? new Complex(0.6, 0.8) : Complex.ONE;
        return (i, j) -> i == j ? new Complex(4, 0) : j == i + 1 ? link : i == j + 1 ? link.conjugate() : Complex.ZERO;
    }

    /** The largest is the first. */
    static double eigenvalue(int index, int order) {
        return 4 + 2 * Math.cos((index + 1) * Math.PI / (order + 1));
    }

    /** For {@link Routine#with}. The suffix tells one of several matrices; {@code place} may move each array. */
    Object[] arguments(Precision precision, String suffix, UnaryOperator<Operand> place) {
        return new Object[] {"nnz" + suffix, values.length, "csrrowptr" + suffix, place.apply(Operand.hostInts(starts)),
            "csrcolind" + suffix, place.apply(Operand.hostInts(columns)),
            "csrval" + suffix, place.apply(Operand.hostVector(precision, values))};
    }
}
