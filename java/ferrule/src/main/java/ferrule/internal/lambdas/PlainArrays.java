package ferrule.internal.lambdas;

import ferrule.internal.core.ElementType;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Transfers;
import ferrule.internal.transfer.HostData;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * The Java arrays of one launch, each once, in one device allocation. The small ones, such as a matrix's rows, lie
 * together and travel in one copy.
 */
final class PlainArrays {
    private static final int ROW_BYTES = 16;
    private static final int CACHE_LINE = 128;
    private static final int LARGE_BYTES = 1 << 20;

    private final Map<Object, Piece> pieces = new IdentityHashMap<>();
    private final List<Piece> readOnly = new ArrayList<>();
    private final List<Piece> written = new ArrayList<>();
    private final List<Piece> large = new ArrayList<>();
    private boolean anyWritten;
    private long size;
    private Memory memory;

    private static final class Piece {
        Object array;
        /** What is copied: the array, bytes for booleans, or the table of an array of arrays. */
        Object data;
        /** Null unless it is an array of arrays. */
        Piece[] rows;
        int length;
        long bytes;
        long offset;
        boolean isWritten;
    }

    /** Those that the kernel may write must be added first. */
    void add(Object array, boolean isWritten) {
        piece(array, isWritten);
    }

    private Piece piece(Object array, boolean isWritten) {
        Piece piece = pieces.get(array);
        if (piece != null || array == null) {
            return piece;
        }
        piece = new Piece();
        pieces.put(array, piece);
        piece.array = array;
        piece.length = Array.getLength(array);
        if (array instanceof Object[]) {
            piece.rows = new Piece[piece.length];
            for (int i = 0; i < piece.length; i++) {
                piece.rows[i] = piece(((Object[]) array)[i], isWritten);
            }
            piece.data = new long[Math.multiplyExact(piece.length, ROW_BYTES / 8)];
        } else {
            piece.data = array instanceof boolean[] ? bytesOf((boolean[]) array) : array;
            piece.isWritten = isWritten;
            anyWritten |= isWritten;
        }
        piece.bytes = (long) Array.getLength(piece.data) * ElementType.of(piece.data).size;
        (piece.bytes >= LARGE_BYTES ? large : piece.isWritten ? written : readOnly).add(piece);
        return piece;
    }

    private static byte[] bytesOf(boolean[] flags) {
        byte[] bytes = new byte[flags.length];
        for (int i = 0; i < flags.length; i++) {
            bytes[i] = (byte) (flags[i] ? 1 : 0);
        }
        return bytes;
    }

    boolean isAnyWritten() {
        return anyWritten;
    }

    boolean isWritten(Object array) {
        return pieces.containsKey(array) && pieces.get(array).isWritten;
    }

    long addressOf(Object array) {
        return memory.address + pieces.get(array).offset;
    }

    /** Returns the allocation, which {@link #close} closes. */
    Memory copyIn(Queue scope) {
        List<Piece> small = new ArrayList<>(readOnly);
        small.addAll(written);
        place(small);
        place(large);
        memory = Allocations.onDevice(scope, size, false);
        for (Piece piece : pieces.values()) {
            for (int i = 0; piece.rows != null && i < piece.length; i++) {
                if (piece.rows[i] != null) {
                    ((long[]) piece.data)[2 * i] = memory.address + piece.rows[i].offset;
                    ((long[]) piece.data)[2 * i + 1] = piece.rows[i].length;
                }
            }
        }
        copy(small, true);
        return memory;
    }

    /** Even an empty array has an address of its own. */
    private void place(List<Piece> some) {
        for (Piece piece : some) {
            int alignment = piece.bytes >= CACHE_LINE ? CACHE_LINE : ROW_BYTES;
            piece.offset = (size + alignment - 1) & -alignment;
            size = piece.offset + Math.max(piece.bytes, 1);
        }
    }

    void copyBack() {
        copy(written, false);
        for (Piece piece : pieces.values()) {
            for (int i = 0; piece.isWritten && piece.data != piece.array && i < piece.length; i++) {
                ((boolean[]) piece.array)[i] = ((byte[]) piece.data)[i] != 0;
            }
        }
    }

    private void copy(List<Piece> small, boolean toDevice) {
        if (!small.isEmpty()) {
            Piece last = small.get(small.size() - 1);
            long start = small.get(0).offset;
            Transfers.copy(memory.slice(start, last.offset + last.bytes - start), new Together(small), toDevice);
        }
        for (Piece piece : large) {
            if (toDevice || piece.isWritten) {
                Transfers.copy(memory.slice(piece.offset, piece.bytes), HostData.ofArray(piece.data, 0), toDevice);
            }
        }
    }

    void close() {
        if (memory != null) {
            memory.resource.close();
        }
    }

    /** Neighbouring pieces as one range, with gaps. */
    private static final class Together implements HostData {
        private final List<Piece> pieces;

        Together(List<Piece> pieces) {
            this.pieces = pieces;
        }

        @Override
        public void move(boolean toNative, long offset, long address, int bytes) {
            long start = pieces.get(0).offset + offset;
            long end = start + bytes;
            for (int i = lastFrom(start); i < pieces.size() && pieces.get(i).offset < end; i++) {
                Piece piece = pieces.get(i);
                long from = Math.max(start, piece.offset);
                long count = Math.min(end, piece.offset + piece.bytes) - from;
                if (count > 0 && toNative) {
                    NativeMemory.fromArray(address + from - start, piece.data, from - piece.offset, count);
                } else if (count > 0) {
                    NativeMemory.toArray(piece.data, from - piece.offset, address + from - start, count);
                }
            }
        }

        /** The last piece that starts at the offset or before it. */
        private int lastFrom(long offset) {
            int low = 0;
            for (int high = pieces.size() - 1; low < high;) {
                int middle = (low + high + 1) >>> 1;
                if (pieces.get(middle).offset <= offset) {
                    low = middle;
                } else {
                    high = middle - 1;
                }
            }
            return low;
        }
    }
}
