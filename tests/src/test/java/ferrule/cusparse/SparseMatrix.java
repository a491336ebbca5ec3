package ferrule.cusparse;

import ferrule.math.Complex;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** A matrix in plain Java, with the positions that it stores. A stored element may be zero. */
final class SparseMatrix implements Matrix {
    final int rows;
    final int columns;

    private final Complex[][] stored;

    SparseMatrix(int rows, int columns, BiPredicate<Integer, Integer> pattern, Matrix values) {
        this.rows = rows;
        this.columns = columns;
        stored = new Complex[rows][columns];
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < columns; j++) {
                stored[i][j] = pattern.test(i, j) ? values.at(i, j) : null;
            }
        }
    }

    /** It stores the diagonal and a fifth of the rest. Real parts are positive, so that no sum cancels. */
    static SparseMatrix random(Precision precision, Random random, int rows, int columns) {
        return new SparseMatrix(rows, columns, (i, j) -> i.equals(j) || random.nextInt(5) == 0, (i, j) ->
                new Complex((256 + random.nextInt(768)) / 1024.0,
                        precision.isComplex() ? random.nextInt(8) / 64.0 : 0));
    }

    static SparseMatrix nonZerosOf(Matrix matrix, int rows, int columns) {
        return new SparseMatrix(rows, columns, (i, j) -> matrix.at(i, j).abs() != 0, matrix);
    }

    boolean has(int row, int column) {
        return row < rows && column < columns && stored[row][column] != null;
    }

    @Override
    public Complex at(int row, int column) {
        return has(row, column) ? stored[row][column] : Complex.ZERO;
    }

    Complex[] dense() {
        return elements(rows, columns);
    }

    SparseMatrix transposed() {
        return new SparseMatrix(columns, rows, (i, j) -> has(j, i), op('T'));
    }

    SparseMatrix where(BiPredicate<Integer, Integer> kept) {
        return new SparseMatrix(rows, columns, (i, j) -> has(i, j) && kept.test(i, j), this);
    }

    SparseMatrix holding(Matrix values) {
        return new SparseMatrix(rows, columns, this::has, values);
    }

    SparseMatrix with(int row, int column, double value) {
        return holding((i, j) -> i == row && j == column ? new Complex(value, 0) : at(i, j));
    }

    /** With a diagonal so strong that every factorisation and solve is stable. */
    SparseMatrix dominant() {
        return holding((i, j) -> i == j ? new Complex(rows + at(i, j).re, 0) : at(i, j));
    }

    SparseMatrix hermitian() {
        return nonZerosOf(plus(op('C')), rows, columns).dominant();
    }

    /** Stores every element of each block in which it stores any. */
    SparseMatrix inWholeBlocks(int height, int width) {
        return new SparseMatrix(roundUp(rows, height), roundUp(columns, width), (i, j) ->
                IntStream.range(0, height * width).anyMatch(k ->
                        has(i - i % height + k / width, j - j % width + k % width)), this);
    }

    private static int roundUp(int size, int step) {
        return (size + step - 1) / step * step;
    }
}
