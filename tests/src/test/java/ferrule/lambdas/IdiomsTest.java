package ferrule.lambdas;

import static ferrule.testing.Failures.assertFails;

import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Code that the translator treats specially, or whose results a GPU would not give by itself. */
class IdiomsTest extends WithDevice {
    private static final double[] DOUBLES = {Double.NaN, Double.POSITIVE_INFINITY, -0.0, Double.MIN_VALUE, 0.1};
    private static final float[] FLOATS = {Float.NaN, Float.NEGATIVE_INFINITY, -0f, Float.MIN_VALUE};
    private static final long[] LONGS = {Long.MIN_VALUE, -1, 7};
    private static final char[] CHARS = {'a', Character.MAX_VALUE};
    private static final boolean[] NONE = {};

    @Test
    void tablesOfSpecialValues() {
        assertAsOnJvm(20, i -> bits(DOUBLES[i % 5]) + 3 * bits(FLOATS[i % 4]) + LONGS[i % 3] + CHARS[i & 1]
                + NONE.length);
    }

    @Test
    void powersOfWholeNumbersAreExact() {
        assertAsOnJvm(40, i -> bits(Math.pow(2, 55 * i - 1100)) + bits(Math.pow(10, i % 23))
                + bits(Math.pow(-3, i % 30)) + bits(Math.pow(-0.0, i - 20)) + bits(Math.pow(-4, -i))
                + bits(Math.log10(Math.pow(10, i % 23))));
    }

    @Test
    void absoluteValuesAndFlooredRemaindersAtTheExtremes() {
        assertAsOnJvm(27, i -> Math.floorMod(LONGS[i % 3], LONGS[i / 3 % 3]) + 3 * Math.abs(LONGS[i / 9])
                + Math.floorMod(Integer.MIN_VALUE + i / 2, i % 5 * 2 - 5) + Math.abs(Integer.MIN_VALUE + i));
    }

    private static long gcd(long a, int depth, long b) {
        return b == 0 ? a * 100 + depth : gcd(b, depth + 1, a % b);
    }

    @Test
    void aTailCallIsALoop() {
        assertAsOnJvm(30, i -> gcd(6 * i, 0, i + 9));
    }

    @Test
    void theRowsOfALocalMatrixCanBeSwapped() {
        assertAsOnJvm(12, i -> {
            double[][] matrix = new double[3][2];
            for (int k = 0; k < i; k++) {
                double[] row = matrix[k % 3];
                row[k & 1] += k;
                matrix[k % 3] = matrix[i % 3];
                matrix[i % 3] = row;
            }
            return bits(matrix[0][0] + 100 * matrix[1][1] + 10_000 * matrix[2][0]);
        });
    }

    @Test
    void helpersOfTheJdk() {
        int[] sorted = {1, 3, 5, 9};
        Integer boxed = 7;
        Optional<Integer> optional = Optional.of(4);
        assertAsOnJvm(12, i -> Arrays.copyOf(sorted, 6)[i % 6] + Arrays.copyOf(sorted, 2)[i & 1]
                + (Objects.equals(boxed, i) ? 100 : 0) + optional.map(k -> k * i).orElse(0)
                + new SplittableRandom(i).nextLong());
    }

    @Test
    void aLoopThatOnlyAFaultEndsDoesEnd() {
        int[] links = {1, 2, 9};
        int step = links.length - 3;
        long last = Long.MAX_VALUE - step;
        assertFails(ArrayIndexOutOfBoundsException.class, () -> onDevice(1, i -> {
            int at = i;
            for (int k = 0; k < 5; k += step) {
                at = links[at];
            }
            return at;
        }), "Index 9");
        assertFails(ArrayIndexOutOfBoundsException.class, () -> onDevice(1, i -> {
            int at = i;
            for (long k = 0; k < last; k++) {
                at = links[at];
            }
            return at;
        }), "Index 9");
    }

    @Test
    void aSwitchOnACapturedString() {
        for (String mode : new String[] {"Aa", "BB", "other"}) {
            assertAsOnJvm(3, i -> {
                switch (mode) {
                    case "Aa":
                        return i;
                    case "BB":
                        return -i;
                    default:
                        return 9;
                }
            });
        }
    }
}
