package ferrule.pipelines;

import static ferrule.pipelines.Sample.bits;
import static ferrule.pipelines.Sample.call;
import static ferrule.testing.Pools.settledUse;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.DoubleArray;
import ferrule.DoubleValues;
import ferrule.FloatArray;
import ferrule.IntArray;
import ferrule.IntValues;
import ferrule.LongArray;
import ferrule.Scope;
import ferrule.pipelines.Sample.Type;
import ferrule.testing.TestDevice;
import ferrule.testing.WithScope;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The operations that give values in order, against the JDK's streams and {@code Arrays.parallelPrefix}. */
class SequencesTest extends WithScope {
    @ParameterizedTest
    @EnumSource(Type.class)
    void prefixSums(Type type) {
        Sample.each(scope, type, sample -> {
            long[] expected;
            if (type.isReal()) {
                double[] sums = sample.reals().toArray();
                Arrays.parallelPrefix(sums, Double::sum);
                expected = bits(Arrays.stream(sums).map(sum -> type == Type.FLOAT ? (float) sum : sum).toArray());
            } else {
                long[] sums = sample.integers().toArray();
                Arrays.parallelPrefix(sums, Long::sum);
                expected = Arrays.stream(sums).map(sum -> type == Type.INT ? (int) sum : sum).toArray();
            }
            assertArrayEquals(expected, bits(call(sample.values(scope), "prefixSums")));
        });
    }

    @ParameterizedTest
    @EnumSource(Type.class)
    void aFilterKeepsTheOrder(Type type) {
        Sample.each(scope, type, sample -> {
            Object expected = type.isReal() ? sample.reals().filter(x -> !(x > 0)).toArray()
                    : sample.integers().filter(x -> x <= 0).toArray();
            assertArrayEquals(bits(expected), bits(notPositive(sample)));
        });
    }

    private Object notPositive(Sample sample) {
        switch (sample.type) {
            case INT:
                return scope.values((IntArray) sample.device).filter(x -> x <= 0).toArray();
            case LONG:
                return scope.values((LongArray) sample.device).filter(x -> x <= 0).toArray();
            case FLOAT:
                return scope.values((FloatArray) sample.device).filter(x -> !(x > 0)).toArray();
            default:
                return scope.values((DoubleArray) sample.device).filter(x -> !(x > 0)).toArray();
        }
    }

    @Test
    void aScanMeetsTheValuesInOrder() {
        Sample.each(scope, Type.LONG, sample -> {
            long[] expected = sample.integers().toArray();
            Arrays.parallelPrefix(expected, ReductionsTest::compose);
            assertArrayEquals(expected,
                    scope.values((LongArray) sample.device).scan(ReductionsTest::compose).toArray());
        });
    }

    @Test
    void aScanFollowsAFilter() {
        int[] data = new Random(1).ints(20_000, 0, 1 << 20).toArray();
        IntValues even = scope.values(scope.copyOf(data)).filter(x -> x % 2 == 0);
        int[] expected = Arrays.stream(data).filter(x -> x % 2 == 0).toArray();
        Arrays.parallelPrefix(expected, Math::max);
        assertArrayEquals(expected, even.scan(Math::max).toArray());
        assertArrayEquals(new int[0], even.filter(x -> x < 0).prefixSums().toArray());
    }

    @Test
    void aMapChangesTheType() {
        Sample.each(scope, Type.INT, sample -> assertArrayEquals(
                Arrays.stream((int[]) sample.host).mapToDouble(x -> x / 3.0).toArray(),
                scope.values((IntArray) sample.device).mapToDouble(x -> x / 3.0).toArray()));
    }

    @Test
    void conversionsAreJavas() {
        long odd = (1L << 53) + (1L << 29) + 1;
        LongArray longs = scope.copyOf(new long[] {odd, -7});
        assertArrayEquals(new double[] {(float) odd, -7}, scope.values(longs).asFloats().asDoubles().toArray());
        assertArrayEquals(new int[] {Integer.MAX_VALUE, -7},
                scope.values(longs).asDoubles().mapToInt(x -> (int) x).toArray());
        assertArrayEquals(new long[] {-128, 127},
                scope.values(scope.copyOf(new byte[] {-128, 127})).asLongs().toArray());
        assertArrayEquals(new float[] {0.5f, -2}, scope.values(scope.float16s(new float[] {0.5f, -2})).toArray());
    }

    @Test
    void aRangeReadsCapturedArraysOfBothKinds() {
        int[] quantities = new Random(2).ints(7000, 0, 10).toArray();
        double[] prices = new Random(3).doubles(7000).toArray();
        DoubleArray price = scope.copyOf(prices);
        assertArrayEquals(IntStream.range(3, 7000).filter(i -> quantities[i] > 4).mapToDouble(i -> prices[i]).toArray(),
                scope.range(3, 7000).filter(i -> quantities[i] > 4).mapToDouble(i -> price.get(i)).toArray());
    }

    @Test
    void aSliceIsWrittenInPlaceAndNothingAroundIt() {
        for (int length : new int[] {1, 511, 512, 513, 20_000}) {
            int[] data = new Random(length).ints(length + 2, 1, 100).toArray();
            IntArray whole = scope.copyOf(data);
            IntArray inner = whole.slice(1, length + 1);
            scope.values(inner).map(x -> -x).copyInto(inner);
            Arrays.setAll(data, i -> i > 0 && i <= length ? -data[i] : data[i]);
            assertArrayEquals(data, whole.toArray());

            LongArray count = scope.longs(1);
            scope.values(inner).filter(x -> x < -50).copyInto(inner, count);
            int[] kept = Arrays.stream(data).filter(x -> x < -50).toArray();
            System.arraycopy(kept, 0, data, 1, kept.length);
            assertEquals(kept.length, count.get(0));
            assertArrayEquals(data, whole.toArray());
        }
    }

    @Test
    void valuesThatDoNotFitAreCountedAndNotWritten() {
        IntArray room = scope.ints(3001);
        LongArray count = scope.longs(1);
        scope.range(0, 20_000).filter(i -> i % 2 == 1).copyInto(room.slice(0, 3000), count);
        assertEquals(10_000, count.get(0));
        assertArrayEquals(IntStream.range(0, 3001).map(i -> i < 3000 ? 2 * i + 1 : 0).toArray(), room.toArray());
    }

    @Test
    void aFiltersResultOutlivesItsScopeAndHoldsLittleMoreThanItsValues() {
        for (int limit : new int[] {10, 30_000}) {
            long before = settledUse(gpu);
            IntArray kept;
            try (Scope inner = gpu.scope()) {
                kept = inner.keep(inner.range(0, 40_000).filter(i -> i < limit).toDevice());
            }
            assertArrayEquals(IntStream.range(0, limit).toArray(), kept.toArray());
            gpu.synchronize();
            assertTrue(settledUse(gpu) - before <= 4096 + 16L * limit, gpu.memoryUsage().toString());
            kept.close();
        }
    }

    @Test
    void prefixSumsOfDoublesAreCloseAndTheSameOnEveryRun() {
        double[] data = new Random(4).doubles(TestDevice.isGpu() ? 20_000_003 : 200_003).toArray();
        DoubleValues values = scope.values(scope.copyOf(data));
        double[] first = values.prefixSums().toArray();
        Arrays.parallelPrefix(data, Double::sum);
        assertTrue(IntStream.range(0, data.length).allMatch(i -> Math.abs(first[i] - data[i]) <= data[i] * 1e-11));
        for (int run = 0; run < 3; run++) {
            assertArrayEquals(first, values.prefixSums().toArray());
        }
    }
}
