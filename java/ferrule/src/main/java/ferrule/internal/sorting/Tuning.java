package ferrule.internal.sorting;

/** The sizes that the kernels and their launches agree on. */
public final class Tuning {
    /** A digit is a byte. It is also the threads in a block of the radix sort. */
    public static final int DIGITS = 256;
    /** Up to this length, merging in two launches beats a launch for each digit. Its work grows with the square. */
    public static final int MOST_MERGED = 32 << 10;
    /** The elements that one block sorts for the merge, a thread for each. */
    public static final int RUN = 1024;
    /** The most keys that a tournament selects. */
    public static final int FEW = 256;
    /** The threads in a block that counts or selects. */
    public static final int WIDE_BLOCK = 1024;
    /** The loads that such a thread has in flight. */
    public static final int LOADS = 8;

    static final int MERGE_BLOCK = 512;
    static final int MAXIMA_BLOCK = 256;

    private Tuning() {
    }

    /** The elements that a block of the radix sort takes. {@code valueBytes} is 0 without values. */
    public static int tile(int keyBytes, int valueBytes) {
        return DIGITS * items(keyBytes, valueBytes);
    }

    /** A thread's share of a tile: as much as fits in 48 KiB of shared memory, and in registers without a spill. */
    private static int items(int keyBytes, int valueBytes) {
        return Math.max(keyBytes, valueBytes) == 8 ? 18 : valueBytes == 0 ? 32 : 28;
    }

    /** The blocks of the radix sort that a multiprocessor should have registers for: 64 a thread with 4, 80 with 3. */
    private static int sweepBlocks(int valueBytes) {
        return valueBytes == 0 ? 4 : 3;
    }

    static String definitions(int keyBytes, int valueBytes) {
        return define("DIGITS", DIGITS) + define("RUN", RUN) + define("FEW", FEW) + define("WIDE_BLOCK", WIDE_BLOCK)
                + define("LOADS", LOADS) + define("MERGE_BLOCK", MERGE_BLOCK) + define("MAXIMA_BLOCK", MAXIMA_BLOCK)
                + define("ITEMS", items(keyBytes, valueBytes)) + define("SWEEP_BLOCKS", sweepBlocks(valueBytes));
    }

    private static String define(String name, int value) {
        return "[[maybe_unused]] constexpr int " + name + " = " + value + ";\n";
    }
}
