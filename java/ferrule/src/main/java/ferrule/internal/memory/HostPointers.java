package ferrule.internal.memory;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetime;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/**
 * Pointers to host memory that a call reads or writes. The extent is checked wherever it is known, and Java arrays
 * and lists are staged in native memory, so that no array is pinned while CUDA runs. Null lowers to 0.
 */
public final class HostPointers {
    private HostPointers() {
    }

    /** Memory that the CPU reads. */
    public static long source(Frame frame, Pointer pointer, String name, long bytes) {
        refuseDeviceMemory(frame, pointer, name);
        return copySource(frame, pointer, name, bytes);
    }

    /** Memory that the CPU may write; what it leaves alone keeps its content. */
    public static long destination(Frame frame, Pointer pointer, String name, long bytes) {
        refuseDeviceMemory(frame, pointer, name);
        return lower(frame, pointer, name, Rows.linear(bytes), true, true);
    }

    /** The source of a copy, which under unified addressing may also be device memory. */
    public static long copySource(Frame frame, Pointer pointer, String name, long bytes) {
        return copySource(frame, pointer, name, Rows.linear(bytes));
    }

    public static long copySource(Frame frame, Pointer pointer, String name, Rows rows) {
        return lower(frame, pointer, name, rows, true, false);
    }

    /** The destination of a copy, which overwrites all of it. {@link Frame#writeBack} completes it. */
    public static long copyDestination(Frame frame, Pointer pointer, String name, long bytes) {
        return copyDestination(frame, pointer, name, Rows.linear(bytes));
    }

    public static long copyDestination(Frame frame, Pointer pointer, String name, Rows rows) {
        return lower(frame, pointer, name, rows, false, true);
    }

    /** Memory whose address CUDA keeps, so it cannot be staged. */
    public static long unmoving(Frame frame, Pointer pointer, String name, long bytes) {
        if (!MemoryKind.isNative(pointer) && !MemoryKind.BUFFER.is(pointer)) {
            throw Pointers.hasNoAddress(pointer, frame.function(), name);
        }
        return copySource(frame, pointer, name, bytes);
    }

    /** The bytes from the pointer to the end of its memory, or -1 if that is not known. */
    public static long remaining(Pointer pointer) {
        long offset = Internals.OF.offset(pointer);
        if (!MemoryKind.isNative(pointer)) {
            return offset < 0 ? 0 : Math.max(0, Internals.OF.capacity(pointer) - offset);
        }
        Lifetime allocation = Handles.known(pointer);
        if (allocation == null || allocation.size < 0) {
            return -1;
        }
        long start = Internals.OF.value(pointer) - allocation.value + offset;
        return start < 0 ? 0 : Math.max(0, allocation.size - start);
    }

    public static void refuseDeviceMemory(Frame frame, Pointer pointer, String name) {
        if (Check.ENABLED && MemoryKind.DEVICE.is(pointer)) {
            throw Check.wrong(frame.function(), name, "is device memory, but must be memory that the CPU can read");
        }
    }

    /** Checks {@code bytes} of a native pointer, as far as its memory is known, and returns its address. */
    public static long ofNative(Pointer pointer, String function, String name, long bytes) {
        long address = Pointers.device(pointer, function, name);
        if (Check.ENABLED) {
            Lifetime allocation = Handles.known(pointer);
            if (allocation != null && allocation.size >= 0) {
                Check.extent(address - allocation.value, bytes, allocation.size, function, name);
            } else if (bytes < 0) {
                throw Check.wrong(function, name, "is used with the negative size " + bytes);
            } else if (address == 0 && bytes > 0) {
                throw Check.wrong(function, name, "needs " + bytes + " bytes but is the null pointer");
            }
        }
        return address;
    }

    private static long lower(Frame frame, Pointer pointer, String name, Rows rows, boolean read, boolean written) {
        if (pointer == null) {
            return 0;
        }
        long end = rows.end();
        if (MemoryKind.isNative(pointer)) {
            long address = ofNative(pointer, frame.function(), name, end);
            if (Check.ENABLED && end > 0 && MemoryKind.DEVICE.is(pointer)) {
                DeviceRanges.check(frame, address, end, name);
            }
            return address;
        }
        if (MemoryKind.BUFFER.is(pointer)) {
            if (Check.ENABLED && written && Pointers.buffer(pointer).isReadOnly()) {
                throw Check.wrong(frame.function(), name, "is a read-only buffer, but the call writes to it");
            }
            return Pointers.direct(frame, pointer, name, end);
        }
        long offset = Internals.OF.offset(pointer);
        Check.extent(offset, end, Internals.OF.capacity(pointer), frame.function(), name);
        Object array = Pointers.array(pointer);
        if (array == null) {
            if (written) {
                refuseElementsWithoutAddress(frame, Pointers.list(pointer), name, offset, rows, read);
            }
            return lowerList(frame, Pointers.list(pointer), name, written) + offset;
        }
        // What lies before the rows gets no memory, so the caller must move the pointer on; see StagedBoxes.
        long address = frame.stage(end - rows.start(), name) - rows.start();
        if (read) {
            rows.forEach((start, bytes) -> NativeMemory.fromArray(address + start, array, offset + start, bytes));
        }
        if (written) {
            frame.onWriteBack(() -> rows.forEach(
                    (start, bytes) -> NativeMemory.toArray(array, offset + start, address + start, bytes)));
        }
        return address;
    }

    /** Writing an address into a pointer to Java memory would cut it off from that memory. */
    private static void refuseElementsWithoutAddress(Frame frame, NativePointerObject[] list, String name, long offset,
            Rows rows, boolean fillsNulls) {
        rows.forEach((start, bytes) -> {
            for (int i = (int) ((offset + start) / Abi.WORD); (long) i * Abi.WORD < offset + start + bytes; i++) {
                NativePointerObject element = fillsNulls ? list[i] : frame.element(list, name, i);
                if (element instanceof Pointer && !MemoryKind.isNative((Pointer) element)) {
                    throw Check.wrong(frame.function(), name + "[" + i + "]", "points to "
                            + MemoryKind.of((Pointer) element) + ", but the call would overwrite it with an address;"
                            + " use new Pointer() there");
                }
            }
        });
    }

    private static long lowerList(Frame frame, NativePointerObject[] list, String name, boolean written) {
        NativePointerObject[] elements = list.clone();
        long bytes = (long) elements.length * Abi.WORD;
        long before = frame.reserve(bytes);
        for (int i = 0; i < elements.length; i++) {
            frame.putWord(before + (long) i * Abi.WORD, lowerElement(frame, elements[i], name, written));
        }
        long address = frame.stage(bytes, name);
        NativeMemory.copy(address, before, bytes);
        if (written) {
            frame.onWriteBack(() -> {
                long after = frame.copyOf(address, bytes);
                for (int i = 0; i < elements.length; i++) {
                    long value = frame.getWord(after + (long) i * Abi.WORD);
                    if (value != frame.getWord(before + (long) i * Abi.WORD) || isStale(elements[i])) {
                        writeElement(list, i, value);
                    }
                }
            });
        }
        return address;
    }

    private static boolean isStale(NativePointerObject element) {
        Lifetime lifetime = Handles.known(element);
        return lifetime != null && lifetime.hasEnded();
    }

    private static long lowerElement(Frame frame, NativePointerObject element, String name, boolean written) {
        if (written && isStale(element)) {
            // It is about to be overwritten.
            return Handles.value(element);
        }
        Pointer nested = element instanceof Pointer ? (Pointer) element : null;
        if (nested == null || MemoryKind.isNative(nested) || MemoryKind.BUFFER.is(nested)
                || frame.use() != Frame.Use.DURING_CALL) {
            return Pointers.address(frame, element, name);
        }
        return lower(frame, nested, name, Rows.linear(remaining(nested)), true, written);
    }

    /** A null element becomes a pointer, if the array can hold one. */
    private static void writeElement(NativePointerObject[] list, int index, long value) {
        Class<?> type = list.getClass().getComponentType();
        if (list[index] == null && type.isAssignableFrom(CUdeviceptr.class)) {
            list[index] = type == CUdeviceptr.class ? new CUdeviceptr() : new Pointer();
        }
        NativePointerObject element = list[index];
        if (element instanceof Pointer) {
            Pointers.found((Pointer) element, value);
        } else if (element != null) {
            Handles.found(element, element.getClass(), value);
        }
    }
}
