package ferrule.internal.lifetime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * The life of one CUDA object or allocation. All Java handles to it share this, so that each of them is refused
 * once it has ended, even when CUDA has reused its value. {@link Lifetimes} makes and ends them.
 */
public final class Lifetime {
    /** Where device memory comes from. */
    public enum Heap {
        DEVICE,
        /** May also hold memory that the CPU can read. */
        POOL,
        /** An array of the object API, whose size and end the driver does not know. */
        ARRAY
    }

    private static final Object[] NOTHING = {};

    /** Marks an address as one that the CPU cannot read, in memory of unknown extent. It never ends. */
    public static final Lifetime DEVICE_MEMORY = new Lifetime(null, 0, -1, Heap.DEVICE);

    /** The handle's class, or null for memory. */
    public final Class<?> kind;
    public final long value;
    /** Of memory; otherwise -1. */
    public final long size;

    /** Null for all but device memory. */
    public final Heap heap;
    /** Completes "... was" for an object that is gone; null until then. */
    volatile String ending;

    // Guarded by Lifetimes.LOCK.
    final List<Lifetime> owners = new ArrayList<>(1);
    Set<Lifetime> parts;
    final List<Runnable> cleanups = new ArrayList<>(0);
    int references = 1;
    /** Replaced as a whole, so that reading needs no lock. */
    private volatile Object[] attachments = NOTHING;

    Lifetime(Class<?> kind, long value, long size) {
        this(kind, value, size, null);
    }

    Lifetime(Class<?> kind, long value, long size, Heap heap) {
        this.heap = heap;
        this.kind = kind;
        this.value = value;
        this.size = size;
    }

    /** What Ferrule has learnt about the object, or keeps for it, of exactly this class; or null. */
    public <T> T attachment(Class<T> type) {
        for (Object attachment : attachments) {
            if (attachment.getClass() == type) {
                return type.cast(attachment);
            }
        }
        return null;
    }

    /** Keeps a value until the end, in place of any other of its class. */
    public void attach(Object value) {
        replace(value.getClass(), value);
    }

    public void detach(Class<?> type) {
        replace(type, null);
    }

    private void replace(Class<?> type, Object value) {
        Lifetimes.LOCK.lock();
        try {
            List<Object> kept = new ArrayList<>(Arrays.asList(attachments));
            for (int i = kept.size() - 1; i >= 0; i--) {
                if (kept.get(i).getClass() == type) {
                    kept.remove(i);
                }
            }
            if (value != null && !hasEnded()) {
                kept.add(value);
            }
            attachments = kept.toArray();
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    void detachAll() {
        attachments = NOTHING;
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
     * is no handle, since the driver checks it.
     */
    boolean covers(long handleValue) {
        if (heap != null) {
            return false;
        }
        return size < 0 ? handleValue == value : handleValue == 0 || handleValue - value >= 0
                && handleValue - value <= size;
    }
}
