package ferrule.operations;

import static ferrule.operations.KeyPattern.pick;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.DeviceArray;
import ferrule.Scope;
import ferrule.testing.SharedDevice;
import java.util.SplittableRandom;

/** Holds a sort against the JDK's, bit for bit. Every array is an unaligned slice, whose neighbours must not change. */
abstract class SortChecks extends SharedDevice {
    private static final int MARGIN = 3;

    final SplittableRandom random = new SplittableRandom(18);

    void checkKeys(KeyType type, KeyPattern pattern, int length) {
        long[] keys = pattern.keys(type, length, random);
        try (Scope scope = gpu.scope()) {
            Slice slice = new Slice(scope, type, keys);
            scope.sort(slice.array);
            slice.assertHolds(pick(keys, type.order(keys, false)), pattern);
        }
    }

    void checkPairs(KeyType type, KeyType valueType, KeyPattern pattern, int length) {
        long[] keys = pattern.keys(type, length, random);
        long[] values = KeyPattern.RANDOM.keys(valueType, length, random);
        try (Scope scope = gpu.scope()) {
            Slice ofKeys = new Slice(scope, type, keys);
            Slice ofValues = new Slice(scope, valueType, values);
            scope.sort(ofKeys.array, ofValues.array);
            long[] order = type.order(keys, false);
            ofKeys.assertHolds(pick(keys, order), pattern);
            ofValues.assertHolds(pick(values, order), pattern);
        }
    }

    void checkIndexes(KeyType type, KeyPattern pattern, int length) {
        long[] keys = pattern.keys(type, length, random);
        try (Scope scope = gpu.scope()) {
            Slice slice = new Slice(scope, type, keys);
            assertArrayEquals(type.order(keys, false), scope.sortedIndexes(slice.array.readOnly()).toArray(),
                    "indexes of " + length + " " + pattern + " " + type);
            slice.assertHolds(keys, pattern);
        }
    }

    /** Elements between two margins of zeros. */
    private static final class Slice {
        final DeviceArray<?> array;

        private final KeyType type;
        private final DeviceArray<?> whole;

        Slice(Scope scope, KeyType type, long[] elements) {
            this.type = type;
            whole = type.upload(scope, withMargins(elements));
            array = whole.slice(MARGIN, MARGIN + elements.length);
        }

        void assertHolds(long[] expected, KeyPattern pattern) {
            assertArrayEquals(withMargins(expected), type.read(whole), expected.length + " " + pattern + " " + type);
        }

        private static long[] withMargins(long[] elements) {
            long[] all = new long[elements.length + 2 * MARGIN];
            System.arraycopy(elements, 0, all, MARGIN, elements.length);
            return all;
        }
    }
}
