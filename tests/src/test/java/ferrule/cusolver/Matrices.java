package ferrule.cusolver;

import ferrule.math.Complex;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import java.util.Random;
import java.util.stream.IntStream;

/** Problems whose answers are known from the way they are built, and the arithmetic to check factors. */
final class Matrices {
    private Matrices() {
    }

    static Matrix random(Precision precision, int rows, int columns, int seed) {
        return Matrix.stored(precision.random(new Random(seed), rows * columns), 0, rows);
    }

    /** Well conditioned, with its large elements off the diagonal, so that LU must exchange rows. */
    static Matrix general(Precision precision, int rows, int columns) {
        return random(precision, rows, columns, 1)
                .plus((i, j) -> i == (j + 1) % columns ? new Complex(columns, 0) : Complex.ZERO);
    }

    static Matrix unitary(Precision precision, int order, int seed) {
        Matrix vectors = random(precision, order, 2, seed);
        Matrix product = Matrix.identity();
        for (int k = 0; k < 2; k++) {
            Matrix vector = column(vectors, k);
            Complex norm = vector.op('C').times(vector, order).at(0, 0);
            product = product(order, product, reflector(vector, new Complex(2, 0).over(norm)));
        }
        return product;
    }

    /** Its eigenvalues are {@link #ascending}, so it is positive definite. */
    static Matrix hermitian(Precision precision, int order, int seed) {
        Matrix basis = unitary(precision, order, seed);
        Matrix product = product(order, basis, diagonal(ascending(order)), basis.op('C'));
        return (i, j) -> i == j ? product.at(i, j).real() : product.at(i, j);
    }

    /** Its singular values are {@link #descending}. It has no more columns than rows. */
    static Matrix tall(Precision precision, int rows, int columns, int seed) {
        Matrix scaled = unitary(precision, rows, seed).times(diagonal(descending(columns)), columns);
        return evaluated(scaled.times(unitary(precision, columns, seed + 1).op('C'), columns), rows, columns);
    }

    static Complex[] ascending(int count) {
        return IntStream.range(0, count).mapToObj(i -> new Complex(2 + i, 0)).toArray(Complex[]::new);
    }

    static Complex[] descending(int count) {
        return IntStream.range(0, count).mapToObj(i -> new Complex(1 + count - i, 0)).toArray(Complex[]::new);
    }

    static Matrix diagonal(Complex[] values) {
        return (i, j) -> i == j ? values[i] : Complex.ZERO;
    }

    static Matrix lower(Matrix matrix) {
        return (i, j) -> i >= j ? matrix.at(i, j) : Complex.ZERO;
    }

    static Matrix unitLower(Matrix matrix) {
        return (i, j) -> i > j ? matrix.at(i, j) : Matrix.identity().at(i, j);
    }

    static Matrix upper(Matrix matrix) {
        return (i, j) -> i <= j ? matrix.at(i, j) : Complex.ZERO;
    }

    /** From that column on. */
    static Matrix column(Matrix matrix, int first) {
        return (i, j) -> matrix.at(i, first + j);
    }

    /** Exchanges each row in turn with the one that its pivot names, counted from 1. */
    static Matrix interchanged(Matrix matrix, int[] pivots) {
        Matrix result = matrix;
        for (int k = 0; k < pivots.length; k++) {
            Matrix before = result;
            int row = k;
            int other = pivots[k] - 1;
            result = (i, j) -> before.at(i == row ? other : i == other ? row : i, j);
        }
        return result;
    }

    /** The Q of a QR factorisation, from the vectors below the diagonal and their factors. */
    static Matrix reflections(Matrix packed, Complex[] factors, int order) {
        Matrix product = Matrix.identity();
        for (int k = 0; k < factors.length; k++) {
            product = product(order, product, reflector(column(unitLower(packed), k), factors[k]));
        }
        return product;
    }

    /** Of square matrices. */
    static Matrix product(int order, Matrix first, Matrix... others) {
        Matrix product = first;
        for (Matrix other : others) {
            product = evaluated(product.times(other, order), order, order);
        }
        return product;
    }

    static void assertSame(Precision precision, Matrix expected, Matrix actual, int rows, int columns, String what) {
        precision.assertClose(expected.elements(rows, columns), actual.elements(rows, columns), what);
    }

    static void assertOrthonormal(Precision precision, Matrix vectors, int rows, int columns, String what) {
        assertSame(precision, Matrix.identity(), vectors.op('C').times(vectors, rows), columns, columns, what);
    }

    private static Matrix reflector(Matrix vector, Complex factor) {
        return Matrix.identity().plus(vector.times(vector.op('C'), 1).scaled(Complex.ZERO.minus(factor)));
    }

    private static Matrix evaluated(Matrix matrix, int rows, int columns) {
        return Matrix.stored(matrix.elements(rows, columns), 0, rows);
    }
}
