package ferrule.internal.sorting;

import ferrule.internal.objects.Memory;
import java.util.function.LongFunction;

/** Cuts one allocation into several arrays, since allocating is much of a short operation's time. */
final class Parts {
    /** A cache line, which is more than any element needs. */
    private static final int ALIGNMENT = 128;

    private Parts() {
    }

    /** A size of 0 gives null. */
    static Memory[] of(LongFunction<Memory> allocate, long... sizes) {
        long total = 0;
        for (long size : sizes) {
            total += aligned(size);
        }
        Memory whole = allocate.apply(total);
        Memory[] parts = new Memory[sizes.length];
        long offset = 0;
        for (int i = 0; i < sizes.length; i++) {
            parts[i] = sizes[i] == 0 ? null : whole.slice(offset, sizes[i]);
            offset += aligned(sizes[i]);
        }
        return parts;
    }

    /** How many parts of a size it takes to cover a length. */
    static long covering(long length, long size) {
        return (length + size - 1) / size;
    }

    private static long aligned(long size) {
        return covering(size, ALIGNMENT) * ALIGNMENT;
    }
}
