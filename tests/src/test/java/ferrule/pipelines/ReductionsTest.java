package ferrule.pipelines;

import static ferrule.pipelines.Sample.call;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.FloatValues;
import ferrule.IntArray;
import ferrule.IntValues;
import ferrule.LongArray;
import ferrule.LongValues;
import ferrule.pipelines.Sample.Type;
import ferrule.testing.TestDevice;
import ferrule.testing.WithScope;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The operations that give one number, against the JDK's streams. */
class ReductionsTest extends WithScope {
    @ParameterizedTest
    @EnumSource(Type.class)
    void sumAndAverage(Type type) {
        Sample.each(scope, type, sample -> {
            Object values = sample.values(scope);
            assertEquals(type.isReal() ? (Object) sample.reals().sum() : (Object) sample.integers().sum(),
                    call(values, "sum"));
            assertEquals(type.isReal() ? sample.reals().average() : sample.integers().average(),
                    call(values, "average"));
        });
    }

    @ParameterizedTest
    @EnumSource(Type.class)
    void extremesAndTheirIndexes(Type type) {
        Sample.each(scope, type, sample -> {
            Object values = sample.values(scope);
            long[] bits = Sample.bits(sample.host);
            for (boolean isMax : new boolean[] {false, true}) {
                OptionalLong expected = type.isReal() ? bitsOf(isMax ? sample.reals().max() : sample.reals().min())
                        : isMax ? sample.integers().max() : sample.integers().min();
                assertEquals(expected, bitsOf(call(values, isMax ? "max" : "min")));
                assertEquals(LongStream.range(0, bits.length).filter(i -> bits[(int) i] == expected.getAsLong())
                        .findFirst(), call(values, isMax ? "indexOfMax" : "indexOfMin"));
            }
        });
    }

    private static OptionalLong bitsOf(Object optional) {
        if (optional instanceof OptionalInt) {
            OptionalInt value = (OptionalInt) optional;
            return value.isPresent() ? OptionalLong.of(value.getAsInt()) : OptionalLong.empty();
        } else if (optional instanceof OptionalDouble) {
            OptionalDouble value = (OptionalDouble) optional;
            return value.isPresent() ? OptionalLong.of(Double.doubleToLongBits(value.getAsDouble()))
                    : OptionalLong.empty();
        }
        return (OptionalLong) optional;
    }

    /** Composes two maps x -> a x + b, each as the halves of a long. That is associative, and not commutative. */
    static long compose(long first, long second) {
        int factor = (int) (second >> 32) | 1;
        return (long) (((int) (first >> 32) | 1) * factor) << 32 | (int) first * factor + (int) second & 0xffffffffL;
    }

    @Test
    void anOperatorMeetsTheValuesInOrder() {
        Sample.each(scope, Type.LONG, sample -> {
            LongValues values = scope.values((LongArray) sample.device).filter(x -> x % 3 != 1);
            LongValues.Operator operator = ReductionsTest::compose;
            assertEquals(sample.integers().filter(x -> x % 3 != 1).reduce(ReductionsTest::compose),
                    values.reduce(operator));
            assertEquals(sample.integers().filter(x -> x % 3 != 1).reduce(1L << 32, ReductionsTest::compose),
                    values.reduce(1L << 32, operator));
        });
    }

    @Test
    void anOperatorWorksForEachType() {
        int[] data = new Random(1).ints(5000, -99, 99).toArray();
        IntValues values = scope.values(scope.copyOf(data));
        assertEquals(Arrays.stream(data).reduce(7, (a, b) -> a ^ b), values.reduce(7, (a, b) -> a ^ b));
        assertEquals(data[data.length - 1], values.asFloats().reduce(Float.NaN, (a, b) -> b));
        assertEquals(OptionalDouble.of(data[0]), values.asDoubles().reduce((a, b) -> a));
    }

    @Test
    void anOperatorSeesNoValueFromBeyondTheEnd() {
        IntValues values = scope.values(scope.copyOf(new int[] {-5, Integer.MAX_VALUE}));
        assertEquals(OptionalInt.of(Integer.MAX_VALUE - 5), values.reduce(Math::addExact));
        assertEquals(Integer.MAX_VALUE - 5, values.scan(Math::addExact).get(1));
    }

    @Test
    void aChainIsFilteredMappedAndCounted() {
        Sample.each(scope, Type.INT, sample -> {
            IntValues odd = scope.values((IntArray) sample.device).filter(x -> (x & 1) != 0);
            int[] expected = Arrays.stream((int[]) sample.host).filter(x -> (x & 1) != 0).toArray();
            assertEquals(expected.length, odd.count());
            assertEquals(Arrays.stream(expected).map(x -> x * 3).mapToLong(x -> (long) x << 7).filter(x -> x > 0).sum(),
                    odd.map(x -> x * 3).mapToLong(x -> (long) x << 7).filter(x -> x > 0).sum());
        });
    }

    @Test
    void anIndexCountsTheElementsThatAFilterDrops() {
        IntValues values = scope.values(scope.copyOf(new int[] {1, 9, 4, 8, 4, 8})).filter(x -> x % 2 == 0);
        assertEquals(OptionalLong.of(2), values.indexOfMin());
        assertEquals(OptionalLong.of(3), values.indexOfMax());
        assertEquals(OptionalLong.empty(), values.filter(x -> x > 8).indexOfMax());
    }

    @Test
    void matchesAreAsInStreams() {
        for (int length : new int[] {0, 1, 3000}) {
            for (int limit : new int[] {0, 2999, 3000}) {
                IntValues.Predicate small = i -> i < limit;
                IntValues range = scope.range(0, length);
                assertEquals(IntStream.range(0, length).anyMatch(small::test), range.anyMatch(small));
                assertEquals(IntStream.range(0, length).allMatch(small::test), range.allMatch(small));
                assertEquals(IntStream.range(0, length).noneMatch(small::test), range.noneMatch(small));
            }
        }
    }

    @Test
    void narrowSourcesAreWidened() {
        Random random = new Random(2);
        for (int length : new int[] {1, 511, 513, 9000}) {
            byte[] bytes = new byte[length + 1];
            random.nextBytes(bytes);
            short[] shorts = new short[bytes.length];
            float[] floats = new float[bytes.length];
            long sum = 0;
            for (int i = 0; i < bytes.length; i++) {
                shorts[i] = (short) (bytes[i] * 200);
                floats[i] = bytes[i] / 4f;
                sum += bytes[i];
            }
            for (int from = 0; from < 2; sum -= bytes[from++]) {
                assertEquals(sum, scope.values(scope.copyOf(bytes).slice(from, bytes.length)).sum());
                assertEquals(sum * 200, scope.values(scope.copyOf(shorts).slice(from, bytes.length)).sum());
                assertEquals(sum / 4.0, scope.values(scope.float16s(floats).slice(from, bytes.length)).sum());
                assertEquals(sum / 4.0, scope.values(scope.bfloat16s(floats).slice(from, bytes.length)).sum());
            }
        }
    }

    @Test
    void aRangeIsAsInStreams() {
        for (int[] ends : new int[][] {{0, 0}, {5, 2}, {-700, 9000}, {Integer.MAX_VALUE - 9, Integer.MAX_VALUE}}) {
            assertEquals(IntStream.range(ends[0], ends[1]).asLongStream().sum(), scope.range(ends[0], ends[1]).sum());
            long from = ends[0] + (1L << 40);
            long to = ends[1] + (1L << 40);
            assertEquals(LongStream.range(from, to).sum(), scope.range(from, to).sum());
        }
        assertEquals(0, scope.range(Long.MAX_VALUE, Long.MIN_VALUE).sum());
    }

    @Test
    void aLambdaWithALoopGivesTheSameSum() {
        IntValues.ToInt steps = start -> {
            int count = 0;
            for (long n = start; n != 1; count++) {
                n = n % 2 == 0 ? n / 2 : 3 * n + 1;
            }
            return count;
        };
        assertEquals(IntStream.range(1, 1000).map(steps::apply).sum(), scope.range(1, 1000).map(steps).sum());
    }

    @Test
    void aSumOfFloatsIsCloseAndTheSameOnEveryRun() {
        float[] data = new float[TestDevice.isGpu() ? 20_000_003 : 60_003];
        Random random = new Random(3);
        for (int i = 0; i < data.length; i++) {
            data[i] = (float) Math.exp(random.nextGaussian() * 8);
        }
        FloatValues values = scope.values(scope.copyOf(data));
        double sum = values.sum();
        assertEquals(Sample.reals(data).sum(), sum, sum * 1e-14);
        assertTrue(IntStream.range(0, 5).allMatch(run -> values.sum() == sum));
        float most = Float.MAX_VALUE;
        assertEquals(2.0 * most, scope.values(scope.copyOf(new float[] {most, most})).sum());
    }
}
