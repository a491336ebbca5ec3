package ferrule.internal.pipelines;

import ferrule.internal.templates.Call;
import java.math.BigInteger;

/** Bins of equal width from a low end up to a high one, as {@code histogram.cuh} takes them. */
public final class Bins {
    /** Lifts a value that lies on an edge over what rounding takes from it. */
    private static final double NUDGE = 1 + 0x1p-50;

    final int count;

    private final long[] arguments;

    private Bins(int count, long... arguments) {
        this.count = count;
        this.arguments = arguments;
    }

    public static Bins of(int count, int low, int high) {
        return ofIntegers(count, low, high, Long.SIZE);
    }

    public static Bins of(int count, long low, long high) {
        return ofIntegers(count, low, high, 2 * Long.SIZE);
    }

    public static Bins of(int count, float low, float high) {
        return ofReals(count, low, high, Float.floatToRawIntBits(low), Float.floatToRawIntBits(high));
    }

    public static Bins of(int count, double low, double high) {
        return ofReals(count, low, high, Double.doubleToRawLongBits(low), Double.doubleToRawLongBits(high));
    }

    /** A fraction that is rounded up, with twice the bits of a distance, gives the exact quotient. */
    private static Bins ofIntegers(int count, long low, long high, int fractionBits) {
        require(count, low < high, low, high);
        BigInteger width = BigInteger.valueOf(high).subtract(BigInteger.valueOf(low));
        BigInteger perUnit = BigInteger.valueOf(count).shiftLeft(fractionBits).add(width).subtract(BigInteger.ONE)
                .divide(width).shiftLeft(2 * Long.SIZE - fractionBits);
        return new Bins(count, low, high, perUnit.shiftRight(2 * Long.SIZE).longValue(),
                perUnit.shiftRight(Long.SIZE).longValue(), perUnit.longValue());
    }

    private static Bins ofReals(int count, double low, double high, long lowBits, long highBits) {
        require(count, low < high && Double.isFinite(low) && Double.isFinite(high), low, high);
        // A power of two that keeps both the width and its reciprocal normal. No float needs one.
        double factor = high - low > 0x1p900 ? 0x1p-200 : high - low < 0x1p-900 ? 0x1p200 : 1;
        double perUnit = count / (high * factor - low * factor) * NUDGE;
        return new Bins(count, lowBits, highBits, Double.doubleToRawLongBits(perUnit),
                Double.doubleToRawLongBits(factor), 0);
    }

    private static void require(int count, boolean isRange, Number low, Number high) {
        if (count < 1) {
            throw new IllegalArgumentException("A histogram cannot have " + count + " bins");
        }
        if (!isRange) {
            throw new IllegalArgumentException("A histogram needs finite ends, the low one below the high one, not "
                    + low + " and " + high);
        }
    }

    Call addTo(Call call) {
        call.value(count);
        for (long argument : arguments) {
            call.value(argument);
        }
        return call;
    }
}
