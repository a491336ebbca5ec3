package ferrule.lambdas;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * NVIDIA's assembler can compile {@code b + (-a >> k)} as {@code b - (a >> k)} when {@code a} is the low half of a
 * {@code long}. The translator avoids that; only a GPU shows whether it still does.
 */
class NegationTest extends WithDevice {
    private static final long[] NUMBERS = LongStream.of(0, 1, 3, 128, 1 << 18, Integer.MAX_VALUE, 1L << 31, 1L << 32,
            0x123456789ABCDEFL, Long.MAX_VALUE).flatMap(n -> LongStream.of(n, -n, ~n)).toArray();

    private interface Unary {
        int of(long wide);
    }

    private static void assertEveryUseAgrees(Unary unary) {
        long[] numbers = NUMBERS.clone();
        assertAsOnJvm(numbers.length * 12, i -> {
            long wide = numbers[i / 12];
            return wide * wide ^ use(i % 12, unary, wide, i);
        });
    }

    /** Each case applies the operation itself, so that it has one use and can be folded into it. */
    private static int use(int which, Unary unary, long wide, int b) {
        switch (which) {
            case 0:
                return b + (unary.of(wide) >> 18);
            case 1:
                return b + (unary.of(wide + b) >> 1);
            case 2:
                return b + (unary.of(wide * 3) < 0 ? -1 : 0);
            case 3:
                return b + (unary.of(wide ^ b) >>> 5);
            case 4:
                return b + unary.of(wide * 5) / 2;
            case 5:
                return b - unary.of(wide * 7) / 8;
            case 6:
                return b + unary.of(wide * 9) % 4;
            case 7:
                return b + (int) ((long) unary.of(wide * 11) >> 7);
            case 8:
                return b + ((short) unary.of(wide * 13) >> 3);
            case 9:
                return b + Math.min(unary.of(wide * 15), b) + Math.max(unary.of(wide * 17), b);
            case 10:
                return b + (unary.of(wide * 19) << 3);
            default:
                return b + (unary.of(wide * 21) >> b);
        }
    }

    @Test
    void writtenAsANegation() {
        assertEveryUseAgrees(wide -> -(int) wide);
        assertEveryUseAgrees(wide -> (int) -wide);
        assertEveryUseAgrees(wide -> (int) wide * -1);
        assertEveryUseAgrees(wide -> (int) wide / -1);
    }

    @Test
    void simplifiedToANegation() {
        assertEveryUseAgrees(wide -> ~(int) wide + 1);
        assertEveryUseAgrees(wide -> (int) wide - 2 * (int) wide);
    }

    @Test
    void otherOperationsThatFoldIntoAnOperand() {
        assertEveryUseAgrees(wide -> ~(int) wide);
        assertEveryUseAgrees(wide -> Math.abs((int) wide));
        assertEveryUseAgrees(wide -> (byte) wide);
    }
}
