package ferrule.internal.cudnn;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.math.DeviceExtents;
import ferrule.internal.memory.DeviceMemory;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;

/** Ties the addresses that cuDNN keeps or hands out to their allocations, so that they are checked like any other. */
public final class Addresses {
    private Addresses() {
    }

    /** For addresses that cuDNN worked out from {@code whole}, which may be null. */
    static void within(Pointer whole, Pointer... parts) {
        Lifetime allocation = whole == null ? null : DeviceMemory.allocationOf(whole);
        for (Pointer part : parts) {
            if (allocation != null) {
                Handles.assign(part, Handles.value(part), allocation);
            }
        }
    }

    /** Returns the pointer, with the allocation that starts at its address if there is one. */
    public static Pointer startOfAllocation(Pointer pointer) {
        Lifetime allocation = DeviceMemory.allocationAt(Handles.value(pointer));
        return allocation == null ? pointer : Handles.assign(pointer, allocation.value, allocation);
    }

    /**
     * Throws if memory that {@code owner} keeps was freed, or has less than {@code bytes}, which is 0 if not known.
     * The null pointer is left to cuDNN.
     */
    public static void checkKept(Pointer kept, long bytes, String function, String name, String owner) {
        if (Pointers.isNull(kept)) {
            return;
        }
        Lifetime allocation = DeviceMemory.allocationOf(kept);
        long needed = allocation != null && allocation.hasEnded() ? Math.max(1, bytes) : bytes;
        if (!DeviceExtents.holds(kept, needed)) {
            DeviceExtents.check(kept, needed, function, name + " in " + owner);
        }
    }
}
