package ferrule.pipelines;

import static ferrule.pipelines.Sample.bits;
import static ferrule.pipelines.Sample.call;
import static ferrule.testing.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.DoubleValues;
import ferrule.IntArray;
import ferrule.pipelines.Sample.Type;
import ferrule.testing.TestDevice;
import ferrule.testing.WithScope;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Histograms and sums by key, against exact arithmetic. */
class TalliesTest extends WithScope {
    /** Around the counts at which the cells have fewer copies, and leave shared memory. */
    private static final int[] COUNTS = {1, 7, 64, 65, 256, 257, 2048, 2049, 4096, 4097, 8192, 8193, 30_000};

    private final Random random = new Random(5);
    private int turn;

    private int nextCount() {
        return COUNTS[turn++ % COUNTS.length];
    }

    private static long[] histogram(LongStream values, int bins, long low, long high) {
        BigInteger width = BigInteger.valueOf(high).subtract(BigInteger.valueOf(low));
        long[] counts = new long[bins];
        values.filter(value -> value >= low && value < high).forEach(value -> counts[BigInteger.valueOf(value)
                .subtract(BigInteger.valueOf(low)).multiply(BigInteger.valueOf(bins)).divide(width).intValue()]++);
        return counts;
    }

    @ParameterizedTest
    @EnumSource(Type.class)
    void histogram(Type type) {
        Sample.each(scope, type, sample -> {
            int bins = nextCount();
            boolean isWhole = !type.isReal() && random.nextBoolean();
            long low = !isWhole ? -1 - random.nextInt(99) : type == Type.INT ? Integer.MIN_VALUE : Long.MIN_VALUE;
            long high = isWhole ? ~low : 1 + random.nextInt(3000);
            long[] expected = !type.isReal() ? histogram(sample.integers(), bins, low, high)
                    : histogram(sample.reals().filter(Double::isFinite).mapToLong(x -> (long) (x * 8)), bins, low * 8,
                            high * 8);
            Object values = sample.values(scope);
            assertArrayEquals(expected, bits(type == Type.LONG ? call(values, "histogram", bins, low, high)
                    : call(values, "histogram", bins, (int) low, (int) high)));
        });
    }

    @Test
    void integersAtAnEdgeFallOnItsRightSide() {
        for (int round = 0; round < 40; round++) {
            int bins = 1 + random.nextInt(500);
            boolean isInt = round % 2 == 0;
            long[] ends = random.longs(2).map(end -> end >> (isInt ? 32 : 0) + random.nextInt(30)).sorted().toArray();
            BigInteger width = BigInteger.valueOf(ends[1]).subtract(BigInteger.valueOf(ends[0]));
            long[] values = IntStream.range(0, 3 * bins + 3).mapToLong(i -> ends[0] + i % 3 - 1
                    + width.multiply(BigInteger.valueOf(i / 3)).divide(BigInteger.valueOf(bins)).longValue()).toArray();
            assertArrayEquals(histogram(Arrays.stream(values), bins, ends[0], ends[1]), (isInt
                    ? scope.values(scope.copyOf(Arrays.stream(values).mapToInt(x -> (int) x).toArray()))
                            .histogram(bins, (int) ends[0], (int) ends[1])
                    : scope.values(scope.copyOf(values)).histogram(bins, ends[0], ends[1])).toArray());
        }
    }

    @Test
    void realsAtAnEdgeFallOnItsRightSideAtAnyScale() {
        for (double unit : new double[] {49, 1, Double.MIN_VALUE, Double.MAX_VALUE / 4}) {
            double[] edges = {-3 * unit, -2 * unit, -unit, -0.0, unit, 2 * unit, 3 * unit};
            assertArrayEquals(new long[] {1, 1, 1, 1, 1, 1},
                    scope.values(scope.copyOf(edges)).histogram(6, edges[0], edges[6]).toArray(), "by " + unit);
        }
        assertArrayEquals(new long[] {0, 0, 1},
                scope.values(scope.copyOf(new double[] {Math.nextDown(1.0)})).histogram(3, 0, 1).toArray());
    }

    @ParameterizedTest
    @EnumSource(Type.class)
    void sumsByKey(Type type) {
        Sample.each(scope, type, sample -> {
            int count = nextCount();
            int[] keys = random.ints(sample.length + 1, 0, count).toArray();
            long[] integers = new long[count];
            double[] reals = new double[count];
            long[] values = bits(sample.host);
            int offset = turn % 2;
            for (int i = 0; i < sample.length; i++) {
                integers[keys[i + offset]] += values[i];
                reals[keys[i + offset]] += Double.longBitsToDouble(values[i]);
            }
            IntArray onDevice = scope.copyOf(keys).slice(offset, offset + sample.length);
            assertArrayEquals(type.isReal() ? bits(reals) : integers,
                    bits(call(sample.values(scope), "sumsByKey", onDevice, count)));
        });
    }

    @Test
    void eachKeysSumHasItsOwnScaleAndTheSameBitsOnEveryRun() {
        for (int count : new int[] {5, 3000, TestDevice.isGpu() ? 2_000_000 : 9000}) {
            int[] keys = random.ints(TestDevice.isGpu() ? 200_000 : 20_000, 0, count).toArray();
            double[] data = Arrays.stream(keys).mapToDouble(key -> Math.scalb(random.nextGaussian(),
                    key % 5 == 0 ? -1070 : key % 5 * 450 - 1000)).toArray();
            BigDecimal[] exact = new BigDecimal[count];
            Arrays.fill(exact, BigDecimal.ZERO);
            double[] magnitudes = new double[count];
            for (int i = 0; i < keys.length; i++) {
                exact[keys[i]] = exact[keys[i]].add(new BigDecimal(data[i]));
                magnitudes[keys[i]] += Math.abs(data[i]);
            }
            DoubleValues values = scope.values(scope.copyOf(data));
            double[] sums = values.sumsByKey(scope.copyOf(keys), count).toArray();
            for (int key = 0; key < count; key++) {
                assertEquals(exact[key].doubleValue(), sums[key], Math.ulp(sums[key]) + magnitudes[key] * 0x1p-70);
            }
            assertArrayEquals(sums, values.sumsByKey(scope.copyOf(keys), count).toArray());
        }
    }

    @Test
    void aSumByKeyOverflowsOnlyIfItsResultDoes() {
        double most = Double.MAX_VALUE;
        assertArrayEquals(new double[] {most, Double.POSITIVE_INFINITY, 0}, scope.values(scope.copyOf(
                new double[] {most, most, -most, most, most})).sumsByKey(scope.copyOf(new int[] {0, 0, 0, 1, 1}), 3)
                .toArray());
    }

    @Test
    void onlyTheKeysOfKeptValuesAreChecked() {
        IntArray keys = scope.copyOf(new int[] {1, -4, 1, 0});
        assertArrayEquals(new long[] {13, 22},
                scope.range(10, 14).filter(x -> x != 11).sumsByKey(keys, 2).toArray());
        assertFails(IndexOutOfBoundsException.class, () -> scope.range(10, 14).sumsByKey(keys, 2).toArray(),
                "The key -4 at index 1 is not from 0 up to 2");
        assertFails(IndexOutOfBoundsException.class,
                () -> scope.values(scope.doubles(4)).sumsByKey(scope.copyOf(new int[] {0, 0, 2, 0}), 2).toArray(),
                "The key 2 at index 2");
    }
}
