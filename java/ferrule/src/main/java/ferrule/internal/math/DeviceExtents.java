package ferrule.internal.math;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.memory.DeviceMemory;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** Refuses memory that a library's kernels would overrun. What Ferrule did not allocate passes, unless it is null. */
public final class DeviceExtents {
    private DeviceExtents() {
    }

    /** False if {@link #check} may throw. It makes no native call. */
    public static boolean holds(Pointer pointer, long bytes) {
        if (bytes <= 0) {
            return true;
        }
        if (pointer == null) {
            return false;
        }
        long value = Internals.OF.value(pointer);
        long offset = Internals.OF.offset(pointer);
        if (value == 0) {
            // Lowering has checked the length of an array or a list.
            return MemoryKind.BUFFER.is(pointer) ? offset >= 0 && bytes <= Internals.OF.capacity(pointer) - offset
                    : !Pointers.isNull(pointer);
        }
        Lifetime allocation = DeviceMemory.allocationOf(pointer);
        if (allocation == null) {
            return true;
        }
        long start = value - allocation.value + offset;
        return start >= 0 && bytes <= allocation.size - start && !allocation.hasEnded();
    }

    public static void check(Pointer pointer, long bytes, String function, String name) {
        if (!holds(pointer, bytes)) {
            refuse(pointer, bytes, function, name);
        }
    }

    private static void refuse(Pointer pointer, long bytes, String function, String name) {
        if (Pointers.isNull(pointer)) {
            throw Check.wrong(function, name, "needs " + bytes + " bytes but is the null pointer");
        }
        long offset = Internals.OF.offset(pointer);
        if (!MemoryKind.isNative(pointer)) {
            Check.extent(offset, bytes, Internals.OF.capacity(pointer), function, name);
            return;
        }
        long value = Internals.OF.value(pointer);
        Lifetime allocation = DeviceMemory.allocationOf(pointer);
        Range replacement = Handles.known(pointer) != null ? null : replacementOf(allocation, value);
        if (replacement == null && allocation.hasEnded()) {
            throw new IllegalStateException(function + ": " + name + " was " + allocation.ending());
        }
        Range range = replacement != null ? replacement : new Range(allocation.value, allocation.size);
        Check.extent(value - range.base + offset, bytes, range.size, function, name);
    }

    /** As {@link #holds}, for an array of {@code count} pointers to {@code bytes} each. */
    public static boolean holdsBatch(Pointer array, long count, long bytes) {
        if (bytes <= 0) {
            return true;
        }
        for (long i = 0; i < count && isList(array); i++) {
            if (!holds(member(array, i), bytes)) {
                return false;
            }
        }
        return holds(array, Check.times(count, Abi.WORD));
    }

    public static void checkBatch(Pointer array, long count, long bytes, String function, String name) {
        if (bytes > 0) {
            check(array, Check.times(count, Abi.WORD), function, name);
            checkMembers(array, 0, count, bytes, function, name);
        }
    }

    /** Only a list of pointers shows its members; those of an array on the device pass. The list must have them. */
    public static void checkMembers(Pointer array, long first, long count, long bytes, String function, String name) {
        for (long i = first; i < first + count && isList(array); i++) {
            if (!holds(member(array, i), bytes)) {
                refuse(member(array, i), bytes, function, name + "[" + i + "]");
            }
        }
    }

    public static boolean isList(Pointer array) {
        return MemoryKind.LIST.is(array)
                && Internals.OF.offset(array) % Abi.WORD == 0;
    }

    private static Pointer member(Pointer array, long index) {
        NativePointerObject member = Pointers.list(array)[(int) (Internals.OF.offset(array) / Abi.WORD + index)];
        // Another kind of object holds a bare address.
        return member == null || member instanceof Pointer ? (Pointer) member
                : new Pointer().withByteOffset(Internals.OF.value(member));
    }

    /**
     * What the driver has at an address that Ferrule takes for part of {@code allocation}, if that is memory of which
     * Ferrule knows nothing. Native code may have allocated into the same pointer, or a graph may have run again.
     */
    static Range replacementOf(Lifetime allocation, long address) {
        if (allocation.heap == Lifetime.Heap.ARRAY) {
            return null;
        }
        LibraryContext.follow();
        try (Frame frame = Frame.open("cuMemGetAddressRange")) {
            long baseAt = frame.slot();
            long sizeAt = frame.slot();
            if (DriverNative.cuMemGetAddressRange_v2(baseAt, sizeAt, address) != 0) {
                return null;
            }
            Range found = new Range(frame.getWord(baseAt), frame.getWord(sizeAt));
            Lifetime known = DeviceMemory.allocationAt(found.base);
            return known == null || known == allocation && found.size > known.size ? found : null;
        }
    }

    static final class Range {
        final long base;
        final long size;

        Range(long base, long size) {
            this.base = base;
            this.size = size;
        }
    }
}
