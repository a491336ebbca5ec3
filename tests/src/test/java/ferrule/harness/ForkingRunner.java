package ferrule.harness;

import ferrule.testing.NeedsMuchMemory;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs each selected test class in a JVM of its own, several at a time, so that a crash or a lost context hides no
 * other class. Of those that {@linkplain NeedsMuchMemory need much memory}, one runs at a time. The children get this
 * JVM's options and {@code -Xcheck:jni}. Arguments: a log folder, then selectors.
 */
public final class ForkingRunner {
    private static final int JOBS = Integer.getInteger("ferrule.test.jobs", Runtime.getRuntime().availableProcessors());
    private static final TestTag LARGE = TestTag.create(NeedsMuchMemory.TAG);
    private static final int REPORT_LINES = 60;
    private static final int CRASH_LINES = 16;

    private ForkingRunner() {
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            throw new IllegalArgumentException("usage: ForkingRunner LOG_FOLDER [SELECTOR...]");
        }
        Path logs = Files.createDirectories(Paths.get(arguments[0]).toAbsolutePath());
        List<String> selectors = Arrays.asList(arguments).subList(1, arguments.length);
        TestPlan plan = LauncherFactory.create().discover(Selection.request(selectors));
        List<String> large = new ArrayList<>();
        List<List<String>> series = new ArrayList<>();
        // As the longest series, it starts first.
        series.add(large);
        for (TestIdentifier engine : plan.getRoots()) {
            for (TestIdentifier testClass : plan.getChildren(engine)) {
                String name = ((ClassSource) testClass.getSource().get()).getClassName();
                if (plan.getDescendants(testClass).stream().anyMatch(test -> test.getTags().contains(LARGE))) {
                    large.add(name);
                } else {
                    series.add(Collections.singletonList(name));
                }
            }
        }
        if (series.stream().allMatch(List::isEmpty)) {
            System.out.println("No test matches " + selectors);
        }
        List<Callable<Tally>> runs = new ArrayList<>();
        series.forEach(names -> runs.add(() -> runInTurn(names, selectors, logs)));
        Tally total = new Tally();
        ExecutorService pool = Executors.newFixedThreadPool(JOBS);
        try {
            for (Future<Tally> run : pool.invokeAll(runs)) {
                total.add(run.get());
            }
        } finally {
            pool.shutdown();
        }
        System.out.println(total);
        System.exit(total.isSuccess() ? 0 : 1);
    }

    private static Tally runInTurn(List<String> names, List<String> selectors, Path logs)
            throws IOException, InterruptedException {
        Tally total = new Tally();
        for (String name : names) {
            total.add(run(name, Selection.narrow(selectors, name), logs));
        }
        return total;
    }

    private static Tally run(String name, List<String> selectors, Path logs) throws IOException, InterruptedException {
        Path log = logs.resolve(name + ".log");
        Path vmLog = logs.resolve(name + ".vm");
        List<String> command = new ArrayList<>();
        command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(Arrays.asList("-Xcheck:jni", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogVMOutput",
                JniWarningGuard.LOG_OPTION + vmLog, "-XX:ErrorFile=" + logs.resolve(name + ".crash.log"),
                "-cp", System.getProperty("java.class.path"), InProcessRunner.class.getName()));
        command.addAll(selectors);

        long start = System.nanoTime();
        Process child = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
        child.getOutputStream().close();
        // The child reports its own timeout. This is for one that is too stuck to do so.
        if (!child.waitFor(InProcessRunner.TIMEOUT_SECONDS + 10, TimeUnit.SECONDS)) {
            child.destroyForcibly();
        }
        int exitCode = child.waitFor();
        double seconds = (System.nanoTime() - start) / 1e9;
        Files.deleteIfExists(vmLog);

        List<String> report = new ArrayList<>();
        Tally tally = read(log, exitCode, report);
        synchronized (ForkingRunner.class) {
            String verdict = tally.failed > 0 ? "FAIL" : tally.skipped > 0 ? "SKIP" : "ok";
            System.out.printf("%-4s %5.1f s  %s: %s%n", verdict, seconds, name, tally);
            report.stream().limit(REPORT_LINES).forEach(line -> System.out.println("       " + line));
            if (report.size() > REPORT_LINES) {
                System.out.println("       ... the rest is in " + log.getFileName());
            }
        }
        return tally;
    }

    /** Collects a child's report. A child that did not end in good order counts as a failure. */
    private static Tally read(Path log, int exitCode, List<String> report) throws IOException {
        Tally tally = null;
        List<String> sinceLastStart = new ArrayList<>();
        for (String line : new String(Files.readAllBytes(log), StandardCharsets.UTF_8).split("\\R+")) {
            if (line.startsWith(InProcessRunner.REPORT)) {
                String text = line.substring(InProcessRunner.REPORT.length());
                tally = Tally.parse(text);
                if (tally == null) {
                    report.add(text);
                }
            } else {
                if (line.startsWith(InProcessRunner.STARTED)) {
                    sinceLastStart.clear();
                }
                sinceLastStart.add("  " + line);
            }
        }
        if (tally == null || exitCode != (tally.isSuccess() ? 0 : 1)) {
            tally = tally == null ? new Tally() : tally;
            tally.failed++;
            report.addAll(0, sinceLastStart.subList(0, Math.min(CRASH_LINES, sinceLastStart.size())));
            report.add(0, "DIED with exit code " + exitCode + " in or after");
        }
        return tally;
    }
}
