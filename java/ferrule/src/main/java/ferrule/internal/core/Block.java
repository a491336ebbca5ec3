package ferrule.internal.core;

import java.nio.ByteBuffer;

/** Zeroed native memory that lives until it is closed. */
public final class Block implements AutoCloseable {
    public final long address;
    public final long size;

    private ByteBuffer view;

    public Block(long size) {
        this.address = NativeMemory.allocate(size);
        this.size = size;
    }

    boolean contains(long at) {
        return at - address >= 0 && at - address < size;
    }

    /** The first 2 GiB; only bulk copies reach further. */
    ByteBuffer view() {
        if (view == null) {
            view = NativeMemory.view(address, (int) Math.min(size, Integer.MAX_VALUE));
        }
        return view;
    }

    @Override
    public void close() {
        NativeMemory.free(address, size);
    }
}
