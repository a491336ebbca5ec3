package ferrule.operations;

import static ferrule.testing.Failures.assertRefused;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.DeviceArray;
import ferrule.DoubleArray;
import ferrule.Fft;
import ferrule.Float16Array;
import ferrule.FloatArray;
import ferrule.Graph;
import ferrule.Matrix;
import ferrule.Scope;
import ferrule.testing.NeedsGpu;
import ferrule.testing.NeedsMuchMemory;
import ferrule.testing.WithScope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasMath;
import jcuda.jcublas.cublasPointerMode;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Products and systems against plain loops. Small integers keep every sum exact, in whatever order it is made. */
@NeedsGpu("cuBLAS and cuSOLVER do not run on the simulator")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AlgebraTest extends WithScope {
    private static final int[][] SHAPES = {{1, 1, 1}, {1, 1, 70}, {5, 1, 3}, {1, 6, 4}, {4, 3, 1}, {2, 3, 5},
        {64, 32, 128}, {129, 1, 384}, {33, 65, 17}};

    private final Random random = new Random(5);

    private double[] integers(int count) {
        return random.ints(count, -3, 4).asDoubleStream().toArray();
    }

    private static double[] product(double[] a, double[] b, int m, int n, int k) {
        double[] c = new double[m * n];
        for (int i = 0; i < c.length; i++) {
            for (int l = 0; l < k; l++) {
                c[i] += a[i / n * k + l] * b[l * n + i % n];
            }
        }
        return c;
    }

    private static double[] transpose(double[] values, int rows, int columns) {
        double[] flipped = new double[values.length];
        Arrays.setAll(flipped, i -> values[i % rows * columns + i / rows]);
        return flipped;
    }

    /** Returns a view with these values by rows, on a slice that may be unaligned. */
    private Matrix<DeviceArray<?>> matrix(Precision precision, double[] values, int rows, int columns,
            boolean isTransposed) {
        DeviceArray<?> array = precision.copyAt(scope, random.nextInt(2),
                isTransposed ? transpose(values, rows, columns) : values);
        return isTransposed ? Matrix.<DeviceArray<?>>of(array, columns, rows).transposed()
                : Matrix.of(array, rows, columns);
    }

    /** The sign of a zero depends on the order of a sum. */
    private void assertRounded(Precision precision, double[] exact, DeviceArray<?> actual, String what) {
        assertArrayEquals(Precision.read(precision.copyOf(scope, exact)), Precision.read(actual), 1e-300, what);
    }

    @ParameterizedTest
    @EnumSource
    void everyMixOfViewsGivesTheProduct(Precision precision) {
        for (int[] shape : SHAPES) {
            int m = shape[0];
            int n = shape[1];
            int k = shape[2];
            for (int views = 0; views < 4; views++) {
                String what = Arrays.toString(shape) + ", views " + views;
                double[] first = integers(m * k);
                double[] second = integers(k * n);
                double[] expected = product(first, second, m, n, k);
                Matrix<DeviceArray<?>> a = matrix(precision, first, m, k, (views & 1) != 0);
                Matrix<DeviceArray<?>> b = matrix(precision, second, k, n, (views & 2) != 0);
                assertRounded(precision, expected, scope.multiply(a, b).array(), what);

                Precision wide = precision == Precision.DOUBLE ? precision : Precision.FLOAT;
                double[] rubbish = new double[m * n];
                Arrays.fill(rubbish, Double.NaN);
                Matrix<DeviceArray<?>> flipped = matrix(wide, rubbish, m, n, true);
                scope.multiply(a, b, flipped);
                assertRounded(wide, transpose(expected, m, n), flipped.array(), what);
                if (n == 1) {
                    assertRounded(precision, expected, scope.multiply(a, b.array()), what);
                }
            }
        }
    }

    @Test
    void halvesAreSummedInSinglePrecision() {
        // Each half of the sum is beyond float16, and every term is below the last place of what it is added to.
        int k = 1 << 18;
        Float16Array ones = scope.float16s(8L * k);
        ones.fill(1);
        float[] signs = new float[k];
        Arrays.fill(signs, 0, k / 2 + 3, 1);
        Arrays.fill(signs, k / 2 + 3, k, -1);
        assertArrayEquals(new float[] {6, 6, 6, 6, 6, 6, 6, 6},
                scope.multiply(Matrix.of(ones, 8, k), scope.float16s(signs)).toFloatArray());
    }

    @Test
    void floatsKeepAllTheirDigitsWhateverTheScopesOwnHandleIsSetTo() {
        scope.run(stream -> {
            JCublas2.cublasSetMathMode(scope.cublas(), cublasMath.CUBLAS_TF32_TENSOR_OP_MATH);
            JCublas2.cublasSetPointerMode(scope.cublas(), cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE);
        });
        int n = 256;
        double[] identity = new double[n * n];
        Arrays.setAll(identity, i -> i / n == i % n ? 1 : 0);
        double[] values = random.doubles(n * n).toArray();
        assertRounded(Precision.FLOAT, values, scope.multiply(matrix(Precision.FLOAT, identity, n, n, false),
                matrix(Precision.FLOAT, values, n, n, false)).array(), "times the identity");
    }

    @Test
    void aMatrixPassesTwoToThe31Elements() {
        long rows = (1L << 25) + 8;
        Float16Array table = scope.float16s(rows * 64);
        table.slice(table.length() - 64, table.length()).fill(2);
        Float16Array ones = scope.float16s(64);
        ones.fill(1);
        assertArrayEquals(new float[] {0, 128},
                scope.multiply(Matrix.of(table, rows, 64), ones).slice(rows - 2, rows).toFloatArray());
    }

    @Test
    @NeedsMuchMemory
    void aDimensionPassesTwoToThe31() {
        long rows = (1L << 31) + 8;
        Float16Array table = scope.float16s(2 * rows);
        table.slice(2 * rows - 2, 2 * rows).copyFrom(new float[] {2, 3});
        Float16Array product = scope.multiply(Matrix.of(table, rows, 2), scope.float16s(new float[] {5, 7}));
        assertArrayEquals(new float[] {0, 31}, product.slice(rows - 2, rows).toFloatArray());
        assertArrayEquals(new float[] {62, 93},
                scope.multiply(Matrix.of(table, rows, 2).transposed(), product).toFloatArray());
    }

    @Test
    void aGraphRepeatsProductsWithPresentValues() {
        Matrix<FloatArray> a = Matrix.of(scope.copyOf(new float[] {1, 2, 3, 4}), 2, 2);
        FloatArray x = scope.floats(2);
        FloatArray[] y = new FloatArray[1];
        try (Graph graph = gpu.captureScope(captured ->
                y[0] = captured.keep(captured.multiply(captured.multiply(a, a.transposed()), x)))) {
            for (int i = 1; i < 4; i++) {
                x.copyFrom(new float[] {i, 1});
                graph.launch(scope.stream());
                assertArrayEquals(new float[] {5 * i + 11, 11 * i + 25}, y[0].toArray());
            }
        }
        y[0].close();
    }

    @Test
    void readersOfAMatrixDoNotWaitForEachOtherButAWriterDoes() throws InterruptedException {
        Matrix<FloatArray> shared = Matrix.of(scope.copyOf(new float[] {1, 2, 3, 4}), 2, 2);
        FloatArray x = scope.copyOf(new float[] {1, 1});
        // Loading a kernel may wait for the whole GPU.
        scope.multiply(shared, x).toArray();
        try (Scope slow = gpu.scope()) {
            slow.multiply(shared, x).toArray();
            CompletableFuture<Void> stall = stall(slow);
            FloatArray late = slow.multiply(shared, x);
            scope.multiply(shared, x);
            assertTrue(scope.await(Duration.ofSeconds(10)));
            shared.array().fill(0);
            assertFalse(scope.await(Duration.ofMillis(50)));
            stall.complete(null);
            assertArrayEquals(new float[] {3, 7}, late.toArray());
        }
    }

    /** Last, since its many streams share hardware queues, where one that is stalled holds up others. */
    @Test
    @Order(Integer.MAX_VALUE)
    void concurrentScopesShareHandlesAndPlans() throws Exception {
        int k = 50_000;
        DoubleArray ones = scope.doubles(8 * k);
        ones.fill(1);
        Matrix<DoubleArray> diagonal = Matrix.of(scope.copyOf(new double[] {2, 0, 0, 4}), 2, 2);
        ExecutorService threads = Executors.newFixedThreadPool(24);
        List<Future<?>> requests = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            double value = i + 1;
            requests.add(threads.submit(() -> {
                try (Scope request = gpu.scope()) {
                    DoubleArray x = request.doubles(k);
                    x.fill(value);
                    DoubleArray sums = request.multiply(Matrix.of(ones, 8, k), x);
                    assertEquals(8 * k * value, request.fft(Fft.real(8), sums).get(0), 1e-3);
                    assertArrayEquals(new double[] {k * value / 2, k * value / 4},
                            request.solve(diagonal, sums.slice(6, 8)).toArray());
                }
            }));
        }
        threads.shutdown();
        for (Future<?> request : requests) {
            request.get();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void everyMixOfViewsIsSolvedAndStaysAsItWas(Precision precision) {
        for (int[] shape : new int[][] {{1, 1}, {1, 3}, {2, 1}, {3, 3}, {7, 2}, {33, 70}, {300, 1}}) {
            int n = shape[0];
            int sides = shape[1];
            for (int views = 0; views < 4; views++) {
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
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void aSingularSystemThrowsAndTheScopeGoesOn(Precision precision) {
        DeviceArray<?> b = precision.copyOf(scope, 2, 8);
        assertRefused(ArithmeticException.class, "The 2 x 2 matrix is singular",
                () -> scope.solve(matrix(precision, new double[] {1, 2, 2, 4}, 2, 2, false), b));
        assertArrayEquals(new double[] {2, 1},
                Precision.read(scope.solve(matrix(precision, new double[] {0, 2, 4, 0}, 2, 2, false), b)));
    }
}
