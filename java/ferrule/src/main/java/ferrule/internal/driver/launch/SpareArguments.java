package ferrule.internal.driver.launch;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;

/** Zeros for the arguments that a launch may lack, where nothing can count them and the driver would read on. */
public final class SpareArguments {
    private static final int COUNT = 64;
    private static final long TABLE = table();

    private SpareArguments() {
    }

    private static long table() {
        Frame forEver = Frame.lasting("cuLaunchKernel");
        long zeros = forEver.allocate(KernelSignature.MOST_BYTES);
        long table = forEver.reserve(COUNT * Abi.WORD);
        for (int i = 0; i < COUNT; i++) {
            forEver.putWord(table + (long) i * Abi.WORD, zeros);
        }
        return table;
    }

    /** Returns a longer copy of a C array of {@code count} arguments. */
    public static long append(Frame frame, long table, int count) {
        long bytes = (long) count * Abi.WORD;
        long longer = frame.reserve(bytes + COUNT * Abi.WORD);
        NativeMemory.copy(longer, table, bytes);
        NativeMemory.copy(longer + bytes, TABLE, COUNT * Abi.WORD);
        return longer;
    }
}
