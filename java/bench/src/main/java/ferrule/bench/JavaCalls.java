package ferrule.bench;

import ferrule.Body;
import ferrule.Device;
import ferrule.FloatArray;
import ferrule.Scope;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;

/** What a kernel in Java costs the host: a repeated call, a first call, and whole calls on plain arrays. */
final class JavaCalls {
    private static final String NVRTC = "NVRTC alone";
    private static final String STREAM = "parallel stream";
    private static final int JVMS = 5;

    private JavaCalls() {
    }

    static void measure(Results results) throws Exception {
        try (Device gpu = Device.open()) {
            repeated(results, gpu);
            first(results, gpu);
            whole(results, gpu);
        }
    }

    private static void repeated(Results results, Device gpu) throws Exception {
        long function = Handles.address(gpu.load(Gpu.ptx().getBytes(StandardCharsets.UTF_8)).kernel("empty4").handle());
        try (Scope scope = gpu.scope(); Scope ofNative = gpu.scope()) {
            FloatArray x = scope.floats(1);
            FloatArray y = scope.floats(1);
            long stream = Handles.address(ofNative.stream().handle());
            long data = ofNative.floats(1).address();
            Contest contest = new Contest(SmallCalls.LAUNCH_BURST, 100, SmallCalls.LAUNCH_ROUNDS)
                    .add(Row.NATIVE, count -> Floor.check(Floor.launch4(count, function, stream, data)))
                    .add(Row.FERRULE, count -> {
                        for (int call = 0; call < count; call++) {
                            float a = call;
                            scope.forEach(1, i -> y.set(i, y.get(i) + a * x.get(i)));
                        }
                    });
            results.add(new Row("Scope.forEach, repeated", Row.NATIVE, Target.times(1.25),
                    contest.compiled().medians()));
        }
    }

    /** Each sample is from a new JVM, whose first kernel also pays for loading NVRTC and Ferrule's classes. */
    private static void first(Results results, Device gpu) throws Exception {
        Path folder = results.file.getParent();
        Path[] sources = {folder.resolve("first.cu"), folder.resolve("second.cu")};
        Files.write(sources[0], gpu.sourceOf(FirstCalls.first(new float[1])).getBytes(StandardCharsets.UTF_8));
        Files.write(sources[1], gpu.sourceOf(FirstCalls.second(new float[1])).getBytes(StandardCharsets.UTF_8));
        double[][][] samples = new double[3][2][JVMS];
        for (int jvm = 0; jvm < JVMS; jvm++) {
            Path cache = Files.createTempDirectory(folder, "cache");
            double[][] times = {inNewJvm(cache, sources[0].toString(), sources[1].toString()), inNewJvm(cache),
                inNewJvm(cache)};
            for (File entry : cache.toFile().listFiles()) {
                Files.delete(entry.toPath());
            }
            Files.delete(cache);
            for (int way = 0; way < 3; way++) {
                samples[way][0][jvm] = times[way][0];
                samples[way][1][jvm] = times[way][1];
            }
        }
        for (int kernel = 0; kernel < 2; kernel++) {
            String work = "forEach, first call of " + (kernel == 0 ? "a JVM's first kernel" : "a later kernel");
            Map<String, Double> values = new LinkedHashMap<>();
            values.put(NVRTC, Contest.median(samples[0][kernel]));
            values.put(Row.FERRULE, Contest.median(samples[1][kernel]));
            results.add(new Row(work, NVRTC, Target.times(1.5), values));
            results.add(new Row(work + ", cached", "", Target.under(30e6),
                    Collections.singletonMap(Row.FERRULE, Contest.median(samples[2][kernel]))));
        }
    }

    private static double[] inNewJvm(Path cache, String... arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = new Jvm(Layout.java()).classPath(System.getProperty("java.class.path"))
                .options("-Dferrule.cache.dir=" + cache).process(FirstCalls.class, arguments);
        // NVRTC has a cache of its own.
        builder.environment().put("CUDA_CACHE_DISABLE", "1");
        Process process = builder.redirectOutput(ProcessBuilder.Redirect.PIPE).start();
        try (BufferedReader output = new BufferedReader(new InputStreamReader(process.getInputStream(),
                StandardCharsets.UTF_8))) {
            double[] times = output.lines().mapToDouble(Double::parseDouble).toArray();
            Floor.check(process.waitFor());
            return times;
        }
    }

    private static void whole(Results results, Device gpu) throws Exception {
        for (int n : new int[] {1 << 14, 1 << 24}) {
            String size = n < 1 << 20 ? ", 16K" : ", 16M";
            float[] x = new float[n];
            float[] y = new float[n];
            Arrays.fill(x, 1);
            whole(results, gpu, "saxpy" + size, n, i -> y[i] += 2 * x[i],
                    () -> IntStream.range(0, n).parallel().forEach(i -> y[i] += 2 * x[i]));
            double[] spot = new SplittableRandom(1).doubles(n, 5, 30).toArray();
            double[] call = new double[n];
            whole(results, gpu, "Black-Scholes" + size, n,
                    i -> call[i] = Algorithms.callPrice(0.02, 0.3, spot[i], 9, 2),
                    () -> IntStream.range(0, n).parallel()
                            .forEach(i -> call[i] = Algorithms.callPrice(0.02, 0.3, spot[i], 9, 2)));
            int side = (int) Math.sqrt(n);
            int[] steps = new int[n];
            whole(results, gpu, "Mandelbrot" + size, n,
                    i -> steps[i] = Algorithms.escapeSteps(i % side, i / side, side, 200),
                    () -> IntStream.range(0, n).parallel()
                            .forEach(i -> steps[i] = Algorithms.escapeSteps(i % side, i / side, side, 200)));
        }
    }

    private static void whole(Results results, Device gpu, String work, int n, Body.OfInt body, Runnable onCpu)
            throws Exception {
        int burst = n < 1 << 20 ? 100 : 1;
        results.add(new Row("Device.forEach with copies: " + work, STREAM, Target.none(), new Rounds()
                .add(STREAM, () -> Rounds.nanosEach(burst, onCpu))
                .add(Row.FERRULE, () -> Rounds.nanosEach(burst, () -> gpu.forEach(n, body))).medians(2, 5)));
    }

    /** Prints the nanoseconds of two kernels' first calls, or of NVRTC alone on the files that it is given. */
    static final class FirstCalls {
        private FirstCalls() {
        }

        static Body.OfInt first(float[] y) {
            return i -> y[i] = 2 * y[i] + 1;
        }

        static Body.OfInt second(float[] y) {
            return i -> y[i] = Math.floorMod(i, 7) * y[i];
        }

        public static void main(String[] files) throws IOException {
            try (Device gpu = Device.open()) {
                float[] y = new float[1];
                // The driver's first allocation and copy are slow in any language.
                try (Scope scope = gpu.scope()) {
                    scope.copyOf(y).toArray();
                }
                Body.OfInt[] bodies = {first(y), second(y)};
                for (int i = 0; i < bodies.length; i++) {
                    String text = files.length == 0 ? null
                            : new String(Files.readAllBytes(Paths.get(files[i])), StandardCharsets.UTF_8);
                    String architecture = "-arch=sm_".concat(String.valueOf(gpu.computeCapability()));
                    long start = System.nanoTime();
                    if (text == null) {
                        gpu.forEach(1, bodies[i]);
                    } else {
                        compile(text, architecture, "--fmad=false", "-lineinfo");
                    }
                    System.out.println(System.nanoTime() - start);
                }
            }
        }

        private static void compile(String text, String... options) {
            nvrtcProgram program = new nvrtcProgram();
            Floor.check(JNvrtc.nvrtcCreateProgram(program, text, "kernel.cu", 0, null, null));
            Floor.check(JNvrtc.nvrtcCompileProgram(program, options.length, options));
            JNvrtc.nvrtcDestroyProgram(program);
        }
    }
}
