package ferrule.bench;

import ferrule.Device;
import ferrule.bench.Contender.Trouble;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A scope's array operations beside CUB's and CuPy's. Each contender is a process, and all are timed alike. */
final class Operations {
    private static final String CUB = "CUB";
    private static final String PLAIN_SUM = "plain sum";
    private static final int SHORT = 10_000;
    /** The simulator gets a size that only shows that the operations run. Both are squares, for the matrices. */
    private static final int LONG = Gpu.describe().contains("simulator") ? 40_000 : 100_000_000;
    private static final int ROUNDS = 5;

    private final Results results;
    private final Contender ferrule;
    private final Contender cub;
    private final Contender cupy;
    private final List<Contender> contenders;
    private int failures;

    private Operations(Results results) {
        this.results = results;
        ferrule = new Contender(Row.FERRULE, () -> new Jvm(Layout.java())
                .classPath(System.getProperty("java.class.path"))
                .options("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch").process(ScopeOperations.class));
        cub = new Contender(CUB, this::buildCub);
        cupy = new Contender(CuPy.NAME, () -> new ProcessBuilder("python3", "-c", Gpu.resource("operations.py")));
        contenders = new ArrayList<>(Arrays.asList(ferrule, cub, cupy));
    }

    static void measure(Results results) throws Exception {
        Operations all = new Operations(results);
        try {
            all.getReady();
            for (int length : new int[] {LONG, SHORT}) {
                for (Operation operation : Operation.values()) {
                    all.compare(operation, length);
                }
            }
        } finally {
            for (Contender contender : all.contenders) {
                contender.close();
            }
        }
        if (all.failures != 0) {
            throw new IllegalStateException(all.failures + " measurements failed; the notes under the table name them");
        }
    }

    private ProcessBuilder buildCub() throws IOException, InterruptedException {
        Path source = results.file.resolveSibling("operations.cu");
        String program = source.resolveSibling("cub-operations").toAbsolutePath().toString();
        Files.write(source, Gpu.resource("operations.cu").getBytes(StandardCharsets.UTF_8));
        Path usual = Paths.get(System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda"), "bin", "nvcc");
        try (Device gpu = Device.open()) {
            int status = new ProcessBuilder(Files.isExecutable(usual) ? usual.toString() : "nvcc", "-O2", "-std=c++17",
                    "-arch=sm_" + gpu.computeCapability(), "-o", program, source.toString()).inheritIO().start()
                    .waitFor();
            if (status != 0) {
                throw new IOException("nvcc ended with status " + status);
            }
        }
        return new ProcessBuilder(program);
    }

    /** Compiling takes longer than measuring, so the contenders do it side by side. */
    private void getReady() throws InterruptedException, Trouble {
        List<Callable<Void>> rehearsals = new ArrayList<>();
        for (Contender contender : contenders) {
            rehearsals.add(() -> {
                contender.start();
                for (Operation operation : contender == cub ? new Operation[0] : Operation.values()) {
                    try {
                        contender.rehearse(operation, SHORT);
                    } catch (Trouble remembered) {
                        // It is thrown again for the operation's rows.
                    }
                }
                return null;
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        threads.invokeAll(rehearsals);
        threads.shutdown();
        ferrule.start();
        for (Contender peer : Arrays.asList(cub, cupy)) {
            try {
                peer.start();
            } catch (Trouble e) {
                results.notRun(peer.name, e.getMessage());
                contenders.remove(peer);
            }
        }
    }

    private void compare(Operation operation, int length) throws Exception {
        String work = operation.title + ", " + (length >= 1_000_000 ? length / 1_000_000 + "M" : length / 1000 + "K");
        Rounds rounds = new Rounds();
        double[] own = null;
        for (Contender contender : contenders) {
            if (contender == cub && operation.againstCub == null) {
                continue;
            }
            try {
                if (contender != cub) {
                    contender.rehearse(operation, SHORT);
                }
                double[] result = contender.result(operation, length);
                own = contender == ferrule ? result : own;
                String difference = contender == ferrule ? null : operation.difference(own, result);
                if (difference != null) {
                    throw new Trouble(false, "Ferrule's result and this one differ: " + difference);
                }
                rounds.add(contender.name, turn(contender, operation, length, work));
                if (contender == ferrule && operation == Operation.CHAIN && length == LONG) {
                    rounds.add(PLAIN_SUM, turn(ferrule, Operation.SUM_FLOATS, length, work));
                }
            } catch (Trouble e) {
                report(contender, work, e);
                if (contender == ferrule) {
                    return;
                }
            }
        }
        Map<String, Double> medians = rounds.medians(0, ROUNDS);
        medians.values().removeIf(time -> time.isNaN());
        if (medians.containsKey(Row.FERRULE)) {
            addRows(operation, length == LONG, work, medians);
        }
    }

    /** From a failure on, the time is NaN. So is the median, unless most rounds came before it. */
    private Callable<Double> turn(Contender contender, Operation operation, int length, String work)
            throws Trouble, InterruptedException {
        int calls = contender.callsInTurn(operation, length);
        boolean[] hasFailed = new boolean[1];
        return () -> {
            try {
                return hasFailed[0] ? Double.NaN : contender.nanosEach(operation, length, calls);
            } catch (Trouble e) {
                hasFailed[0] = true;
                report(contender, work, e);
                return Double.NaN;
            }
        };
    }

    private void report(Contender contender, String work, Trouble trouble) {
        results.notRun(contender.name + ": " + work, trouble.getMessage());
        failures += trouble.isAbsence ? 0 : 1;
    }

    /** Every row carries all times, so the file has CUB's for the short arrays too. */
    private void addRows(Operation operation, boolean isLong, String work, Map<String, Double> medians) {
        List<Row> rows = new ArrayList<>();
        if (isLong) {
            rows.add(new Row(work, CUB, operation.againstCub, medians));
            rows.add(new Row(work, PLAIN_SUM, Target.times(1.15), medians));
        }
        rows.add(new Row(work, CuPy.NAME, Target.times(isLong && operation == Operation.CHAIN ? 0.333 : 1), medians));
        rows.removeIf(row -> !medians.containsKey(row.reference));
        if (rows.isEmpty()) {
            rows.add(new Row(work, CuPy.NAME, Target.none(), medians));
        }
        rows.forEach(results::add);
    }
}
