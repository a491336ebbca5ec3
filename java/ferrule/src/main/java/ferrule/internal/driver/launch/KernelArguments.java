package ferrule.internal.driver.launch;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** Copies a launch's arguments to the frame, checked against the kernel's parameters, with no call into the bridge. */
public final class KernelArguments {
    private static final String NAME = "kernelParams";
    private static final String ARGUMENT = "a kernel argument";
    private static final NativePointerObject[] NONE = {};
    // The classes that wrap a writable array. Comparing with them is half the work of instanceof and hasArray.
    private static final Class<?> INTS = IntBuffer.allocate(0).getClass();
    private static final Class<?> FLOATS = FloatBuffer.allocate(0).getClass();
    private static final Class<?> LONGS = LongBuffer.allocate(0).getClass();
    private static final Class<?> DOUBLES = DoubleBuffer.allocate(0).getClass();

    private KernelArguments() {
    }

    /** Returns the C array of pointers to the values. {@code extra} is the other way to give them, and may be null. */
    public static long lower(Frame frame, NativePointerObject kernel, Pointer arguments, Pointer extra) {
        NativePointerObject[] list = arguments == null ? null : Pointers.list(arguments);
        if (list == null) {
            return lowerUnlisted(frame, kernel, arguments, extra);
        }
        int[] sizes = KernelSignature.of(kernel).sizes;
        boolean usual = sizes != null && sizes.length <= list.length && Internals.OF.offset(arguments) == 0;
        return usual ? lowerList(frame, kernel, list, sizes) : lowerUnusualList(frame, kernel, arguments, sizes);
    }

    private static long lowerList(Frame frame, NativePointerObject kernel, NativePointerObject[] list, int[] sizes) {
        long cells = frame.takeCells(sizes.length);
        if (cells == 0) {
            return lowerFrom(0, frame, kernel, list, sizes, 0);
        }
        for (int i = 0; i < sizes.length; i++) {
            if (!putPlainValue(frame, i, list[i], sizes[i])) {
                return lowerFrom(i, frame, kernel, list, sizes, cells);
            }
        }
        return cells;
    }

    /** Goes on in a table of its own, which can point elsewhere than to the cells. */
    private static long lowerFrom(int first, Frame frame, NativePointerObject kernel, NativePointerObject[] list,
            int[] sizes, long cells) {
        long table = frame.copyOf(cells, (long) sizes.length * Abi.WORD);
        for (int i = first; i < sizes.length; i++) {
            if (cells == 0 || !putPlainValue(frame, i, list[i], sizes[i])) {
                frame.putWord(table + (long) i * Abi.WORD, lowerAnyValue(frame, kernel, i, list[i], sizes[i]));
            }
        }
        return table;
    }

    /** A list with an offset, one that is too short, or one for a kernel whose sizes are not known. */
    private static long lowerUnusualList(Frame frame, NativePointerObject kernel, Pointer arguments, int[] sizes) {
        long offset = Internals.OF.offset(arguments);
        Check.extent(offset, 0, Internals.OF.capacity(arguments), frame.function(), NAME);
        NativePointerObject[] whole = Pointers.list(arguments);
        NativePointerObject[] list = Arrays.copyOfRange(whole, (int) (offset / Abi.WORD), whole.length);
        if (sizes != null && sizes.length <= list.length) {
            return lowerList(frame, kernel, list, sizes);
        }
        if (sizes != null && Check.ENABLED) {
            throw tooFew(frame, kernel, sizes, list.length);
        }
        return SpareArguments.append(frame, lowerList(frame, kernel, list, sizesGiven(list)), list.length);
    }

    private static long lowerUnlisted(Frame frame, NativePointerObject kernel, Pointer arguments, Pointer extra) {
        int[] sizes = KernelSignature.of(kernel).sizes;
        if (Pointers.isNull(arguments)) {
            if (Check.ENABLED && sizes != null && sizes.length > 0 && Pointers.isNull(extra)) {
                throw tooFew(frame, kernel, sizes, 0);
            }
            return 0;
        }
        if (MemoryKind.ARRAY.is(arguments)
                && (Internals.OF.capacity(arguments) == 0 || sizes != null && sizes.length == 0)) {
            return lower(frame, kernel, Pointer.to(NONE), extra);
        }
        if (MemoryKind.ARRAY.is(arguments)) {
            throw Check.wrong(frame.function(), NAME, "is a Java array, but must be a list with a pointer to each"
                    + " argument: Pointer.to(Pointer.to(new int[] {n}), Pointer.to(devicePointer))");
        }
        // The caller built the C array itself.
        return HostPointers.source(frame, arguments, NAME, sizes == null ? 0 : (long) sizes.length * Abi.WORD);
    }

    /** Where the kernel's own sizes are not known, each argument is passed whole. */
    private static int[] sizesGiven(NativePointerObject[] list) {
        int[] sizes = new int[list.length];
        for (int i = 0; i < sizes.length; i++) {
            long given = list[i] instanceof Pointer ? available((Pointer) list[i]) : 0;
            sizes[i] = (int) Math.max(0, Math.min(given, KernelSignature.MOST_BYTES));
        }
        return sizes;
    }

    /**
     * Nearly every argument is one address, or the first element of an array of its own size. This puts such a one in
     * its cell, and says whether it was one.
     */
    private static boolean putPlainValue(Frame frame, int cell, NativePointerObject argument, int size) {
        if (!(argument instanceof Pointer) || Internals.OF.offset((Pointer) argument) != 0) {
            return false;
        }
        NativePointerObject[] addresses = Pointers.list((Pointer) argument);
        Buffer buffer = Pointers.buffer((Pointer) argument);
        long bits;
        if (addresses != null && addresses.length == 1 && (size == 8 || size == 4)) {
            // All eight bytes, since even on a 32-bit JVM the kernel is usually 64-bit code.
            bits = address(frame, addresses[0]);
        } else if (size == 4 && isArray(buffer, INTS)) {
            bits = ((IntBuffer) buffer).array()[0];
        } else if (size == 4 && isArray(buffer, FLOATS)) {
            bits = Float.floatToRawIntBits(((FloatBuffer) buffer).array()[0]);
        } else if (size == 8 && isArray(buffer, LONGS)) {
            bits = ((LongBuffer) buffer).array()[0];
        } else if (size == 8 && isArray(buffer, DOUBLES)) {
            bits = Double.doubleToRawLongBits(((DoubleBuffer) buffer).array()[0]);
        } else {
            return false;
        }
        frame.putCell(cell, bits);
        return true;
    }

    private static long address(Frame frame, NativePointerObject object) {
        // Device memory has no end to check, and skipping that volatile read lets the JIT keep the loop's state.
        if (Abi.WORD == 8 && object instanceof Pointer && MemoryKind.DEVICE.is((Pointer) object)) {
            return Internals.OF.value(object) + Internals.OF.offset((Pointer) object);
        }
        return Pointers.address(frame, object, ARGUMENT);
    }

    private static boolean isArray(Buffer buffer, Class<?> wrapper) {
        return buffer != null && buffer.getClass() == wrapper && buffer.capacity() > 0;
    }

    private static long lowerAnyValue(Frame frame, NativePointerObject kernel, int index, NativePointerObject argument,
            int size) {
        if (size == 0 && (argument == null || argument instanceof Pointer && Pointers.isNull((Pointer) argument))) {
            // The kernel's sizes are not known, so this may be a surplus argument.
            return frame.slot();
        }
        if (argument == null) {
            throw new NullPointerException(frame.function() + ": " + describe(kernel, index) + " is null");
        }
        if (!(argument instanceof Pointer) || MemoryKind.DEVICE.is((Pointer) argument)
                || Pointers.isNull((Pointer) argument)) {
            throw Check.wrong(frame.function(), describe(kernel, index), "is the value itself, but must be a pointer"
                    + " to it; wrap it in Pointer.to(...)");
        }
        Pointer pointer = (Pointer) argument;
        long given = available(pointer);
        if (given < 0) {
            return Pointers.device(pointer, frame.function(), ARGUMENT);
        }
        if (Check.ENABLED && given < size) {
            throw Check.wrong(frame.function(), describe(kernel, index), "has " + given
                    + " bytes, but the kernel's parameter has " + size);
        }
        return copy(frame, pointer, Math.min(given, size), Math.max(size, 8), ARGUMENT);
    }

    /** As {@link HostPointers#remaining}, but a lone address counts as 64 bits wide. */
    private static long available(Pointer pointer) {
        long remaining = HostPointers.remaining(pointer);
        return MemoryKind.LIST.is(pointer) && remaining == Abi.WORD ? 8 : remaining;
    }

    /** Copies {@code bytes}, which the pointer has, to zeroed memory of the frame. */
    static long copy(Frame frame, Pointer pointer, long bytes, long room, String name) {
        long offset = Internals.OF.offset(pointer);
        NativePointerObject[] list = Pointers.list(pointer);
        if (list != null) {
            Check.extent(offset, 0, Internals.OF.capacity(pointer), frame.function(), name);
            long at = frame.allocate(offset + room + Abi.WORD);
            for (int i = (int) (offset / Abi.WORD); i < list.length && (long) i * Abi.WORD < offset + bytes; i++) {
                frame.putWord(at + (long) i * Abi.WORD, Pointers.address(frame, list[i], name));
            }
            return at + offset;
        }
        long at = frame.allocate(room);
        if (MemoryKind.ARRAY.is(pointer)) {
            NativeMemory.fromArray(at, Pointers.array(pointer), offset, bytes);
        } else {
            // In a frame of its own, because the launch does not go on using this memory.
            try (Frame now = Frame.open(frame.function())) {
                NativeMemory.copy(at, HostPointers.source(now, pointer, name, bytes), bytes);
            }
        }
        return at;
    }

    private static String describe(NativePointerObject kernel, int index) {
        return "argument " + index + " of " + KernelSignature.nameOf(kernel);
    }

    private static IllegalArgumentException tooFew(Frame frame, NativePointerObject kernel, int[] sizes, int given) {
        return Check.wrong(frame.function(), KernelSignature.nameOf(kernel), "takes " + sizes.length
                + " arguments but got " + given + "; argument " + given
                + " has 0 bytes, but the kernel's parameter has " + sizes[given]);
    }
}
