package ferrule.internal.cusolverdn;

import static jcuda.jcublas.cublasSideMode.CUBLAS_SIDE_LEFT;
import static jcuda.jcusolver.cusolverEigMode.CUSOLVER_EIG_MODE_VECTOR;

import ferrule.internal.math.Extents;

/** As {@link Extents}, for the operands of factorisations. */
final class LapackExtents {
    private LapackExtents() {
    }

    static long pivots(long rows, long columns) {
        return Math.max(0, Math.min(rows, columns));
    }

    static long superdiagonal(long rows, long columns) {
        return Math.max(0, pivots(rows, columns) - 1);
    }

    /** The pivots of the rows from {@code first} to {@code last}, counted from 1, start at index {@code first}. */
    static long interchanges(int first, int last, int stride) {
        return first < 1 ? 0 : first - 1 + Extents.vector(last - first + 1L, stride);
    }

    /** Of one side of a bidiagonal form, whose original matrix was {@code other} long in the other direction. */
    static long reflectors(int side, long rows, long columns, long other) {
        if (side == CUBLAS_SIDE_LEFT) {
            return rows >= other ? other : rows - 1;
        }
        return other < columns ? other : columns - 1;
    }

    /** For a routine that takes a {@code cusolverEigMode}. */
    static long vectors(int mode, long rows, long columns, long leading) {
        return mode == CUSOLVER_EIG_MODE_VECTOR ? Extents.matrix(rows, columns, leading) : 0;
    }

    static long leftVectors(char job, long rows, long columns, long leading) {
        return Extents.matrix(rows, count(job, rows, columns), leading);
    }

    /** They are stored as rows. */
    static long rightVectors(char job, long rows, long columns, long leading) {
        return Extents.matrix(count(job, columns, rows), columns, leading);
    }

    /** All the vectors of that length, some, or none outside the matrix itself. */
    private static long count(char job, long length, long other) {
        return job == 'A' ? length : job == 'S' ? Math.min(length, other) : 0;
    }
}
