package ferrule.math;

import static ferrule.testing.Failures.assertRefused;
import static jcuda.jcurand.JCurand.*;
import static jcuda.jcurand.curandRngType.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import jcuda.jcurand.JCurand;
import jcuda.jcurand.curandDirectionVectorSet;
import jcuda.jcurand.curandDiscreteDistribution;
import jcuda.jcurand.curandGenerator;
import jcuda.jcurand.curandOrdering;
import jcuda.jcurand.curandRngType;
import jcuda.libraryPropertyType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Each distribution has its moments and repeats by seed, from device and host generators. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class RandomTest {
    private static final int COUNT = 1 << 16;
    private static final int[] TYPES = {
        CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MTGP32,
        CURAND_RNG_QUASI_SCRAMBLED_SOBOL64,
    };
    private static final double LOG_NORMAL_MEAN = Math.exp(0.5 + 0.25 * 0.25 / 2);
    private static final double LOG_NORMAL_VARIANCE = Math.expm1(0.25 * 0.25) * LOG_NORMAL_MEAN * LOG_NORMAL_MEAN;

    private enum Distribution {
        BITS((g, p) -> curandGenerate(g, p, COUNT), b -> Integer.toUnsignedLong(b.getInt()) * 0x1p-32, 0.5, 1 / 12.0),
        LONG_BITS((g, p) -> curandGenerateLongLong(g, p, COUNT), b -> (b.getLong() >>> 11) * 0x1p-53, 0.5, 1 / 12.0),
        UNIFORM((g, p) -> curandGenerateUniform(g, p, COUNT), ByteBuffer::getFloat, 0.5, 1 / 12.0),
        UNIFORM_DOUBLE((g, p) -> curandGenerateUniformDouble(g, p, COUNT), ByteBuffer::getDouble, 0.5, 1 / 12.0),
        NORMAL((g, p) -> curandGenerateNormal(g, p, COUNT, 3, 2), ByteBuffer::getFloat, 3, 4),
        NORMAL_DOUBLE((g, p) -> curandGenerateNormalDouble(g, p, COUNT, 3, 2), ByteBuffer::getDouble, 3, 4),
        LOG_NORMAL((g, p) -> curandGenerateLogNormal(g, p, COUNT, 0.5f, 0.25f), ByteBuffer::getFloat,
                LOG_NORMAL_MEAN, LOG_NORMAL_VARIANCE),
        LOG_NORMAL_DOUBLE((g, p) -> curandGenerateLogNormalDouble(g, p, COUNT, 0.5, 0.25), ByteBuffer::getDouble,
                LOG_NORMAL_MEAN, LOG_NORMAL_VARIANCE),
        POISSON((g, p) -> curandGeneratePoisson(g, p, COUNT, 6.5), ByteBuffer::getInt, 6.5, 6.5);

        final BiConsumer<curandGenerator, Pointer> fill;
        final ToDoubleFunction<ByteBuffer> next;
        final double mean;
        final double variance;

        Distribution(BiConsumer<curandGenerator, Pointer> fill, ToDoubleFunction<ByteBuffer> next, double mean,
                double variance) {
            this.fill = fill;
            this.next = next;
            this.mean = mean;
            this.variance = variance;
        }

        double[] draw(curandGenerator generator, boolean onHost) {
            byte[] bytes = new byte[COUNT * Double.BYTES];
            if (onHost) {
                fill.accept(generator, Pointer.to(bytes));
            } else {
                CUdeviceptr memory = DeviceData.zeros(bytes.length);
                fill.accept(generator, memory);
                JCudaDriver.cuCtxSynchronize();
                bytes = DeviceData.bytes(memory, bytes.length);
            }
            ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
            return DoubleStream.generate(() -> next.applyAsDouble(buffer)).limit(COUNT).toArray();
        }
    }

    @BeforeEach
    void enableExceptions() {
        JCurand.setExceptionsEnabled(true);
        Cleanup.afterTest(() -> JCurand.setExceptionsEnabled(false));
    }

    @TestFactory
    Stream<DynamicTest> eachDistributionHasItsMomentsAndRepeats() {
        List<DynamicTest> tests = new ArrayList<>();
        for (int type : TYPES) {
            boolean isQuasi = type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64;
            for (Distribution distribution : Distribution.values()) {
                // Only the 64-bit Sobol generators give 64 bits, and they give no fewer.
                if (distribution != (isQuasi ? Distribution.BITS : Distribution.LONG_BITS)) {
                    tests.add(dynamicTest(curandRngType.stringFor(type) + " " + distribution,
                            () -> check(type, distribution, false)));
                }
            }
        }
        for (Distribution distribution : Distribution.values()) {
            int type = distribution == Distribution.LONG_BITS ? CURAND_RNG_QUASI_SOBOL64
                    : CURAND_RNG_PSEUDO_PHILOX4_32_10;
            tests.add(dynamicTest("on the host " + distribution, () -> check(type, distribution, true)));
        }
        return tests.stream();
    }

    private static void check(int type, Distribution distribution, boolean onHost) {
        double[] values = distribution.draw(generator(type, 1, onHost), onHost);
        double mean = Arrays.stream(values).average().getAsDouble();
        double variance = Arrays.stream(values).map(value -> (value - mean) * (value - mean)).average().getAsDouble();
        assertEquals(distribution.mean, mean, 5 * Math.sqrt(distribution.variance / COUNT), "mean");
        assertEquals(distribution.variance, variance, 0.04 * distribution.variance, "variance");
        assertArrayEquals(values, distribution.draw(generator(type, 1, onHost), onHost), "the same seed");
        assertFalse(Arrays.equals(values, distribution.draw(generator(type, 2, onHost), onHost)), "another seed");
    }

    @Test
    void hostAndDeviceGiveTheSameBitsFromAnOffset() {
        curandGenerator device = generator(CURAND_RNG_PSEUDO_PHILOX4_32_10, 5, false);
        curandGenerator host = generator(CURAND_RNG_PSEUDO_PHILOX4_32_10, 5, true);
        curandSetStream(device, MathFixtures.stream());
        for (curandGenerator generator : new curandGenerator[] {device, host}) {
            curandSetGeneratorOrdering(generator, curandOrdering.CURAND_ORDERING_PSEUDO_LEGACY);
            curandSetGeneratorOffset(generator, 1L << 33);
            curandGenerateSeeds(generator);
        }
        assertArrayEquals(Distribution.BITS.draw(host, true), Distribution.BITS.draw(device, false));
    }

    @Test
    void sobolPointsFollowFromTheDirectionVectors() {
        int[][][] vectors = new int[1][][];
        curandGetDirectionVectors32(vectors, curandDirectionVectorSet.CURAND_DIRECTION_VECTORS_32_JOEKUO6);
        curandGenerator generator = generator(CURAND_RNG_QUASI_SOBOL32, 0, true);
        curandSetQuasiRandomGeneratorDimensions(generator, 3);
        int[] points = new int[3 * 16];
        curandGenerate(generator, Pointer.to(points), points.length);
        int[] expected = IntStream.range(0, points.length).map(i -> {
            int gray = i % 16 ^ i % 16 >> 1;
            return IntStream.range(0, 4).map(bit -> (gray >> bit & 1) * vectors[0][i / 16][bit])
                    .reduce(0, (a, b) -> a ^ b);
        }).toArray();
        assertArrayEquals(expected, points);

        long[][][] wide = new long[1][][];
        curandGetDirectionVectors64(wide, curandDirectionVectorSet.CURAND_DIRECTION_VECTORS_64_JOEKUO6);
        assertEquals(vectors[0][19_999][9], (int) (wide[0][19_999][9] >>> 32));
    }

    @Test
    void aScrambledSequenceStartsAtItsConstant() {
        int[][] constants = new int[1][];
        int[] first = new int[1];
        curandGetScrambleConstants32(constants);
        curandGenerate(generator(CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, 0, true), Pointer.to(first), 1);
        assertEquals(constants[0][0], first[0]);
        long[][] wideConstants = new long[1][];
        long[] wideFirst = new long[1];
        curandGetScrambleConstants64(wideConstants);
        curandGenerateLongLong(generator(CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, 0, true), Pointer.to(wideFirst), 1);
        assertEquals(wideConstants[0][0], wideFirst[0]);
    }

    @Test
    void aDistributionIsMadeAndVersionsAgree() {
        curandDiscreteDistribution distribution = new curandDiscreteDistribution();
        curandCreatePoissonDistribution(4, distribution);
        assertNotEquals(new curandDiscreteDistribution(), distribution);
        curandDestroyDistribution(distribution);
        int[] version = new int[1];
        int[] major = new int[1];
        JCurand.initialize();
        curandGetVersion(version);
        curandGetProperty(libraryPropertyType.MAJOR_VERSION, major);
        assertEquals(version[0] / 1000, major[0]);
    }

    @Test
    void aFailureNamesItsCause() {
        curandGenerator generator = generator(CURAND_RNG_PSEUDO_XORWOW, 1, false);
        assertRefused(CudaException.class,
                "CURAND_STATUS_LENGTH_NOT_MULTIPLE in curandGenerateNormal\nA ps",
                () -> curandGenerateNormal(generator, DeviceData.zeros(16), 3, 0, 1));
    }

    /** A quasirandom generator has no seed, so it gets an offset. */
    private static curandGenerator generator(int type, long seed, boolean onHost) {
        curandGenerator generator = new curandGenerator();
        assertEquals(0, onHost ? curandCreateGeneratorHost(generator, type) : curandCreateGenerator(generator, type));
        Cleanup.afterTest(() -> curandDestroyGenerator(generator));
        assertEquals(0, type >= CURAND_RNG_QUASI_DEFAULT ? curandSetGeneratorOffset(generator, seed)
                : curandSetPseudoRandomGeneratorSeed(generator, seed));
        return generator;
    }
}
