package ferrule.internal.pool;

import ferrule.internal.ordering.Point;

/** One allocation of the driver's. */
public final class Chunk {
    public final long address;
    public final long size;
    /** Null for memory of the driver's own pool. */
    final Shelf shelf;
    /** Zeroing that may still be under way, or null. All other work must follow it. */
    public volatile Point zeroed;

    Chunk(long address, long size, Shelf shelf) {
        this.address = address;
        this.size = size;
        this.shelf = shelf;
    }

    public boolean isStreamOrdered() {
        return shelf == null;
    }
}
