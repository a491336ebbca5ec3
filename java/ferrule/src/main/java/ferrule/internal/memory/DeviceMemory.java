package ferrule.internal.memory;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import java.util.HashMap;
import java.util.Map;
import jcuda.Pointer;

/**
 * The device memory that was allocated through Ferrule. A pointer carries its allocation, so a check needs no search.
 *
 * <p>Only calls into a library are checked against it. The driver checks addresses itself, and answers with a status.
 */
public final class DeviceMemory {
    /** By address, since any pointer with that address can free one. Guarded by {@link Lifetimes#LOCK}. */
    private static final Map<Long, Lifetime> LIVE = new HashMap<>();

    private DeviceMemory() {
    }

    /** Gives a pointer that a call has just filled its extent. The owner is null for stream-ordered memory. */
    public static void allocated(Pointer pointer, long size, Lifetime owner) {
        add(pointer, size, owner, Lifetime.Heap.DEVICE);
    }

    public static void allocatedFromPool(Pointer pointer, long size) {
        add(pointer, size, null, Lifetime.Heap.POOL);
    }

    public static void allocatedForArray(Pointer pointer, long size, Lifetime owner) {
        add(pointer, size, owner, Lifetime.Heap.ARRAY);
    }

    private static void add(Pointer pointer, long size, Lifetime owner, Lifetime.Heap heap) {
        long address = Internals.OF.value(pointer);
        if (address == 0 || size <= 0) {
            return;
        }
        Lifetimes.LOCK.lock();
        try {
            Lifetime allocation = Lifetimes.startUnlisted(address, size, owner, heap);
            Lifetime former = LIVE.put(address, allocation);
            if (former != null) {
                Lifetimes.end(former, "code outside Ferrule");
            }
            // A lambda here would add to the start-up of every program.
            Lifetimes.onEnd(allocation, new Runnable() {
                @Override
                public void run() {
                    LIVE.remove(address, allocation);
                }
            });
            Handles.assign(pointer, address, allocation);
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    /** The live device or managed allocation that starts at this address, or null. */
    public static Lifetime allocationAt(long address) {
        Lifetimes.LOCK.lock();
        try {
            Lifetime allocation = LIVE.get(address);
            return allocation != null ? allocation : HostMemory.allocationAt(address);
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    /**
     * The device, pinned or managed allocation that a pointer came from, which may have ended. Null if Ferrule did not
     * allocate it, or if a client has put another address into the pointer.
     */
    public static Lifetime allocationOf(Pointer pointer) {
        Lifetime allocation = Internals.OF.lifetime(pointer);
        if (allocation == null || allocation.size < 0) {
            return null;
        }
        long value = Internals.OF.value(pointer);
        long start = value - allocation.value;
        return value == 0 || start >= 0 && start < allocation.size ? allocation : null;
    }
}
