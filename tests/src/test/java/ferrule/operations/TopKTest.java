package ferrule.operations;

import static ferrule.internal.sorting.Tuning.FEW;
import static ferrule.internal.sorting.Tuning.LOADS;
import static ferrule.internal.sorting.Tuning.MOST_MERGED;
import static ferrule.internal.sorting.Tuning.RUN;
import static ferrule.internal.sorting.Tuning.WIDE_BLOCK;
import static ferrule.operations.KeyPattern.pick;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.DeviceArray;
import ferrule.FloatArray;
import ferrule.Graph;
import ferrule.LongArray;
import ferrule.Scope;
import ferrule.TopK;
import ferrule.testing.SharedDevice;
import ferrule.testing.TestDevice;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Top-k against the start of the JDK's stable sort in falling order, bit for bit. */
class TopKTest extends SharedDevice {
    /** What one block selects from without a tree. */
    private static final int ONE_BLOCK = WIDE_BLOCK * LOADS;

    private final SplittableRandom random = new SplittableRandom(18);

    @Test
    void everyLengthAroundALimit() {
        for (int length : new int[] {0, 1, 2, 9, FEW, FEW + 1, ONE_BLOCK - 1, ONE_BLOCK, ONE_BLOCK + 1}) {
            check(KeyType.FLOAT, KeyPattern.SPECIAL, length, 0, 1, 10, FEW, FEW + 1, Integer.MAX_VALUE);
        }
    }

    /** The tree narrows as k passes each power of two, and the chosen keys are sorted in three ways. */
    @Test
    void everyKAroundALimit() {
        check(KeyType.FLOAT, KeyPattern.RANDOM, MOST_MERGED + 5000, 31, 32, 33, 64, 65, 128, 129, FEW - 1, FEW, FEW + 1,
                RUN, RUN + 1, MOST_MERGED + 1);
    }

    @Test
    void treesOfSeveralLevels() {
        int twoLevels = ONE_BLOCK * (ONE_BLOCK / FEW) + 1;
        check(KeyType.FLOAT, KeyPattern.CLOSE, twoLevels - 1, FEW);
        check(KeyType.FLOAT, KeyPattern.RANDOM, twoLevels, 10, FEW, 1000);
        if (TestDevice.isGpu()) {
            check(KeyType.FLOAT, KeyPattern.CLOSE, 3_000_001, 1, 10, 100, FEW, 1000, 100_000);
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyPatternGivesEqualKeysByRisingIndex(KeyPattern pattern) {
        check(KeyType.FLOAT, pattern, 20_011, 1, 10, 200, 3000);
        check(KeyType.LONG, pattern, 9001, 10, 300);
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeIsSelected(KeyType type) {
        check(type, KeyPattern.SPECIAL, 100, 90);
        check(type, KeyPattern.SPECIAL, 9001, 8000);
        check(type, KeyPattern.RANDOM, 9001, 10, FEW, 500);
    }

    @ParameterizedTest
    @ValueSource(ints = {10, FEW + 1})
    void aGraphSelectsFromNewDataAtEachLaunch(int k) {
        try (Scope scope = gpu.scope()) {
            FloatArray keys = scope.floats(20_000);
            LongArray indexes = scope.longs(k);
            try (Graph graph = gpu.captureScope(
                    recording -> indexes.copyFrom(recording.stream(), recording.topK(keys, k).indexes()))) {
                for (int launch = 0; launch < 3; launch++) {
                    long[] floats = KeyPattern.number(launch).keys(KeyType.FLOAT, 20_000, random);
                    KeyType.FLOAT.write(keys, floats);
                    graph.launch(scope.stream());
                    assertArrayEquals(Arrays.copyOf(KeyType.FLOAT.order(floats, true), k), indexes.toArray());
                }
            }
        }
    }

    /** The keys are an unaligned slice between the greatest keys there are, which must not be seen. */
    private void check(KeyType type, KeyPattern pattern, int length, int... ks) {
        long[] keys = pattern.keys(type, length, random);
        long[] order = type.order(keys, true);
        long[] all = KeyPattern.ALL_GREATEST.keys(type, length + 2, random);
        System.arraycopy(keys, 0, all, 1, length);
        try (Scope scope = gpu.scope()) {
            DeviceArray<?> whole = type.upload(scope, all);
            for (int k : ks) {
                TopK<DeviceArray<?>> top = scope.topK(whole.slice(1, 1 + length).readOnly(), k);
                long[] expected = Arrays.copyOf(order, Math.min(k, length));
                String what = "top " + k + " of " + length + " " + pattern + " " + type;
                assertArrayEquals(expected, top.indexes().toArray(), what);
                assertArrayEquals(pick(keys, expected), type.read(top.values()), what);
                assertEquals(whole.getClass(), top.values().getClass());
            }
            assertArrayEquals(all, type.read(whole));
        }
    }
}
