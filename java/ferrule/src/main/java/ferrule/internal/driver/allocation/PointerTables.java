package ferrule.internal.driver.allocation;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import java.util.function.IntToLongFunction;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** C arrays of pointers, each to memory of its own size. */
public final class PointerTables {
    private PointerTables() {
    }

    public static long copySources(Frame frame, Pointer[] sources, long[] sizes, long count) {
        checkSizes(frame, sources, "srcs", sizes, "sizes", count);
        return table(frame, count, i -> MemoryKind.DEVICE.is(frame.element(sources, "srcs", i))
                ? Pointers.address(frame, sources[i], "srcs")
                : HostPointers.copySource(frame, sources[i], "srcs[" + i + "]", sizes[i]));
    }

    public static long copyDestinations(Frame frame, Pointer[] destinations, long[] sizes, long count) {
        checkSizes(frame, destinations, "dsts", sizes, "sizes", count);
        return table(frame, count, i -> MemoryKind.DEVICE.is(frame.element(destinations, "dsts", i))
                ? Pointers.address(frame, destinations[i], "dsts")
                : HostPointers.copyDestination(frame, destinations[i], "dsts[" + i + "]", sizes[i]));
    }

    public static long rangeAttributes(Frame frame, Pointer[] data, long[] sizes, long count) {
        checkSizes(frame, data, "data", sizes, "dataSizes", count);
        return table(frame, count, i -> HostPointers.destination(frame, frame.element(data, "data", i),
                "data[" + i + "]", sizes[i]));
    }

    static long pointerAttributes(Frame frame, Pointer data, int[] attributes, int count) {
        NativePointerObject[] list = Pointers.list(data);
        if (list == null) {
            throw Check.wrong(frame.function(), "data", "must be Pointer.to(...) of one pointer for each attribute");
        }
        long offset = Internals.OF.offset(data);
        Check.extent(offset, (long) count * Abi.WORD, Internals.OF.capacity(data), frame.function(), "data");
        return table(frame, count, i -> {
            NativePointerObject element = frame.element(list, "data", (int) (offset / Abi.WORD) + i);
            if (!(element instanceof Pointer)) {
                throw Check.wrong(frame.function(), "data[" + i + "]", "is a handle; pass Pointer.to(handle)");
            }
            int size = ValueSizes.ofPointerAttribute(attributes[i]);
            return HostPointers.destination(frame, (Pointer) element, "data[" + i + "]", size);
        });
    }

    private static void checkSizes(Frame frame, Pointer[] pointers, String name, long[] sizes, String sizesName,
            long count) {
        frame.holds(pointers, name, count);
        Check.length(Check.required(sizes, frame.function(), sizesName).length, count, frame.function(), sizesName);
    }

    private static long table(Frame frame, long count, IntToLongFunction address) {
        long at = frame.allocate(count * Abi.WORD);
        for (int i = 0; i < count; i++) {
            frame.putWord(at + (long) i * Abi.WORD, address.applyAsLong(i));
        }
        return at;
    }
}
