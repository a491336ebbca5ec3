package ferrule.internal.algebra;

/** The sizes of a dense matrix, and the order of its elements in memory. */
public final class Layout {
    /** So that a matrix's bytes can be counted in a {@code long}. */
    static final long MOST_ELEMENTS = Long.MAX_VALUE / 16;

    public final long rows;
    public final long columns;

    private final boolean isTransposed;

    private Layout(long rows, long columns, boolean isTransposed) {
        this.rows = rows;
        this.columns = columns;
        this.isTransposed = isTransposed;
    }

    public static Layout byRows(long rows, long columns) {
        if (rows < 0 || columns < 0 || rows != 0 && columns > MOST_ELEMENTS / rows) {
            throw new IllegalArgumentException("A matrix cannot have " + rows + " rows and " + columns + " columns");
        }
        return new Layout(rows, columns, false);
    }

    public Layout transposed() {
        return new Layout(columns, rows, !isTransposed);
    }

    public long elements() {
        return rows * columns;
    }

    /** Whether one column follows another, as NVIDIA's libraries expect. A single row or column is in both orders. */
    boolean isByColumns() {
        return isTransposed || rows == 1 || columns == 1;
    }

    /** The rows of what a library finds in the memory: this matrix, or else its transpose. */
    long leadingDimension() {
        return isByColumns() ? rows : columns;
    }

    @Override
    public String toString() {
        return rows + " x " + columns;
    }
}
