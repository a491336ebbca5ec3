package ferrule.operations;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Body;
import ferrule.ByteArray;
import ferrule.DeviceArray;
import ferrule.DoubleArray;
import ferrule.FloatArray;
import ferrule.Graph;
import ferrule.IntArray;
import ferrule.LongArray;
import ferrule.RandomStream;
import ferrule.ShortArray;
import ferrule.UnsupportedKernelException;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithScope;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RandomStreamTest extends WithScope {
    private static final long SEED = 0x8123_4567_89AB_CDEFL;
    private static final long STREAM_OF_FILLS = -1;
    /** How far a normal number may be from the CPU's, as the manual says. */
    private static final double FLOAT_TOLERANCE = 2e-5;
    private static final double DOUBLE_TOLERANCE = 1e-13;
    /** On a GPU, the last takes threads through their loop again. */
    private static final int[] LENGTHS = {0, 1, 2, 3, 4, 5, 511, 513, 1023, 1024, 1025,
        TestDevice.isGpu() ? 9_000_003 : 4099};
    private static final int SAMPLES = 400_000;

    /** Philox4x32-10 for any counter, which a stream only reaches step by step. */
    private static int[] philox(int[] counter, int lowKey, int highKey) {
        int[] x = counter;
        for (int round = 0; round < 10; round++) {
            long p = Integer.toUnsignedLong(x[0]) * 0xD2511F53L;
            long q = Integer.toUnsignedLong(x[2]) * 0xCD9E8D57L;
            x = new int[] {(int) (q >> 32) ^ x[1] ^ lowKey + round * 0x9E3779B9, (int) q,
                (int) (p >> 32) ^ x[3] ^ highKey + round * 0xBB67AE85, (int) p};
        }
        return x;
    }

    private static int word(long seed, long index, long position) {
        long block = position / 4;
        return philox(new int[] {(int) block, (int) (block >> 32), (int) index, (int) (index >> 32)}, (int) seed,
                (int) (seed >> 32))[(int) (position % 4)];
    }

    @Test
    void theGeneratorGivesTheKnownAnswersOfPhilox() {
        assertArrayEquals(new int[] {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}, philox(new int[4], 0, 0));
        assertArrayEquals(new int[] {0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD},
                philox(new int[] {-1, -1, -1, -1}, -1, -1));
        assertArrayEquals(new int[] {0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1},
                philox(new int[] {0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344}, 0xA4093822, 0x299F31D0));
        Random random = new Random(1);
        for (int i = 0; i < 100; i++) {
            long seed = random.nextLong();
            long index = random.nextLong();
            RandomStream stream = new RandomStream(seed, index);
            for (int position = 0; position < 13; position++) {
                assertEquals(word(seed, index, position), stream.nextInt());
            }
        }
    }

    /** Programs rely on their seeds giving the same numbers in every release. */
    @Test
    void eachKindOfNumberTakesItsWordsInAFixedWay() {
        RandomStream stream = new RandomStream(0, 0);
        assertEquals(0x6627E8 / 0x1p24, stream.nextFloat());
        assertEquals(0xBC57AC4C_E169C58DL, stream.nextLong());
        long afterTheOddWord = (long) word(0, 0, 5) << 32 | Integer.toUnsignedLong(word(0, 0, 4));
        assertEquals((afterTheOddWord >>> 11) / 0x1p53, stream.nextDouble());
        assertEquals(Integer.toUnsignedLong(word(0, 0, 6)) * 1000 >> 32, stream.nextInt(1000));

        stream = new RandomStream(0, 0);
        double radius = Math.sqrt(-2 * Math.log(0x6627E8D5 / 0x1p32));
        assertEquals(radius * Math.cos(0xE169C58D * Math.PI / 0x1p31), stream.nextFloatGaussian(), 1e-6);
        assertEquals(radius * Math.sin(0xE169C58D * Math.PI / 0x1p31), stream.nextFloatGaussian(), 1e-6);
        stream = new RandomStream(0, 0);
        radius = Math.sqrt(-2 * Math.log(1 - 0xE169C58DL / 0x1p32));
        assertEquals(radius * Math.cos(0x9B00DBD8 * Math.PI / 0x1p31), stream.nextGaussian(), 1e-7);
        assertEquals(radius * Math.sin(0x9B00DBD8 * Math.PI / 0x1p31), stream.nextGaussian(), 1e-7);
    }

    /** Which numbers are drawn depends on the earlier ones, so the threads of a warp differ in their state. */
    private static long mixedDraws(long seed, long index) {
        RandomStream stream = new RandomStream(seed, index);
        long hash = 0;
        for (int i = 0; i < 12; i++) {
            int kind = stream.nextInt(5);
            hash = 31 * hash + (kind == 0 ? stream.nextInt() : kind == 1 ? stream.nextLong()
                    : kind == 2 ? Float.floatToIntBits(stream.nextFloat())
                    : kind == 3 ? Double.doubleToLongBits(stream.nextDouble()) : stream.nextInt(0x6000_0000));
        }
        return hash;
    }

    @Test
    void uniformNumbersInAKernelHaveTheBitsOfTheCpu() {
        long[] hashes = new long[300];
        long first = (1L << 32) - 100;
        gpu.forEach(hashes.length, i -> hashes[i] = mixedDraws(SEED, first + i));
        assertArrayEquals(LongStream.range(0, hashes.length).map(i -> mixedDraws(SEED, first + i)).toArray(), hashes);
    }

    private static void drawNormals(int index, float[] floats, double[] doubles) {
        RandomStream stream = new RandomStream(SEED, index);
        for (int i = 5 * index; i < 5 * index + 5; i++) {
            floats[i] = stream.nextFloatGaussian();
            doubles[i] = stream.nextGaussian();
        }
    }

    @Test
    void normalNumbersInAKernelAreCloseToThoseOfTheCpu() {
        int threads = TestDevice.isGpu() ? 200_000 : 300;
        float[] floats = new float[5 * threads];
        double[] doubles = new double[floats.length];
        gpu.forEach(threads, i -> drawNormals(i, floats, doubles));
        float[] expectedFloats = new float[floats.length];
        double[] expectedDoubles = new double[floats.length];
        IntStream.range(0, threads).forEach(i -> drawNormals(i, expectedFloats, expectedDoubles));
        assertArrayEquals(expectedFloats, floats, (float) FLOAT_TOLERANCE);
        assertArrayEquals(expectedDoubles, doubles, DOUBLE_TOLERANCE);
    }

    @Test
    void aKernelForFloatsCallsNoFunctionOfDoubles() {
        float[] out = new float[1];
        String source = gpu.sourceOf((Body.OfInt) i -> {
            RandomStream stream = new RandomStream(SEED, i);
            out[i] = stream.nextFloatGaussian() + stream.nextFloat();
        });
        assertTrue(source.contains("__logf") && !source.matches("(?s).*\\b(log|sin|cos|sqrt)\\(.*"), source);
    }

    @Test
    void threadsCannotShareAStream() {
        RandomStream outside = new RandomStream(1, 2);
        int[] out = new int[2];
        assertRefused(UnsupportedKernelException.class, "RandomStream",
                () -> gpu.forEach(2, i -> out[i] = outside.nextInt()));
    }

    @Test
    void aBoundMustBePositive() {
        assertWrong("The bound must be positive, but is 0", () -> new RandomStream(1, 2).nextInt(0));
        int[] bounds = {3, -7};
        assertWrong("The bound must be positive, but is -7",
                () -> gpu.forEach(2, i -> bounds[i] = new RandomStream(1, i).nextInt(bounds[i])));
    }

    @Test
    void integersAreThoseOfOneStream() {
        assertFills(scope::longs, array -> ((LongArray) array).toArray(), RandomStream::nextLong);
        assertFills(scope::ints, array -> Arrays.stream(((IntArray) array).toArray()).asLongStream().toArray(),
                RandomStream::nextInt);
        assertFills(scope::shorts, array -> {
            short[] values = ((ShortArray) array).toArray();
            return IntStream.range(0, values.length).mapToLong(i -> values[i]).toArray();
        }, stream -> (short) stream.nextInt());
        assertFills(scope::bytes, array -> {
            byte[] values = ((ByteArray) array).toArray();
            return IntStream.range(0, values.length).mapToLong(i -> values[i]).toArray();
        }, stream -> (byte) stream.nextInt());
    }

    private void assertFills(LongFunction<DeviceArray<?>> zeros,
            Function<DeviceArray<?>, long[]> read, ToLongFunction<RandomStream> next) {
        for (int length : LENGTHS) {
            int offset = length % 4 == 3 ? 0 : length % 3;
            long[] expected = new long[offset + length + 4];
            RandomStream stream = new RandomStream(SEED + length, STREAM_OF_FILLS);
            for (int i = 0; i < length; i++) {
                expected[offset + i] = next.applyAsLong(stream);
            }
            try (DeviceArray<?> array = zeros.apply(expected.length)) {
                scope.fillUniform(array.slice(offset, offset + length), SEED + length);
                assertArrayEquals(expected, read.apply(array), array + " from " + offset);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void uniformFillsAreThoseOfOneStreamRoundedDown(Precision precision) {
        assertFills(precision, false, 0, stream -> {
            double value = precision == Precision.DOUBLE ? stream.nextDouble() : stream.nextFloat();
            double step = 2 * precision.roundoff * Math.scalb(1.0, Math.max(Math.getExponent(value),
                    precision == Precision.FLOAT16 ? -14 : -100));
            return Math.floor(value / step) * step;
        });
    }

    @ParameterizedTest
    @EnumSource
    void normalFillsAreCloseToThoseOfOneStream(Precision precision) {
        boolean isDouble = precision == Precision.DOUBLE;
        assertFills(precision, true, isDouble ? DOUBLE_TOLERANCE : FLOAT_TOLERANCE,
                stream -> isDouble ? stream.nextGaussian() : stream.nextFloatGaussian());
    }

    private void assertFills(Precision precision, boolean isNormal, double tolerance,
            ToDoubleFunction<RandomStream> next) {
        for (int length : LENGTHS) {
            int offset = length % 4 == 3 ? 0 : length % 3;
            try (DeviceArray<?> array = precision.copyOf(scope, new double[offset + length + 4])) {
                if (isNormal) {
                    scope.fillNormal(array.slice(offset, offset + length), SEED);
                } else {
                    scope.fillUniform(array.slice(offset, offset + length), SEED);
                }
                double[] values = Precision.read(array);
                RandomStream stream = new RandomStream(SEED, STREAM_OF_FILLS);
                for (int i = 0; i < values.length; i++) {
                    double expected = i < offset || i >= offset + length ? 0 : next.applyAsDouble(stream);
                    double allowed = isNormal ? tolerance + precision.roundoff * Math.abs(expected) : 0;
                    if (!(Math.abs(values[i] - expected) <= allowed)) {
                        fail("Element " + i + " of " + array + " is " + values[i] + ", not " + expected);
                    }
                }
            }
        }
    }

    @Test
    void aFillDoesNotDependOnItsGrid() {
        // More groups than the simulator's grid has threads.
        IntArray array = scope.ints(4 * 4 * 64 * 256 + 5000);
        scope.fillUniform(array, 9);
        int[] values = array.toArray();
        for (int i = 0; i < values.length; i += 997) {
            assertEquals(word(9, STREAM_OF_FILLS, i), values[i]);
        }
    }

    @Test
    @NeedsGpu("the simulator is too slow for so many")
    void aFillPassesTwoToThe32Elements() {
        ByteArray array = scope.bytes((1L << 32) + 1003);
        scope.fillUniform(array, SEED);
        for (long start : new long[] {0, (1L << 31) - 500, array.length() - 2000}) {
            byte[] values = array.slice(start, start + 2000).toArray();
            for (int i = 0; i < values.length; i++) {
                assertEquals((byte) word(SEED, STREAM_OF_FILLS, start + i), values[i]);
            }
        }
    }

    @Test
    void aGraphRepeatsAFill() {
        DoubleArray array = scope.doubles(3);
        try (Graph graph = gpu.captureScope(captured -> captured.fillUniform(array, 5))) {
            assertArrayEquals(new double[3], array.toArray());
            graph.launch(scope.stream());
            assertEquals(new RandomStream(5, STREAM_OF_FILLS).nextDouble(), array.get(0));
        }
    }

    @Test
    void wrongArraysAreRefused() {
        assertWrong("floating-point numbers, not IntArray[3 x int]", () -> scope.fillNormal(scope.ints(3), 1));
        try (DeviceArray<char[]> text = gpu.allocate(char[].class, 3)) {
            assertWrong("use an array of numbers", () -> scope.fillUniform(text, 1));
        }
        FloatArray array = scope.floats(0);
        assertRefused(UnsupportedOperationException.class, "read-only", () -> scope.fillUniform(array.readOnly(), 1));
        array.close();
        assertRefused(IllegalStateException.class, "is closed", () -> scope.fillNormal(array, 1));
    }

    /** Along one stream, across the first numbers of neighbouring indexes, and across those of neighbouring seeds. */
    private static double[][] samples(ToDoubleFunction<RandomStream> next) {
        RandomStream one = new RandomStream(1, 0);
        return new double[][] {DoubleStream.generate(() -> next.applyAsDouble(one)).limit(SAMPLES).toArray(),
            LongStream.range(0, SAMPLES).mapToDouble(i -> next.applyAsDouble(new RandomStream(2, i))).toArray(),
            LongStream.range(0, SAMPLES).mapToDouble(i -> next.applyAsDouble(new RandomStream(i, 0))).toArray()};
    }

    @Test
    void uniformNumbersAreUniformAndIndependent() {
        // Without its rejections, a bound of 3 * 2^29 would make every third result less likely by a third.
        for (ToDoubleFunction<RandomStream> next : Arrays.<ToDoubleFunction<RandomStream>>asList(
                RandomStream::nextFloat, RandomStream::nextDouble, stream -> (stream.nextInt() & 0xFFFF) / 0x1p16,
                stream -> stream.nextInt(3 << 29) % 48 / 48.0 + 0.01)) {
            Arrays.stream(samples(next)).forEach(RandomStreamTest::assertUniformInPairs);
        }
    }

    @Test
    void normalNumbersAreNormalAndIndependent() {
        for (ToDoubleFunction<RandomStream> next : Arrays.<ToDoubleFunction<RandomStream>>asList(
                RandomStream::nextGaussian, RandomStream::nextFloatGaussian)) {
            for (double[] values : samples(next)) {
                double error = 5 / Math.sqrt(SAMPLES);
                assertEquals(0, Arrays.stream(values).sum() / SAMPLES, error);
                assertEquals(1, Arrays.stream(values).map(x -> x * x).sum() / SAMPLES, error * Math.sqrt(2));
                assertEquals(3, Arrays.stream(values).map(x -> x * x * x * x).sum() / SAMPLES, error * Math.sqrt(96));
                double inTails = 2 * normalBelow(-3.5) * SAMPLES;
                assertEquals(inTails, Arrays.stream(values).filter(x -> Math.abs(x) > 3.5).count(),
                        5 * Math.sqrt(inTails));
                assertUniformInPairs(Arrays.stream(values).map(RandomStreamTest::normalBelow).toArray());
            }
        }
    }

    private static double normalBelow(double x) {
        double sum = 0;
        double term = x;
        for (int i = 3; sum + term != sum; i += 2) {
            sum += term;
            term *= x * x / i;
        }
        return 0.5 + sum * Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
    }

    /** Pearson's test of neighbours in a square of cells, within five standard deviations. */
    private static void assertUniformInPairs(double[] values) {
        int side = 48;
        int[] counts = new int[side * side];
        for (int i = 0; i < values.length; i += 2) {
            counts[(int) (values[i] * side) * side + (int) (values[i + 1] * side)]++;
        }
        double expected = values.length / 2.0 / counts.length;
        double chiSquare = Arrays.stream(counts).mapToDouble(n -> (n - expected) * (n - expected) / expected).sum();
        assertEquals(counts.length - 1, chiSquare, 5 * Math.sqrt(2.0 * (counts.length - 1)));
    }
}
