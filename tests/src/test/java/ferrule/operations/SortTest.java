package ferrule.operations;

import static ferrule.internal.sorting.Tuning.MOST_MERGED;
import static ferrule.internal.sorting.Tuning.RUN;
import static ferrule.operations.KeyPattern.pick;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.DeviceArray;
import ferrule.DoubleArray;
import ferrule.FloatArray;
import ferrule.Graph;
import ferrule.IntArray;
import ferrule.LongArray;
import ferrule.Scope;
import ferrule.internal.sorting.Tuning;
import ferrule.testing.TestDevice;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sorts at the lengths and with the keys where they could go wrong. */
class SortTest extends SortChecks {
    /** On a GPU, enough tiles that many run at once and look far back. */
    private static final int LONG_ARRAY = TestDevice.isGpu() ? 1_000_003 : 80_021;

    @Test
    void keysOfEveryLengthAroundALimit() {
        int turn = 0;
        for (int length : lengthsAroundLimits(Tuning.tile(4, 0))) {
            checkKeys(KeyType.INT, KeyPattern.RANDOM, length);
            checkKeys(KeyType.FLOAT, KeyPattern.number(turn++), length);
        }
    }

    @Test
    void theLongestMergeAndTheShortestRadixSort() {
        checkIndexes(KeyType.FLOAT, KeyPattern.CLOSE, MOST_MERGED);
        checkIndexes(KeyType.FLOAT, KeyPattern.CLOSE, MOST_MERGED + 1);
    }

    @Test
    void pairsAndIndexesOfEveryLengthAroundALimit() {
        for (int length : lengthsAroundLimits(Tuning.tile(4, 4))) {
            checkPairs(KeyType.INT, KeyType.FLOAT, KeyPattern.CLOSE, length);
        }
        for (int length : lengthsAroundLimits(Tuning.tile(4, 8))) {
            checkIndexes(KeyType.FLOAT, KeyPattern.SPECIAL, length);
        }
    }

    private static int[] lengthsAroundLimits(int tile) {
        return IntStream.concat(IntStream.of(1, 32, RUN, 2 * RUN, (MOST_MERGED / tile + 1) * tile)
                .flatMap(limit -> IntStream.of(limit - 1, limit, limit + 1)), IntStream.of(LONG_ARRAY)).toArray();
    }

    @ParameterizedTest
    @EnumSource
    void everyPatternKeepsEqualKeysInOrder(KeyPattern pattern) {
        for (int length : new int[] {700, 5000, MOST_MERGED + 777}) {
            checkPairs(KeyType.INT, KeyType.INT, pattern, length);
            checkIndexes(KeyType.FLOAT, pattern, length);
        }
    }

    /** Each row is a program to compile, so they cover every key and every size of value but not every pair. */
    @ParameterizedTest
    @CsvSource({"BYTE,", "BYTE,DOUBLE", "SHORT,BYTE", "INT,FLOAT16", "LONG,", "LONG,INT", "DOUBLE,LONG",
        "FLOAT16,LONG", "BFLOAT16,"})
    void everyTypeSorts(KeyType key, KeyType value) {
        int tile = Tuning.tile(key.bytes, value == null ? 0 : value.bytes);
        int wholeTiles = (MOST_MERGED / tile + 1) * tile;
        for (int length : new int[] {300, 3000, wholeTiles, TestDevice.isGpu() ? 40 * tile + 1 : wholeTiles + 1}) {
            KeyPattern pattern = length == wholeTiles ? KeyPattern.RANDOM : KeyPattern.SPECIAL;
            if (value == null) {
                checkKeys(key, pattern, length);
            } else {
                checkPairs(key, value, pattern, length);
            }
            if (value != null && value.bytes == Long.BYTES) {
                checkIndexes(key, pattern, length);
            }
        }
    }

    @Test
    void theOrderIsThatOfArraysSort() {
        float[] floats = {Float.NaN, 0f, -0f, Float.intBitsToFloat(0xffc00001), Float.POSITIVE_INFINITY, -1f,
            Float.MIN_VALUE, Float.NEGATIVE_INFINITY, -Float.MIN_VALUE, 0f, -0f, Float.MAX_VALUE};
        double[] doubles = IntStream.range(0, floats.length).mapToDouble(i -> floats[i]).toArray();
        try (Scope scope = gpu.scope()) {
            FloatArray sortedFloats = scope.copyOf(floats);
            DoubleArray sortedDoubles = scope.copyOf(doubles);
            scope.sort(sortedFloats);
            scope.sort(sortedDoubles, scope.longs(doubles.length));
            Arrays.sort(floats);
            Arrays.sort(doubles);
            assertArrayEquals(floats, sortedFloats.toArray());
            assertArrayEquals(doubles, sortedDoubles.toArray());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {500, 5000, MOST_MERGED + 1})
    void aGraphSortsNewDataAtEachLaunch(int length) {
        try (Scope scope = gpu.scope()) {
            FloatArray keys = scope.floats(length);
            LongArray indexes = scope.longs(length);
            DeviceArray<?> bytes = scope.bytes(length);
            try (Graph graph = gpu.captureScope(recording -> {
                indexes.copyFrom(recording.stream(), recording.sortedIndexes(keys));
                recording.sort(keys);
                recording.sort(bytes);
            })) {
                for (int launch = 0; launch < 3; launch++) {
                    long[] floats = KeyPattern.number(launch).keys(KeyType.FLOAT, length, random);
                    long[] narrow = KeyPattern.number(launch).keys(KeyType.BYTE, length, random);
                    KeyType.FLOAT.write(keys, floats);
                    KeyType.BYTE.write(bytes, narrow);
                    graph.launch(scope.stream());
                    long[] order = KeyType.FLOAT.order(floats, false);
                    assertArrayEquals(order, indexes.toArray());
                    assertArrayEquals(pick(floats, order), KeyType.FLOAT.read(keys));
                    Arrays.sort(narrow);
                    assertArrayEquals(narrow, KeyType.BYTE.read(bytes));
                }
            }
        }
    }

    /** On a GPU these compete for its multiprocessors, so that no sort has all its blocks running. */
    @Test
    void scopesSortSideBySide() {
        int[] keys = random.ints(TestDevice.isGpu() ? 8_000_000 : MOST_MERGED + 1).toArray();
        Scope[] scopes = IntStream.range(0, 4).mapToObj(i -> gpu.scope()).toArray(Scope[]::new);
        IntArray[] arrays = Arrays.stream(scopes).map(scope -> scope.copyOf(keys)).toArray(IntArray[]::new);
        for (int i = 0; i < scopes.length; i++) {
            scopes[i].sort(arrays[i]);
        }
        Arrays.sort(keys);
        for (int i = 0; i < scopes.length; i++) {
            assertArrayEquals(keys, arrays[i].toArray());
            scopes[i].close();
        }
    }
}
