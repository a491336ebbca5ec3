package ferrule;

import ferrule.internal.algebra.Layout;
import java.util.Objects;

/**
 * A view of an array as a matrix, row after row, for {@link Scope#multiply(Matrix, Matrix)} and
 * {@link Scope#solve(Matrix, Matrix)}. It copies nothing, belongs to no scope, and lasts as long as its array.
 *
 * @param <T> the array's type
 */
public final class Matrix<T extends DeviceArray<?>> {
    final Layout layout;

    private final T array;

    private Matrix(T array, Layout layout) {
        this.array = array;
        this.layout = layout;
    }

    /**
     * Returns the view whose element in row {@code i} and column {@code j} has the index {@code i * columns + j}.
     *
     * @throws IllegalArgumentException unless the array has exactly that many elements
     */
    public static <T extends DeviceArray<?>> Matrix<T> of(T array, long rows, long columns) {
        Objects.requireNonNull(array, "array");
        Layout layout = Layout.byRows(rows, columns);
        if (layout.elements() != array.length()) {
            throw new IllegalArgumentException("A " + layout + " matrix has " + layout.elements()
                    + " elements, but the array is " + array);
        }
        return new Matrix<>(array, layout);
    }

    /** Returns a view of the same array in which rows and columns have changed places. */
    public Matrix<T> transposed() {
        return new Matrix<>(array, layout.transposed());
    }

    /** Returns the number of rows. */
    public long rows() {
        return layout.rows;
    }

    /** Returns the number of columns. */
    public long columns() {
        return layout.columns;
    }

    /** Returns the array that this views. That of a transposed view holds its columns one after another. */
    public T array() {
        return array;
    }

    /** Returns text such as {@code Matrix[2 x 3 of FloatArray[6 x float]]}. */
    @Override
    public String toString() {
        return "Matrix[" + layout + " of " + array + "]";
    }
}
