package ferrule.internal.cusparse;

import static ferrule.internal.core.Check.plus;
import static ferrule.internal.core.Check.times;

import ferrule.internal.math.Extents;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;
import jcuda.jcusparse.cusparseAction;
import jcuda.jcusparse.cusparseIndexType;
import jcuda.jcusparse.cusparseOrder;

/** How many elements the arrays of a sparse matrix have. Sizes that cuSPARSE will refuse give 0 or less. */
final class SparseExtents {
    private SparseExtents() {
    }

    /** Where each row or column starts, and where the last ends. */
    static long offsets(long lines) {
        return lines <= 0 ? 0 : plus(lines, 1);
    }

    /** Programs give an empty matrix no arrays at all. */
    static long offsets(Pointer memory, long lines, long nonZeros) {
        return nonZeros <= 0 && Pointers.isNull(memory) ? 0 : offsets(lines);
    }

    static long blockOffsets(long lines, long linesPerBlock) {
        return lines <= 0 || linesPerBlock <= 0 ? 0 : offsets((lines - 1) / linesPerBlock + 1);
    }

    static long blocks(long count, long rows, long columns) {
        return times(count, times(rows, columns));
    }

    /** A symbolic transposition touches no values. */
    static long copied(int action, long values) {
        return action == cusparseAction.CUSPARSE_ACTION_NUMERIC ? values : 0;
    }

    static long dense(long rows, long columns, long leading, int order) {
        return order == cusparseOrder.CUSPARSE_ORDER_ROW ? Extents.matrix(columns, rows, leading)
                : Extents.matrix(rows, columns, leading);
    }

    static int indexBytes(int type) {
        return type == cusparseIndexType.CUSPARSE_INDEX_64I ? 8 : type == cusparseIndexType.CUSPARSE_INDEX_32I ? 4 : 2;
    }
}
