package ferrule.bench;

import ferrule.Body;
import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DoubleArray;
import ferrule.FloatArray;
import ferrule.Grid;
import ferrule.IntArray;
import ferrule.Kernel;
import ferrule.Program;
import ferrule.Scope;
import ferrule.Source;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Kernels in Java beside the same in CUDA C++, on the device's clock. Both must give the same bits. The translated
 * sources are left beside the results.
 */
final class JavaKernels {
    private static final String CPP = "CUDA C++";
    private static final int THREADS = 256;
    private static final int BURST = 5;
    /** The simulator gets sizes that only show that the kernels agree. */
    private static final int SHRINK = Gpu.describe().contains("simulator") ? 6 : 0;

    private final Results results;
    private final Device gpu;
    private final Scope scope;
    private final Program counterparts;
    private final SplittableRandom random = new SplittableRandom(1);

    private JavaKernels(Results results, Device gpu, Scope scope) {
        this.results = results;
        this.gpu = gpu;
        this.scope = scope;
        counterparts = gpu.compile(Source.of(Gpu.resource("algorithms.cu")).options("--fmad=false"));
    }

    static void measure(Results results) throws Exception {
        try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
            JavaKernels kernels = new JavaKernels(results, gpu, scope);
            kernels.streaming();
            kernels.computing();
            kernels.scattered();
        }
    }

    private FloatArray floats(int length) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = (float) random.nextDouble();
        }
        return scope.copyOf(values);
    }

    private void streaming() throws Exception {
        int side = 8192 >> SHRINK;
        int n = side * side;
        FloatArray x = floats(n);
        FloatArray y = scope.floats(n);
        Body.OfInt saxpy = Algorithms.saxpy(2, x, y);
        compare("saxpy, 64M", "saxpy", saxpy, () -> scope.forEach(n, saxpy), y, row(n), n, 2f, x, y);
        Body.Of2D stencil = Algorithms.stencil(side, x, y);
        compare("2D stencil, 8192 x 8192", "stencil", stencil, () -> scope.forEach(side, side, stencil), y,
                square(side), side, x, y);
    }

    private void computing() throws Exception {
        int side = 4096 >> SHRINK;
        IntArray steps = scope.ints(side * side);
        Body.Of2D mandelbrot = Algorithms.mandelbrot(side, 500, steps);
        compare("Mandelbrot, 4096 x 4096", "mandelbrot", mandelbrot, () -> scope.forEach(side, side, mandelbrot), steps,
                square(side), side, 500, steps);

        int options = side * side;
        DoubleArray spot = scope.copyOf(random.doubles(options, 5, 30).toArray());
        DoubleArray strike = scope.copyOf(random.doubles(options, 1, 100).toArray());
        DoubleArray years = scope.copyOf(random.doubles(options, 0.25, 10).toArray());
        DoubleArray call = scope.doubles(options);
        Body.OfInt prices = Algorithms.blackScholes(0.02, 0.3, spot, strike, years, call);
        compare("Black-Scholes, 16M", "black_scholes", prices, () -> scope.forEach(options, prices), call, row(options),
                options, 0.02, 0.3, spot, strike, years, call);

        int count = 131_072 >> 3 * SHRINK / 2;
        FloatArray bodies = floats(4 * count);
        FloatArray pull = scope.floats(3 * count);
        Body.OfInt nBody = Algorithms.nBody(count, bodies, pull);
        compare("n-body, 128K", "n_body", nBody, () -> scope.forEach(count, nBody), pull, row(count), count, bodies,
                pull);

        int n = 2048 >> SHRINK;
        FloatArray a = floats(n * n);
        FloatArray b = floats(n * n);
        FloatArray c = scope.floats(n * n);
        Grid tiles = Grid.covering(n, n).threads(Algorithms.TILE, Algorithms.TILE);
        Body.OfGrid product = Algorithms.product(n, a, b, c);
        compare("tiled matrix product, 2048", "product", product, () -> scope.launch(tiles, product), c, tiles, n, a, b,
                c);
    }

    private void scattered() throws Exception {
        int n = 1 << 26 - 2 * SHRINK;
        IntArray keys = scope.copyOf(random.ints(n, 0, Algorithms.BINS).toArray());
        IntArray counts = scope.ints(Algorithms.BINS);
        Grid resident = Grid.resident().threads(Algorithms.BINS);
        Body.OfGrid histogram = Algorithms.histogram(n, keys, counts);
        compare("histogram, 64M", "histogram", histogram, () -> scope.launch(resident, histogram), counts, resident, n,
                keys, counts);

        int rows = n / 32;
        int[] offsets = new int[rows + 1];
        for (int row = 0; row < rows; row++) {
            offsets[row + 1] = offsets[row] + random.nextInt(4, 29);
        }
        IntArray starts = scope.copyOf(offsets);
        IntArray columns = scope.copyOf(IntStream.range(0, offsets[rows])
                .map(k -> Math.floorMod(k / 16 + random.nextInt(-2000, 2000), rows)).toArray());
        FloatArray values = floats(offsets[rows]);
        FloatArray x = floats(rows);
        FloatArray y = scope.floats(rows);
        Body.OfInt sparse = Algorithms.sparse(starts, columns, values, x, y);
        compare("CSR matrix-vector product, 2M rows", "sparse", sparse, () -> scope.forEach(rows, sparse), y, row(rows),
                rows, starts, columns, values, x, y);
    }

    private static Grid row(int count) {
        return Grid.covering(count).threads(THREADS);
    }

    private static Grid square(int side) {
        return Grid.covering(side, side).threads(32, THREADS / 32);
    }

    private void compare(String work, String name, Body body, Runnable inJava, DeviceArray<?> output, Grid grid,
            Object... arguments) throws Exception {
        Files.write(results.file.resolveSibling(name + ".cu"), gpu.sourceOf(body).getBytes(StandardCharsets.UTF_8));
        Kernel kernel = counterparts.kernel(name);
        Runnable inCpp = () -> kernel.launch(scope, grid, arguments);
        if (!Objects.deepEquals(resultOf(inJava, output), resultOf(inCpp, output))) {
            throw new IllegalStateException(name + " gives other results in Java than in CUDA C++");
        }
        Map<String, Double> times = new Rounds().add(CPP, () -> nanos(inCpp)).add(Row.FERRULE, () -> nanos(inJava))
                .medians(0, SHRINK == 0 ? 5 : 1);
        results.add(new Row("Java kernel: " + work, CPP, Target.times(1.10), times));
    }

    private static Object resultOf(Runnable kernel, DeviceArray<?> output) {
        output.fill(0);
        kernel.run();
        return output.toArray();
    }

    /** An untimed launch goes ahead, so that the device does not wait for the host. */
    private double nanos(Runnable kernel) {
        kernel.run();
        return scope.stream().time(() -> Rounds.nanosEach(BURST, kernel)).toNanos() / (double) BURST;
    }
}
