package ferrule.operations;

import static ferrule.testing.Failures.assertRefused;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.DeviceArray;
import ferrule.Matrix;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Dense systems, on both sides of the size from which cuSOLVER takes them. */
class SystemsTest extends WithMatrices {
    private static final String NO_SOLVER = "cuSOLVER does not run on the simulator";

    /** With one right-hand side. */
    private static int mostSmallRows(Precision precision) {
        return precision == Precision.FLOAT ? 105 : 74;
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void smallSystemsAreSolved(Precision precision) {
        for (int[] shape : new int[][] {{1, 1}, {1, 3}, {2, 1}, {3, 3}, {7, 2}, {33, 70}, {2, 2814}}) {
            for (int views = 0; views < 4; views++) {
                assertSolved(precision, shape[0], shape[1], views);
            }
        }
        assertSolved(precision, mostSmallRows(precision), 1, 0);
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    @NeedsGpu(NO_SOLVER)
    void largeSystemsAreSolved(Precision precision) {
        for (int[] shape : new int[][] {{mostSmallRows(precision) + 1, 1}, {1, 12_000}, {33, 400}, {300, 1}}) {
            for (int views = 0; views < 4; views++) {
                assertSolved(precision, shape[0], shape[1], views);
            }
        }
    }

    private void assertSolved(Precision precision, int n, int sides, int views) {
        // Far from singular, but not without exchanges: the large entries lie beside the diagonal.
        double[] entries = integers(n * n);
        for (int i = 0; i < n; i++) {
            entries[i * n + i] = 0;
            entries[i * n + (i + 1) % n] = 4 * n;
        }
        double[] expected = integers(n * sides);
        Matrix<DeviceArray<?>> a = matrix(precision, entries, n, n, (views & 1) != 0);
        Matrix<DeviceArray<?>> b = matrix(precision, product(entries, expected, n, sides, n), n, sides,
                (views & 2) != 0);
        double[][] before = {Precision.read(a.array()), Precision.read(b.array())};
        DeviceArray<?> x = sides == 1 ? scope.solve(a, b.array()) : scope.solve(a, b).array();
        assertArrayEquals(expected, Precision.read(x), 500 * precision.roundoff, n + ", views " + views);
        assertArrayEquals(before, new double[][] {Precision.read(a.array()), Precision.read(b.array())});
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void randomSystemsLeaveOnlyRoundingErrors(Precision precision) {
        for (int n : new int[] {5, 17, 32, 49}) {
            Matrix<DeviceArray<?>> a = matrix(precision, random.doubles(n * n, -1, 1).toArray(), n, n, false);
            double[] b = integers(n);
            double[] x = Precision.read(scope.solve(a, precision.copyOf(scope, b)));
            double size = Arrays.stream(x).map(Math::abs).sum();
            assertArrayEquals(b, product(Precision.read(a.array()), x, n, 1, n), 8 * size * precision.roundoff);
        }
    }

    @Test
    void theGreatestPivotIsTakenWhateverItsSign() {
        Matrix<DeviceArray<?>> a = matrix(Precision.FLOAT, new double[] {1e-20, 1, -1, 1}, 2, 2, false);
        assertArrayEquals(new double[] {1, 1}, Precision.read(scope.solve(a, scope.copyOf(new float[] {1, 0}))));
    }

    @Test
    void notANumberReachesTheSolution() {
        assertArrayEquals(new double[] {Double.NaN, Double.NaN}, Precision.read(scope.solve(
                matrix(Precision.DOUBLE, new double[] {0, 1, Double.NaN, 1}, 2, 2, false), scope.doubles(2))));
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void aSmallSingularSystemThrowsAndTheScopeGoesOn(Precision precision) {
        assertSingular(precision, 2);
        Matrix<DeviceArray<?>> regular = matrix(precision, new double[] {0, 2, 4, 0}, 2, 2, false);
        assertArrayEquals(new double[] {2, 1}, Precision.read(scope.solve(regular, precision.copyOf(scope, 2, 8))));
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    @NeedsGpu(NO_SOLVER)
    void aLargeSingularSystemThrowsAndTheScopeGoesOn(Precision precision) {
        assertSingular(precision, LIBRARY_ROWS);
    }

    private void assertSingular(Precision precision, int n) {
        double[] entries = new double[n * n];
        Arrays.setAll(entries, i -> (1 + i / n % 2) * (1 + i % n % 2));
        DeviceArray<?> b = precision.copyOf(scope, integers(n));
        assertRefused(ArithmeticException.class, "The " + n + " x " + n + " matrix is singular, so the system has no"
                + " single solution: pivot 2 is zero", () -> scope.solve(matrix(precision, entries, n, n, false), b));
        assertSolved(precision, n, 1, 0);
    }
}
