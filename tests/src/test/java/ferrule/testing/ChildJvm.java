package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.coverage.Recording;
import ferrule.harness.JniWarningGuard;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs a main class in a new JVM with this one's class path, {@code ferrule.*} properties and {@code -Xcheck:jni}. */
public final class ChildJvm {
    private final String mainClass;
    private final List<String> arguments;
    private final List<String> options = new ArrayList<>();
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private String classPath = System.getProperty("java.class.path");
    private Path javaHome = Paths.get(System.getProperty("java.home"));
    private File directory;
    private Duration timeout = Duration.ofSeconds(60);
    /** Dropped by any change of settings, after which the child's calls may not reach this JVM's device. */
    private String coverageAgent;

    private ChildJvm(String mainClass, String[] arguments) {
        this.mainClass = mainClass;
        this.arguments = Arrays.asList(arguments);
        options.addAll(Arrays.asList("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-ea"));
        // NVRTC swaps signal handlers while it compiles, which -Xcheck:jni would report at length.
        options.add("-XX:+AllowUserSignalHandlers");
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            if (option.matches("(-Xcheck:jni|--enable-native-access).*")) {
                options.add(option);
            } else if (option.startsWith("-javaagent:") && Recording.isOn()) {
                coverageAgent = option.split("=")[0];
            }
        }
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("ferrule.")) {
                properties.put(name, System.getProperty(name));
            }
        }
    }

    public static ChildJvm of(Class<?> mainClass, String... arguments) {
        return of(mainClass.getName(), arguments);
    }

    public static ChildJvm of(String mainClass, String... arguments) {
        return new ChildJvm(mainClass, arguments);
    }

    /** Sets a system property; null removes an inherited one. */
    public ChildJvm property(String name, String value) {
        properties.compute(name, (key, inherited) -> value);
        coverageAgent = null;
        return this;
    }

    /** Sets an environment variable; null removes an inherited one. */
    public ChildJvm environment(String name, String value) {
        environment.put(name, value);
        coverageAgent = null;
        return this;
    }

    public ChildJvm option(String jvmOption) {
        options.add(jvmOption);
        coverageAgent = null;
        return this;
    }

    public ChildJvm classPath(String path) {
        classPath = path;
        coverageAgent = null;
        return this;
    }

    public ChildJvm javaHome(Path home) {
        javaHome = home;
        return this;
    }

    /** Sets the working directory. */
    public ChildJvm directory(Path folder) {
        directory = folder.toFile();
        return this;
    }

    /** How long the child may run before it is killed and the test fails. The default is a minute. */
    public ChildJvm timeout(Duration limit) {
        timeout = limit;
        return this;
    }

    /** Runs the child, asserts that it exits with 0 and without a JNI warning, and returns what it printed. */
    public String output() {
        Result result = run();
        assertEquals(0, result.exitCode, result.output);
        JniWarningGuard.assertNoWarningIn(result.output);
        return result.output;
    }

    public Result run() {
        try {
            // A file, because a child that fills a pipe would wait for us while we wait for it.
            Path log = Files.createTempFile("ferrule-child", ".log");
            Path calls = Files.createTempFile("ferrule-child", ".calls");
            try {
                Result result = run(command(calls), log);
                Recording.adopt(calls);
                return result;
            } finally {
                // Windows may hold a child's files for a moment after it has ended.
                calls.toFile().deleteOnExit();
                log.toFile().deleteOnExit();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting for " + mainClass, e);
        }
    }

    private Result run(List<String> command, Path log) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.directory(directory);
        environment.forEach((name, value) -> builder.environment().compute(name, (key, inherited) -> value));
        Process process = builder.start();
        boolean finished;
        try {
            finished = process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } finally {
            process.destroyForcibly().waitFor();
        }
        String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        assertTrue(finished, () -> mainClass + " did not finish in " + timeout.getSeconds() + " s:\n" + output);
        return new Result(process.exitValue(), output);
    }

    private List<String> command(Path calls) {
        List<String> command = new ArrayList<>();
        command.add(javaHome.resolve("bin").resolve("java").toString());
        command.addAll(options);
        if (coverageAgent != null) {
            command.add(coverageAgent + "=" + calls);
        }
        properties.forEach((name, value) -> command.add("-D" + name + "=" + value));
        command.addAll(Arrays.asList("-cp", classPath, mainClass));
        command.addAll(arguments);
        return command;
    }

    /** How a child ended. */
    public static final class Result {
        public final int exitCode;
        /** Standard output and standard error together. */
        public final String output;

        Result(int exitCode, String output) {
            this.exitCode = exitCode;
            this.output = output;
        }
    }
}
