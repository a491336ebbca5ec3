package ferrule.internal.core;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;

/** Native memory for one call's arguments, addressed as C sees it. What outgrows the main buffer gets extra blocks. */
public class Scratch {
    private static final int ALIGNMENT = 16;
    private static final int SMALLEST_EXTRA = 4096;
    private static final int CELLS = 128;

    private final ByteBuffer main;
    private final LongBuffer cells;
    private final long base;
    private final int capacity;
    private int used;
    private boolean cellsTaken;

    private List<Block> extras;
    /** The next free address in the last extra block. */
    private long extraTop;
    private Block lastFound;

    Scratch(int capacity) {
        ByteBuffer buffer = capacity == 0 ? null
                : ByteBuffer.allocateDirect(capacity + CELLS * (8 + Abi.WORD)).order(ByteOrder.nativeOrder());
        this.main = buffer;
        this.base = buffer == null ? 0 : NativeMemory.addressOf(buffer);
        this.capacity = capacity;
        this.cells = buffer == null ? null
                : ((ByteBuffer) ((Buffer) buffer.duplicate()).position(capacity)).order(buffer.order()).asLongBuffer();
        for (int i = 0; buffer != null && i < CELLS; i++) {
            int entry = capacity + 8 * CELLS + i * Abi.WORD;
            if (Abi.WORD == 8) {
                buffer.putLong(entry, base + capacity + 8 * i);
            } else {
                buffer.putInt(entry, (int) base + capacity + 8 * i);
            }
        }
    }

    /**
     * Behind the main buffer lie cells of eight bytes, and a C array of their addresses that is written only once.
     * This takes {@code count} cells and returns that array, or 0 if they are taken or too few.
     */
    public final long takeCells(int count) {
        if (cellsTaken || count > CELLS || main == null) {
            return 0;
        }
        cellsTaken = true;
        return base + capacity + 8 * CELLS;
    }

    public final void putCell(int index, long value) {
        // The mask changes no index, but keeps the JIT from making three copies of the caller's loop.
        cells.put(index & (CELLS - 1), value);
    }

    /** Returns aligned memory with any content. */
    public final long reserve(long bytes) {
        long start = roundUp(base + used, ALIGNMENT) - base;
        if (bytes < 0 || bytes >= capacity - start) {
            return reserveExtra(bytes);
        }
        used = (int) (start + bytes);
        return base + start;
    }

    /** Returns zeroed memory. */
    public final long allocate(long bytes) {
        long padded = bytes > capacity ? bytes : roundUp(bytes, 8);
        long at = reserve(padded);
        for (int i = 0; isInMain(at) && i < padded; i += 8) {
            main.putLong((int) (at - base) + i, 0);
        }
        return at;
    }

    public final long allocate(long bytes, int alignment) {
        return roundUp(allocate(Check.plus(bytes, alignment)), alignment);
    }

    /** Returns zeroed room for one number or handle. */
    public final long slot() {
        long at = reserve(8);
        putLong(at, 0);
        return at;
    }

    /** Copies memory that CUDA owns, so that it can be read here. */
    public final long copyOf(long address, long bytes) {
        long at = allocate(bytes);
        NativeMemory.copy(at, address, address == 0 ? 0 : bytes);
        return at;
    }

    public final long getWord(long at) {
        return Abi.WORD == 8 ? getLong(at) : getInt(at) & 0xFFFF_FFFFL;
    }

    public final void putWord(long at, long value) {
        if (Abi.WORD == 8) {
            putLong(at, value);
        } else {
            putInt(at, (int) value);
        }
    }

    public final byte getByte(long at) {
        return isInMain(at) ? main.get((int) (at - base)) : extra(at).get(indexInExtra(at));
    }

    public final void putByte(long at, byte value) {
        if (isInMain(at)) {
            main.put((int) (at - base), value);
        } else {
            extra(at).put(indexInExtra(at), value);
        }
    }

    public final short getShort(long at) {
        return isInMain(at) ? main.getShort((int) (at - base)) : extra(at).getShort(indexInExtra(at));
    }

    public final void putShort(long at, short value) {
        if (isInMain(at)) {
            main.putShort((int) (at - base), value);
        } else {
            extra(at).putShort(indexInExtra(at), value);
        }
    }

    public final int getInt(long at) {
        return isInMain(at) ? main.getInt((int) (at - base)) : extra(at).getInt(indexInExtra(at));
    }

    public final void putInt(long at, int value) {
        if (isInMain(at)) {
            main.putInt((int) (at - base), value);
        } else {
            extra(at).putInt(indexInExtra(at), value);
        }
    }

    public final long getLong(long at) {
        return isInMain(at) ? main.getLong((int) (at - base)) : extra(at).getLong(indexInExtra(at));
    }

    public final void putLong(long at, long value) {
        if (isInMain(at)) {
            main.putLong((int) (at - base), value);
        } else {
            extra(at).putLong(indexInExtra(at), value);
        }
    }

    public final float getFloat(long at) {
        return isInMain(at) ? main.getFloat((int) (at - base)) : extra(at).getFloat(indexInExtra(at));
    }

    public final void putFloat(long at, float value) {
        if (isInMain(at)) {
            main.putFloat((int) (at - base), value);
        } else {
            extra(at).putFloat(indexInExtra(at), value);
        }
    }

    public final double getDouble(long at) {
        return isInMain(at) ? main.getDouble((int) (at - base)) : extra(at).getDouble(indexInExtra(at));
    }

    public final void putDouble(long at, double value) {
        if (isInMain(at)) {
            main.putDouble((int) (at - base), value);
        } else {
            extra(at).putDouble(indexInExtra(at), value);
        }
    }

    final void reset() {
        used = 0;
        cellsTaken = false;
        if (extras != null) {
            extras.forEach(Block::close);
            extras = null;
            lastFound = null;
        }
    }

    private static long roundUp(long value, int alignment) {
        return (value + alignment - 1) & -alignment;
    }

    private boolean isInMain(long at) {
        return at - base >= 0 && at - base < capacity;
    }

    private long reserveExtra(long bytes) {
        if (extras == null) {
            extras = new ArrayList<>();
        }
        long room = Check.plus(bytes, ALIGNMENT);
        Block last = extras.isEmpty() ? null : extras.get(extras.size() - 1);
        if (last == null || room < 0 || room >= last.address + last.size - extraTop) {
            last = new Block(room < 0 ? room : Math.max(room, (long) SMALLEST_EXTRA << Math.min(extras.size(), 12)));
            extras.add(last);
            extraTop = last.address;
        }
        long at = roundUp(extraTop, ALIGNMENT);
        extraTop = at + bytes;
        return at;
    }

    private ByteBuffer extra(long at) {
        for (int i = 0; lastFound == null || !lastFound.contains(at); i++) {
            lastFound = extras.get(i);
        }
        return lastFound.view();
    }

    /** Follows {@link #extra} for the same address. */
    private int indexInExtra(long at) {
        return Math.toIntExact(at - lastFound.address);
    }
}
