package ferrule.operations;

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
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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

/** Products against plain loops, and the handles and plans that scopes share. */
@NeedsGpu("cuBLAS and cuSOLVER do not run on the simulator")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AlgebraTest extends WithMatrices {
    private static final int[][] SHAPES = {{1, 1, 1}, {1, 1, 70}, {5, 1, 3}, {1, 6, 4}, {4, 3, 1}, {2, 3, 5},
        {64, 32, 128}, {129, 1, 384}, {33, 65, 17}};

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
        int n = LIBRARY_ROWS;
        double[] entries = new double[n * n];
        Arrays.setAll(entries, i -> i / n == i % n ? 2 + 2 * (i % 2) : 0);
        Matrix<DoubleArray> diagonal = Matrix.of(scope.copyOf(entries), n, n);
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
                    assertArrayEquals(new double[] {value / 2, value / 4},
                            request.solve(diagonal, x.slice(0, n)).slice(0, 2).toArray());
                }
            }));
        }
        threads.shutdown();
        for (Future<?> request : requests) {
            request.get();
        }
    }
}
