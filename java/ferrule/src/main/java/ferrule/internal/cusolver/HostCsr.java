package ferrule.internal.cusolver;

import ferrule.internal.core.Check;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.cusparse.CusparseNative;
import ferrule.internal.lifetime.Handles;
import java.util.BitSet;
import jcuda.jcusolver.cusolverRfHandle;
import jcuda.jcusparse.cusparseMatDescr;

/**
 * Checks the indices of a CSR matrix in host memory. The library follows them unchecked with the CPU, so a wrong one
 * would end the process. The arrays have been lowered, and their lengths checked.
 */
public final class HostCsr {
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
        private final String name;
        private final int[] piece;
        private long first = -PIECE;

        Ints(long address, long length, String name) {
            this.address = address;
            this.length = length;
            this.name = name;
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
    public static HostCsr of(String function, cusparseMatDescr descriptor, int rows, int columns, int entries) {
        boolean applies = Handles.known(descriptor) != null && rows > 0 && columns > 0 && entries > 0;
        return new HostCsr(function, rows, columns, entries,
                applies ? CusparseNative.cusparseGetMatIndexBase(Handles.value(descriptor)) : UNCHECKED);
    }

    /** A square matrix of a refactorisation, which counts from 0. */
    public static HostCsr of(String function, cusolverRfHandle handle, int order, int entries) {
        boolean applies = Handles.known(handle) != null && order > 0 && entries > 0;
        return new HostCsr(function, order, order, entries, applies ? 0 : UNCHECKED);
    }

    /** The parameters are named by the pattern, with {@code RowPtr} and {@code ColInd} for its star. */
    public HostCsr check(long startsAt, long indicesAt, String pattern) {
        if (base != UNCHECKED) {
            Ints starts = new Ints(startsAt, rows + 1L, pattern.replace("*", "RowPtr"));
            Ints indices = new Ints(indicesAt, entries, pattern.replace("*", "ColInd"));
            if (starts.at(0) != base) {
                throw Check.wrong(function, starts.name + "[0]",
                        "is " + starts.at(0) + ", but the matrix's index base is " + base);
            }
            for (int row = 0; row < rows; row++) {
                int start = starts.at(row);
                int end = within(starts, row + 1L, start, (long) entries + base);
                checkRow(indices, start, end);
            }
        }
        return this;
    }

    /** For rows that each have an end of their own. */
    public void checkRanges(long startsAt, long endsAt, long indicesAt) {
        if (base != UNCHECKED) {
            Ints starts = new Ints(startsAt, rows, "csrRowPtrA");
            Ints ends = new Ints(endsAt, rows, "csrEndPtrA");
            Ints indices = new Ints(indicesAt, entries, "csrColIndA");
            for (int row = 0; row < rows; row++) {
                int start = within(starts, row, base, (long) entries + base);
                checkRow(indices, start, within(ends, row, start, (long) entries + base));
            }
        }
    }

    public void checkPermutations(long rowOrderAt, String rowOrder, long columnOrderAt, String columnOrder) {
        if (base != UNCHECKED) {
            checkPermutation(new Ints(rowOrderAt, rows, rowOrder));
            checkPermutation(new Ints(columnOrderAt, columns, columnOrder));
        }
    }

    private void checkPermutation(Ints order) {
        BitSet seen = new BitSet();
        for (int i = 0; i < order.length; i++) {
            int value = within(order, i, 0, order.length - 1);
            if (seen.get(value)) {
                throw Check.wrong(function, order.name + "[" + i + "]",
                        "repeats " + value + ", so it is no permutation");
            }
            seen.set(value);
        }
    }

    private void checkRow(Ints indices, int start, int end) {
        for (int at = start - base; at < end - base; at++) {
            within(indices, at, base, columns - 1L + base);
        }
    }

    private int within(Ints array, long index, long least, long most) {
        int value = array.at(index);
        if (value < least || value > most) {
            throw Check.wrong(function, array.name + "[" + index + "]",
                    "is " + value + ", but must be from " + least + " to " + most);
        }
        return value;
    }
}
