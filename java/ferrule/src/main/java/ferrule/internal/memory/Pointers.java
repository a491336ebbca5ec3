package ferrule.internal.memory;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import java.nio.Buffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** Pointers of which a call takes only the address, such as those to device memory. */
public final class Pointers {
    private Pointers() {
    }

    /** Whether it is null or the null pointer. */
    public static boolean isNull(Pointer pointer) {
        return pointer == null || MemoryKind.isNative(pointer) && Internals.OF.value(pointer)
                + Internals.OF.offset(pointer) == 0;
    }

    /** The array of a {@link MemoryKind#ARRAY}; null for any other kind. */
    public static Object array(Pointer pointer) {
        return Internals.OF.array(pointer);
    }

    /** The elements of a {@link MemoryKind#LIST}; null for any other kind. */
    public static NativePointerObject[] list(Pointer pointer) {
        return Internals.OF.list(pointer);
    }

    /** The buffer of a {@link MemoryKind#BUFFER}, or the one that wraps an array or views pinned memory; or null. */
    public static Buffer buffer(Pointer pointer) {
        return Internals.OF.buffer(pointer);
    }

    /** Unchecked, for a {@link MemoryKind#BUFFER}. */
    public static long addressInBuffer(Pointer pointer) {
        return NativeMemory.addressOf(buffer(pointer)) + Internals.OF.offset(pointer);
    }

    /** Whether it is a direct buffer that the device can reach. */
    public static boolean isPinnedBuffer(Pointer pointer) {
        return MemoryKind.BUFFER.is(pointer) && HostMemory.isPinned(addressInBuffer(pointer), 1);
    }

    /** The address of a pointer that must be native; 0 for null. */
    public static long device(Pointer pointer, String function, String name) {
        if (pointer == null) {
            return 0;
        }
        if (!MemoryKind.isNative(pointer)) {
            throw hasNoAddress(pointer, function, name);
        }
        long address = Handles.optional(pointer, function, name) + Internals.OF.offset(pointer);
        return Abi.WORD == 8 ? address : Check.size(address, function, name);
    }

    /** The address of a native pointer or a direct buffer, or the value of a handle; 0 for null. */
    public static long address(Frame frame, NativePointerObject object, String name) {
        if (!(object instanceof Pointer)) {
            return Handles.optional(object, frame.function(), name);
        }
        Pointer pointer = (Pointer) object;
        return MemoryKind.BUFFER.is(pointer) ? direct(frame, pointer, name, 0)
                : device(pointer, frame.function(), name);
    }

    /** Checks {@code bytes} of a direct buffer, and keeps it from the collector unless it is pinned memory. */
    static long direct(Frame frame, Pointer pointer, String name, long bytes) {
        Buffer buffer = Internals.OF.buffer(pointer);
        long offset = Internals.OF.offset(pointer);
        Handles.optional(pointer, frame.function(), name);
        if (Check.ENABLED) {
            Check.extent(offset, bytes, Internals.OF.capacity(pointer), frame.function(), name);
            Arenas.requireOpen(buffer, frame.function(), name);
        }
        long address = addressInBuffer(pointer);
        // A graph outlives a registration; a stream does not, since unregistering waits for it.
        if (Internals.OF.lifetime(pointer) == null
                && (frame.use() != Frame.Use.BY_STREAM || !HostMemory.isPinned(address, Math.max(bytes, 1)))) {
            frame.borrow(buffer);
        }
        return address;
    }

    /** Writes an address that existed before the call. One within pinned or managed memory shares its lifetime. */
    public static <T extends Pointer> T found(T pointer, long address) {
        return Handles.assign(pointer, address, HostMemory.allocationAround(address));
    }

    static IllegalArgumentException hasNoAddress(Pointer pointer, String function, String name) {
        return Check.wrong(function, name, "is " + MemoryKind.of(pointer) + ", which has no address that CUDA can keep;"
                + " use device or pinned memory");
    }
}
