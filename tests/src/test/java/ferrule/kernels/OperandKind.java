package ferrule.kernels;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * The values that an operand takes: first every pair of edge cases for the first two inputs, then seeded random ones.
 * The recorded checksums depend on these values.
 */
enum OperandKind {
    PRED(1), S8(8), U8(8), B16(16), S16(16), U16(16), B32(32), S32(32), U32(32), B64(64), S64(64), U64(64),
    S16X2(16, 0, 2), U16X2(16, 0, 2),
    F16(16, 10, 1), BF16(16, 7, 1), F32(32, 23, 1), F64(64, 52, 1), F16X2(16, 10, 2), BF16X2(16, 7, 2),
    /** A bit position or length, up to 255. */
    COUNT(32),
    /** A float between -pi and pi. */
    ANGLE(32, 23, 1);

    static final int SAMPLES = 2048;

    private static final int EDGES = 32;

    final int elements;
    private final int bits;
    private final int fractionBits;
    private final long[][] samples = new long[Form.INPUTS.length()][];

    OperandKind(int bits) {
        this(bits, 0, 1);
    }

    OperandKind(int bits, int fractionBits, int elements) {
        this.bits = bits;
        this.fractionBits = fractionBits;
        this.elements = elements;
    }

    /** Predicates and bytes are kept in wider registers. */
    int registerBits() {
        return Math.max(16, bits * elements);
    }

    synchronized long[] samples(int input) {
        if (samples[input] == null) {
            Random random = new Random(name().hashCode() * 31L + input);
            long[] edges = edges();
            samples[input] = new long[SAMPLES];
            for (int i = 0; i < SAMPLES; i++) {
                int edge = input == 0 ? i / EDGES : input == 1 ? i % EDGES : random.nextInt(2 * EDGES);
                long value = i < EDGES * EDGES && edge < EDGES ? edges[edge % edges.length] : random(random);
                long upper = random.nextBoolean() ? edges[random.nextInt(edges.length)] : random(random);
                samples[input][i] = value & mask() | (elements == 2 ? (upper & mask()) << bits : 0);
            }
        }
        return samples[input];
    }

    /** Replaces each NaN by one pattern, because the simulator does not model their signs and payloads. */
    long canonical(long value) {
        long result = value;
        for (int shift = 0; fractionBits > 0 && shift < bits * elements; shift += bits) {
            if ((value >>> shift & mask() >>> 1) > infinity()) {
                result |= mask() << shift;
            }
        }
        return result;
    }

    double decode(long value, int element) {
        long own = value >>> element * bits;
        long magnitude = own & mask() >>> 1;
        int exponent = (int) (magnitude >>> fractionBits);
        long significand = magnitude & (1L << fractionBits) - 1 | (exponent > 0 ? 1L << fractionBits : 0);
        double number = Math.scalb((double) significand, Math.max(exponent, 1) - bias() - fractionBits);
        if (magnitude >= infinity()) {
            number = magnitude == infinity() ? Double.POSITIVE_INFINITY : Double.NaN;
        }
        return (own >>> bits - 1 & 1) == 0 ? number : -number;
    }

    double leastNormal() {
        return decode(1L << fractionBits, 0);
    }

    double greatest() {
        return decode(infinity() - 1, 0);
    }

    private long mask() {
        return -1L >>> 64 - bits;
    }

    private long infinity() {
        return mask() >>> 1 & -1L << fractionBits;
    }

    private int bias() {
        return (int) (infinity() >>> fractionBits + 1);
    }

    private long[] edges() {
        long sign = 1L << bits - 1;
        if (this == COUNT) {
            return new long[] {0, 1, 2, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 128, 255};
        } else if (this == ANGLE) {
            return DoubleStream.of(0, -0.0, 1e-40, 1e-5, Math.PI / 2, Math.PI, -Math.PI)
                    .mapToLong(angle -> Float.floatToIntBits((float) angle)).toArray();
        } else if (fractionBits == 0) {
            return new long[] {0, 1, 2, 3, -1, -2, sign, sign - 1, sign + 1, 127, 128, 255, 256, -128, -129, 32767,
                32768, 65535, 65536, -32768, -32769, 65520, 0x7fffff, 0x800000, 0x1000001, 0x7fffffffL, 0x80000000L,
                0xffffffffL, -0x80000001L, (1L << 53) + 1, 0x5555555555555555L, 0x807f80ff00ff7f01L};
        }
        long unit = 1L << fractionBits;
        long one = bias() * unit;
        long twoToThe31 = Math.min(one + 31 * unit, infinity() - unit);
        long[] positive = {0, 1, unit - 1, unit, unit + 1, one - unit, one - 1, one, one + 1, one + unit / 2,
            one + unit + unit / 4, twoToThe31, infinity() - 2 * unit, infinity() - 1, infinity(),
            infinity() + unit / 2};
        return LongStream.concat(Arrays.stream(positive), Arrays.stream(positive).map(edge -> edge | sign)).toArray();
    }

    private long random(Random random) {
        if (this == COUNT) {
            return random.nextInt(70);
        } else if (this == ANGLE) {
            return Float.floatToIntBits((float) ((2 * random.nextDouble() - 1) * Math.PI));
        } else if (fractionBits == 0) {
            return random.nextBoolean() ? random.nextLong() : random.nextLong() >> 63 - random.nextInt(bits);
        }
        int limit = 2 * bias();
        // Near 1 operands overlap; the other ranges reach every integer width and each narrower format's limits.
        int[] exponents = {bias() - 2 + random.nextInt(5), bias() - 2 + random.nextInt(5), bias() + random.nextInt(66),
            bias() - 27 + random.nextInt(45), bias() - 152 + random.nextInt(30), random.nextInt(3),
            random.nextInt(limit + 1)};
        long exponent = Math.floorMod(exponents[random.nextInt(exponents.length)], limit + 1);
        // Short fractions make ties.
        long fraction = random.nextLong() << (random.nextBoolean() ? 0 : random.nextInt(fractionBits));
        return (random.nextBoolean() ? 1L << bits - 1 : 0) | exponent << fractionBits
                | fraction & (1L << fractionBits) - 1;
    }
}
