package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.harness.JniWarningGuard;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** A child JVM on the built jar that inherits no setting or environment, so that each test states its case. */
final class Jvm {
    static final Path JAR = Paths.get(System.getProperty("ferrule.test.jar", "")).toAbsolutePath();
    static final Path SIM_JAR = Paths.get(System.getProperty("ferrule.test.simJar", "")).toAbsolutePath();
    /** The folder with the tests' own classes. */
    static final Path PROBES = Jars.locationOf(Probe.class);

    private final List<String> wrapper = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private Path javaHome = Paths.get(System.getProperty("java.home"));
    private List<Path> classPath = Arrays.asList(JAR, SIM_JAR, PROBES);

    Jvm() {
        options.addAll(Arrays.asList("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xcheck:jni"));
        environment.put("LC_ALL", "C.UTF-8");
    }

    static int javaVersion() {
        return Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));
    }

    Jvm property(String name, Object value) {
        return option("-D" + name + "=" + value);
    }

    Jvm option(String option) {
        options.add(option);
        return this;
    }

    Jvm variable(String name, Object value) {
        environment.put(name, value.toString());
        return this;
    }

    Jvm classPath(Path... entries) {
        classPath = Arrays.asList(entries);
        return this;
    }

    Jvm javaHome(Path home) {
        javaHome = home;
        return this;
    }

    /** Starts the JVM through another command, and skips the test if that command cannot run anything here. */
    Jvm through(String condition, String... command) throws Exception {
        wrapper.addAll(Arrays.asList(command));
        List<String> trial = new ArrayList<>(wrapper);
        trial.add("/bin/true");
        assumeTrue(new File(command[0]).canExecute(), "cannot set up " + condition + " without " + command[0]);
        Result result = new Running(new ProcessBuilder(trial)).await();
        assumeTrue(result.exitCode == 0, "cannot set up " + condition + ": " + result.output);
        return this;
    }

    /** Gives the child alone these mounts, each as the arguments of {@code mount}, separated by {@code |}. */
    Jvm mounts(String... mounts) throws Exception {
        StringBuilder script = new StringBuilder();
        for (String mount : mounts) {
            script.append("mount '").append(mount.replace("'", "'\\''").replace("|", "' '")).append("' && ");
        }
        return through("a mount namespace", "/usr/bin/unshare", "-rm", "/bin/sh", "-c", script + "exec \"$@\"", "sh");
    }

    /** Runs {@link Probe}, which exits with 0 whether or not loading worked. */
    Result probe(String... actions) throws Exception {
        return startProbe(actions).await().exitsWith(0);
    }

    /** Runs {@link ApiProbe}, likewise. */
    Result call(String... calls) throws Exception {
        return startMain(ApiProbe.class, calls).await().exitsWith(0);
    }

    Running startProbe(String... actions) throws IOException {
        return startMain(Probe.class, actions);
    }

    Running startMain(Class<?> main, String... arguments) throws IOException {
        return start(Arrays.asList("-cp", join(classPath.toArray()), main.getName()), (Object[]) arguments);
    }

    /** Runs {@code java -jar ferrule.jar ...}. */
    Result ferrule(Object... arguments) throws Exception {
        return jar(JAR, arguments);
    }

    Result jar(Path jar, Object... arguments) throws Exception {
        return start(Arrays.asList("-jar", jar.toString()), arguments).await();
    }

    Running start(List<String> launch, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(javaHome.resolve("bin/java").toString());
        command.addAll(options);
        if (javaVersion() >= 24 && !options.contains("--illegal-native-access=deny")) {
            command.add("--illegal-native-access=allow");
        }
        command.addAll(launch);
        Arrays.stream(arguments).forEach(argument -> command.add(argument.toString()));
        ProcessBuilder builder = new ProcessBuilder(command).directory(new File("/"));
        builder.environment().clear();
        builder.environment().putAll(environment);
        return new Running(builder);
    }

    static String join(Object... paths) {
        return Arrays.stream(paths).map(Object::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /** Runs a tool of this machine, which must succeed. */
    static String tool(Path folder, Object... command) throws Exception {
        List<String> words = Arrays.stream(command).map(Object::toString).collect(Collectors.toList());
        ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile());
        builder.environment().put("LC_ALL", "C.UTF-8");
        return new Running(builder).await().exitsWith(0).output;
    }

    /** A process whose output goes to a file, so that it never waits for a reader. */
    static final class Running {
        private static final long TIMEOUT_SECONDS = 120;

        private final Path log = Files.createTempFile("loader-test", ".log");
        private final Process process;

        Running(ProcessBuilder builder) throws IOException {
            log.toFile().deleteOnExit();
            process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        }

        Result await() throws Exception {
            boolean finished = process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            kill();
            assertTrue(finished, "the child did not finish:\n" + output());
            return new Result(process.exitValue(), output());
        }

        void killOncePrinted(String text) throws Exception {
            long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
            while (!output().contains(text) && process.isAlive() && System.nanoTime() < deadline) {
                Thread.sleep(10);
            }
            boolean alive = process.isAlive();
            kill();
            assertTrue(alive && output().contains(text), output());
        }

        private void kill() throws InterruptedException {
            process.destroyForcibly().waitFor();
        }

        private String output() throws IOException {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        }
    }

    /** How a child ended, with assertions that show all of its output when they fail. */
    static final class Result {
        final int exitCode;
        final String output;

        Result(int exitCode, String output) {
            this.exitCode = exitCode;
            this.output = output;
        }

        Result exitsWith(int expected) {
            assertEquals(expected, exitCode, output);
            JniWarningGuard.assertNoWarningIn(output);
            return this;
        }

        Result has(Object... parts) {
            return assertContains(output, parts);
        }

        Result lacks(Object... parts) {
            for (Object part : parts) {
                assertFalse(output.contains(part.toString()), "unexpected \"" + part + "\" in:\n" + output);
            }
            return this;
        }

        /** Asserts on the first line. */
        Result cause(Object... parts) {
            return assertContains(line(0), parts);
        }

        /** Asserts on the second line. */
        Result remedy(Object... parts) {
            assertTrue(line(1).startsWith("Remedy: "), output);
            return assertContains(line(1), parts);
        }

        String line(int index) {
            String[] lines = output.split("\n");
            return index < lines.length ? lines[index] : "";
        }

        private Result assertContains(String text, Object[] parts) {
            for (Object part : parts) {
                assertTrue(text.contains(part.toString()), "no \"" + part + "\" at its place in:\n" + output);
            }
            return this;
        }
    }
}
