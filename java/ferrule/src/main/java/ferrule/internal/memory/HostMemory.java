package ferrule.internal.memory;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import java.nio.Buffer;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import jcuda.Pointer;

/** The host memory that CUDA has allocated (pinned or managed) or registered through Ferrule, by address. */
public final class HostMemory {
    private static final ConcurrentNavigableMap<Long, Lifetime> ALLOCATIONS = new ConcurrentSkipListMap<>();
    private static final ConcurrentNavigableMap<Long, Lifetime> REGISTRATIONS = new ConcurrentSkipListMap<>();

    private HostMemory() {
    }

    /** Gives a pointer that a call has just filled its extent, its lifetime and its view. */
    public static void allocated(Pointer pointer, long size, Lifetime owner) {
        long address = Internals.OF.value(pointer);
        if (address != 0 && size >= 0) {
            Lifetime allocation = add(ALLOCATIONS, address, size, owner);
            int viewed = (int) Math.min(size, Integer.MAX_VALUE);
            Internals.OF.assign(pointer, address, allocation, NativeMemory.view(address, viewed));
        }
    }

    /** Keeps a direct buffer from the collector for as long as it is registered. */
    public static void registered(Pointer pointer, long address, long size, Lifetime owner) {
        Lifetime registration = add(REGISTRATIONS, address, size, owner);
        if (MemoryKind.BUFFER.is(pointer)) {
            registration.attach(Pointers.buffer(pointer));
        }
    }

    private static Lifetime add(Map<Long, Lifetime> ranges, long address, long size, Lifetime owner) {
        Lifetime range = Lifetimes.startUnlisted(address, size, owner);
        ranges.put(address, range);
        Lifetimes.onEnd(range, () -> ranges.remove(address, range));
        return range;
    }

    public static Lifetime allocationAt(long address) {
        return ALLOCATIONS.get(address);
    }

    public static Lifetime registrationAt(long address) {
        return REGISTRATIONS.get(address);
    }

    static Lifetime allocationAround(long address) {
        return around(ALLOCATIONS, address, 1);
    }

    /** The allocation of which a direct buffer is a view, or null. */
    public static Lifetime allocationBehind(Buffer direct) {
        // With no allocation, the bridge may not even be loaded.
        return ALLOCATIONS.isEmpty() ? null : allocationAround(NativeMemory.addressOf(direct));
    }

    /** Whether the range outlives any work that uses it, because freeing or unregistering waits for that work. */
    public static boolean isPinned(long address, long bytes) {
        return around(ALLOCATIONS, address, bytes) != null || around(REGISTRATIONS, address, bytes) != null;
    }

    private static Lifetime around(ConcurrentNavigableMap<Long, Lifetime> ranges, long address, long bytes) {
        Map.Entry<Long, Lifetime> entry = ranges.floorEntry(address);
        return entry != null && bytes <= entry.getValue().size - (address - entry.getKey()) ? entry.getValue() : null;
    }
}
