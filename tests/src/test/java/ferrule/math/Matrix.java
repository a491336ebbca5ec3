package ferrule.math;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A matrix by its elements; a vector is a column. */
public interface Matrix {
    Complex at(int row, int column);

    static Matrix stored(Complex[] memory, int offset, int leading) {
        return (i, j) -> memory[offset + i + j * leading];
    }

    static Matrix identity() {
        return (i, j) -> i == j ? Complex.ONE : Complex.ZERO;
    }

    /** {@code operation} is N, T or C. */
    default Matrix op(char operation) {
        return operation == 'N' ? this : (i, j) -> operation == 'T' ? at(j, i) : at(j, i).conjugate();
    }

    default Matrix times(Matrix right, int inner) {
        return (i, j) -> Complex.sum(inner, l -> at(i, l).times(right.at(l, j)));
    }

    default Matrix scaled(Complex factor) {
        return (i, j) -> factor.times(at(i, j));
    }

    default Matrix plus(Matrix other) {
        return (i, j) -> at(i, j).plus(other.at(i, j));
    }

    /** Column by column, without gaps. */
    default Complex[] elements(int rows, int columns) {
        return IntStream.range(0, rows * columns).mapToObj(i -> at(i % rows, i / rows)).toArray(Complex[]::new);
    }

    /** By Gauss-Jordan elimination without pivoting, so for matrices with a strong diagonal. */
    default Matrix inverse(int order) {
        Complex[][] rows = new Complex[order][2 * order];
        for (int i = 0; i < order; i++) {
            for (int j = 0; j < order; j++) {
                rows[i][j] = at(i, j);
                rows[i][order + j] = identity().at(i, j);
            }
        }
        for (int p = 0; p < order; p++) {
            Complex pivot = rows[p][p];
            Complex[] unit = Arrays.stream(rows[p]).map(value -> value.over(pivot)).toArray(Complex[]::new);
            for (Complex[] row : rows) {
                Complex factor = row[p];
                Arrays.setAll(row, j -> row[j].minus(factor.times(unit[j])));
            }
            rows[p] = unit;
        }
        return (i, j) -> rows[i][order + j];
    }
}
