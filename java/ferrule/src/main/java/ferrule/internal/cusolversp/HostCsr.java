package ferrule.internal.cusolversp;

import ferrule.internal.core.Check;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.cusparse.CusparseNative;
import ferrule.internal.lifetime.Handles;
import java.util.BitSet;
import jcuda.jcusparse.cusparseMatDescr;

/**
 * Checks the indices of a CSR matrix in host memory. The library follows them unchecked with the CPU, so a wrong one
 * would end the process. The arrays have been lowered, and their lengths checked.
 */
final class HostCsr {
    private static final int PIECE = 4096;
    private static final int UNCHECKED = -1;

    private final String function;
    private final int rows;
    private final int columns;
    private final int entries;
    /** The first index, or {@link #UNCHECKED}. */
    private final int base;

    /** Reads an array of C's {@code int}s from front to back. */
    private static final class Ints {
        private final long address;
        private final long length;
        private final int[] piece;
        private long first = -PIECE;

        Ints(long address, long length) {
            this.address = address;
            this.length = length;
            this.piece = new int[(int) Math.min(PIECE, length)];
        }

        int at(long index) {
            if (index < first || index >= first + PIECE) {
                first = index;
                NativeMemory.toArray(piece, 0, address + index * Integer.BYTES,
                        Math.min(PIECE, length - index) * Integer.BYTES);
            }
            return piece[(int) (index - first)];
        }
    }

    private HostCsr(String function, int rows, int columns, int entries, int base) {
        this.function = function;
        this.rows = rows;
        this.columns = columns;
        this.entries = entries;
        this.base = base;
    }

    /** Sizes that are not positive are left to the library, and so is a descriptor that Ferrule did not make. */
    static HostCsr of(String function, cusparseMatDescr descriptor, int rows, int columns, int entries) {
        boolean applies = Handles.known(descriptor) != null && rows > 0 && columns > 0 && entries > 0;
        return new HostCsr(function, rows, columns, entries,
                applies ? CusparseNative.cusparseGetMatIndexBase(Handles.value(descriptor)) : UNCHECKED);
    }

    /** The parameters are {@code csrRowPtr} and {@code csrColInd}, each with the suffix. */
    HostCsr check(long startsAt, long indicesAt, String suffix) {
        if (base != UNCHECKED) {
            Ints starts = new Ints(startsAt, rows + 1L);
            Ints indices = new Ints(indicesAt, entries);
            if (starts.at(0) != base) {
                throw Check.wrong(function, "csrRowPtr" + suffix + "[0]",
                        "is " + starts.at(0) + ", but the index base of descrA is " + base);
            }
            for (int row = 0; row < rows; row++) {
                int start = starts.at(row);
                int end = within(starts, row + 1L, start, (long) entries + base, "csrRowPtr", suffix);
                checkRow(indices, start, end, suffix);
            }
        }
        return this;
    }

    /** For rows that each have an end of their own. */
    void checkRanges(long startsAt, long endsAt, long indicesAt) {
        if (base != UNCHECKED) {
            Ints starts = new Ints(startsAt, rows);
            Ints ends = new Ints(endsAt, rows);
            Ints indices = new Ints(indicesAt, entries);
            for (int row = 0; row < rows; row++) {
                int start = within(starts, row, base, (long) entries + base, "csrRowPtr", "A");
                checkRow(indices, start, within(ends, row, start, (long) entries + base, "csrEndPtr", "A"), "A");
            }
        }
    }

    void checkPermutations(long rowOrderAt, long columnOrderAt) {
        if (base != UNCHECKED) {
            checkPermutation(new Ints(rowOrderAt, rows), "p");
            checkPermutation(new Ints(columnOrderAt, columns), "q");
        }
    }

    private void checkPermutation(Ints order, String name) {
        BitSet seen = new BitSet();
        for (int i = 0; i < order.length; i++) {
            int value = within(order, i, 0, order.length - 1, name, "");
            if (seen.get(value)) {
                throw Check.wrong(function, name + "[" + i + "]", "repeats " + value + ", so it is no permutation");
            }
            seen.set(value);
        }
    }

    private void checkRow(Ints indices, int start, int end, String suffix) {
        for (int at = start - base; at < end - base; at++) {
            within(indices, at, base, columns - 1L + base, "csrColInd", suffix);
        }
    }

    private int within(Ints array, long index, long least, long most, String name, String suffix) {
        int value = array.at(index);
        if (value < least || value > most) {
            throw Check.wrong(function, name + suffix + "[" + index + "]",
                    "is " + value + ", but must be from " + least + " to " + most);
        }
        return value;
    }
}
