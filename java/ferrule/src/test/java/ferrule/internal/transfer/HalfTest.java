package ferrule.internal.transfer;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class HalfTest {
    @Test
    void everyHalfHasItsValueAndFloatsRoundToTheNearestEven() {
        for (Half half : Half.values()) {
            int fraction = half == Half.FLOAT16 ? 10 : 7;
            int infinity = 0x7FFF >> fraction << fraction;
            IntFunction<Double> exact = bits -> Math.scalb((double) (bits & (1 << fraction) - 1
                    | (bits >> fraction == 0 ? 0 : 1 << fraction)),
                    Math.max(1, bits >> fraction) - (infinity >> fraction) / 2 - fraction);
            for (int bits = 0; bits < infinity; bits++) {
                float value = exact.apply(bits).floatValue();
                float tie = (float) ((exact.apply(bits) + exact.apply(bits + 1)) / 2);
                assertEquals(-value, half.toFloat((short) (bits | 0x8000)));
                assertEquals((short) (bits | 0x8000), half.toBits(-value));
                assertEquals(bits, half.toBits(Math.nextDown(tie)));
                assertEquals(bits + bits % 2, half.toBits(tie));
                assertEquals(bits + 1, half.toBits(Math.nextUp(tie)));
            }
            for (float special : new float[] {Float.NaN, Float.intBitsToFloat(0x7F80_0001), Float.NEGATIVE_INFINITY}) {
                assertEquals(special, half.toFloat(half.toBits(special)));
            }
        }
    }
}
