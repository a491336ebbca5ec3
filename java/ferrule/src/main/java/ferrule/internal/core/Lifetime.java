package ferrule.internal.core;

import java.util.Set;

/**
 * The life of one CUDA object or allocation. All Java handles to it share this, so that each of them is refused
 * once it has ended, even when CUDA has reused its value. {@link Lifetimes} makes and ends them.
 */
public final class Lifetime {
    /** Where device memory comes from. A pool may also hold memory that the CPU can read. */
    enum Heap { DEVICE, POOL }

    /** Marks an address as one that the CPU cannot read, in memory of unknown extent. It never ends. */
    public static final Lifetime DEVICE_MEMORY = new Lifetime(null, 0, -1, Heap.DEVICE);

    /** The handle's class, or null for memory. */
    public final Class<?> kind;
    public final long value;
    /** Of memory; otherwise -1. */
    public final long size;
    /** What Ferrule has learnt about the object or must keep for it. It is dropped at the end. */
    public volatile Object attachment;

    /** Null for all but device memory. */
    final Heap heap;
    /** Completes "... was" for an object that is gone; null until then. */
    volatile String ending;

    // Guarded by Lifetimes.LOCK.
    Lifetime owner;
    Set<Lifetime> parts;
    Runnable cleanup;
    int references = 1;

    Lifetime(Class<?> kind, long value, long size) {
        this(kind, value, size, null);
    }

    Lifetime(Class<?> kind, long value, long size, Heap heap) {
        this.heap = heap;
        this.kind = kind;
        this.value = value;
        this.size = size;
    }

    public boolean hasEnded() {
        return ending != null;
    }

    /** Completes "... was" once it has ended. */
    public String ending() {
        return ending;
    }

    /**
     * Whether a handle with this value still means this object: clients also set values by reflection. A device address
     * is no handle, since the driver checks it; see {@link DeviceMemory}.
     */
    boolean covers(long handleValue) {
        if (heap != null) {
            return false;
        }
        return size < 0 ? handleValue == value : handleValue == 0 || handleValue - value >= 0
                && handleValue - value <= size;
    }
}
