package ferrule.internal.driver.launch;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;

/** A launch's {@code extra}: a list of keys and values that names one buffer with all the arguments. */
public final class PackedArguments {
    private static final String NAME = "extra";
    private static final int END = 0;
    private static final int BUFFER_POINTER = 1;
    private static final int BUFFER_SIZE = 2;

    private PackedArguments() {
    }

    public static long lower(Frame frame, NativePointerObject kernel, Pointer extra) {
        return Pointers.isNull(extra) ? 0 : lowerGiven(frame, kernel, extra);
    }

    private static long lowerGiven(Frame frame, NativePointerObject kernel, Pointer extra) {
        NativePointerObject[] list = Pointers.list(extra);
        if (list == null && !MemoryKind.ARRAY.is(extra)) {
            // The caller built the C array itself.
            return HostPointers.source(frame, extra, NAME, Abi.WORD);
        }
        if (list == null) {
            throw malformed(frame);
        }
        Check.extent(Internals.OF.offset(extra), 0, Internals.OF.capacity(extra), frame.function(), NAME);
        Pointer[] values = new Pointer[BUFFER_SIZE + 1];
        for (int i = (int) (Internals.OF.offset(extra) / Abi.WORD); i < list.length; i += 2) {
            long key = Pointers.address(frame, list[i], NAME);
            if (key == END) {
                break;
            }
            if (key != BUFFER_POINTER && key != BUFFER_SIZE || i + 1 == list.length
                    || !(list[i + 1] instanceof Pointer)) {
                throw malformed(frame);
            }
            values[(int) key] = (Pointer) list[i + 1];
        }
        if ((values[BUFFER_POINTER] == null) != (values[BUFFER_SIZE] == null)) {
            throw malformed(frame);
        }
        long size = values[BUFFER_SIZE] == null ? 0 : readSize(frame, values[BUFFER_SIZE]);
        int needed = KernelSignature.of(kernel).packedBytes;
        if (Check.ENABLED && size < needed) {
            throw Check.wrong(frame.function(), NAME, "has " + size + " bytes of arguments, but the parameters of "
                    + KernelSignature.nameOf(kernel) + " have " + needed);
        }
        return values[BUFFER_POINTER] == null ? frame.slot() : table(frame, values[BUFFER_POINTER], size);
    }

    /** Programs give the size in an {@code int[]} as often as in a {@code long[]}. */
    private static long readSize(Frame frame, Pointer size) {
        long given = HostPointers.remaining(size);
        if (given >= 0 && given < 4) {
            throw malformed(frame);
        }
        return frame.getLong(KernelArguments.copy(frame, size, given < 0 ? Abi.WORD : Math.min(given, 8), 8, NAME));
    }

    private static long table(Frame frame, Pointer buffer, long size) {
        long given = HostPointers.remaining(buffer);
        Check.extent(0, size, given < 0 ? KernelSignature.MOST_BYTES : given, frame.function(), "the buffer in extra");
        long sizeAt = frame.slot();
        frame.putWord(sizeAt, size);
        long[] words = {BUFFER_POINTER, KernelArguments.copy(frame, buffer, size, size, NAME), BUFFER_SIZE, sizeAt,
            END};
        long at = frame.allocate((long) words.length * Abi.WORD);
        for (int i = 0; i < words.length; i++) {
            frame.putWord(at + (long) i * Abi.WORD, words[i]);
        }
        return at;
    }

    /** Copies the {@code extra} that a graph node holds. */
    static Pointer read(Frame frame, long address) {
        long[] values = new long[BUFFER_SIZE + 1];
        for (long at = address; at != 0; at += 2L * Abi.WORD) {
            long key = wordAt(frame, at);
            if (key != BUFFER_POINTER && key != BUFFER_SIZE) {
                break;
            }
            values[(int) key] = wordAt(frame, at + Abi.WORD);
        }
        if (values[BUFFER_POINTER] == 0 || values[BUFFER_SIZE] == 0) {
            return new Pointer();
        }
        int size = (int) wordAt(frame, values[BUFFER_SIZE]);
        return Pointer.to(
                JCudaDriver.CU_LAUNCH_PARAM_BUFFER_POINTER,
                Pointer.to(NativeMemory.bytesAt(values[BUFFER_POINTER], size)),
                JCudaDriver.CU_LAUNCH_PARAM_BUFFER_SIZE, Pointer.to(new long[] {size}),
                JCudaDriver.CU_LAUNCH_PARAM_END);
    }

    private static long wordAt(Frame frame, long address) {
        return frame.getWord(frame.copyOf(address, Abi.WORD));
    }

    private static IllegalArgumentException malformed(Frame frame) {
        return Check.wrong(frame.function(), NAME, "must be Pointer.to(CU_LAUNCH_PARAM_BUFFER_POINTER, buffer,"
                + " CU_LAUNCH_PARAM_BUFFER_SIZE, Pointer.to(new long[] {size}), CU_LAUNCH_PARAM_END)");
    }
}
