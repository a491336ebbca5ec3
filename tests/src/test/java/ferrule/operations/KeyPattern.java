package ferrule.operations;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** The kinds of input that sorts get wrong in different ways. */
enum KeyPattern {
    RANDOM, SPECIAL, FEW_DIFFERENT, CLOSE, ALL_EQUAL, ALL_GREATEST, SORTED, REVERSED;

    /** Takes the patterns in turn. */
    static KeyPattern number(int turn) {
        return values()[turn % values().length];
    }

    static long[] pick(long[] elements, long[] indexes) {
        return Arrays.stream(indexes).map(index -> elements[(int) index]).toArray();
    }

    long[] keys(KeyType type, int length, SplittableRandom random) {
        if (this == SORTED || this == REVERSED) {
            long[] keys = RANDOM.keys(type, length, random);
            return pick(keys, type.order(keys, this == REVERSED));
        }
        long[] few = random.longs(5).toArray();
        return LongStream.range(0, length).map(i -> type.cut(next(type, few, random))).toArray();
    }

    private long next(KeyType type, long[] few, SplittableRandom random) {
        switch (this) {
            case SPECIAL:
                return random.nextInt(4) == 0 ? random.nextLong() : type.special(random);
            case FEW_DIFFERENT:
                return few[random.nextInt(few.length)];
            case CLOSE:
                return few[0] + random.nextInt(600);
            case ALL_EQUAL:
                return few[0];
            case ALL_GREATEST:
                // The kernels fill up their last tile with this key.
                return Long.MAX_VALUE >> 64 - 8 * type.bytes;
            default:
                return random.nextLong();
        }
    }
}
