package ferrule.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.coverage.Recording;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Starts a JVM: one like this one, or a bare one that knows nothing of this one's settings. */
public final class ChildJvm {
    public static final Path JAR = Paths.get(System.getProperty("ferrule.test.jar", "")).toAbsolutePath();
    public static final Path SIM_JAR = Paths.get(System.getProperty("ferrule.test.simJar", "")).toAbsolutePath();
    /** The folder or jar with the tests' own classes. */
    public static final Path TESTS = locationOf(ChildJvm.class);

    private final List<String> wrapper = new ArrayList<>();
    private final List<String> options = new ArrayList<>(Arrays.asList("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    private final Map<String, Object> properties = new LinkedHashMap<>();
    private final Map<String, Object> environment = new HashMap<>();
    /** The main class and its arguments; empty for a bare JVM, which is told them at each start. */
    private final List<String> program = new ArrayList<>();
    private String classPath = System.getProperty("java.class.path");
    private Path javaHome = Paths.get(System.getProperty("java.home"));
    private File directory;
    private Duration timeout = Duration.ofSeconds(60);
    /** Dropped by any change of settings, after which the child's calls may not reach this JVM's device. */
    private String coverageAgent;

    private ChildJvm() {
    }

    public static ChildJvm of(Class<?> mainClass, String... arguments) {
        return of(mainClass.getName(), arguments);
    }

    /** With this JVM's class path, environment, {@code ferrule.*} properties and {@code -Xcheck:jni}. */
    public static ChildJvm of(String mainClass, String... arguments) {
        ChildJvm jvm = new ChildJvm();
        jvm.program.add(mainClass);
        jvm.program.addAll(Arrays.asList(arguments));
        // NVRTC swaps signal handlers while it compiles, which -Xcheck:jni would report at length.
        jvm.options.addAll(Arrays.asList("-ea", "-XX:+AllowUserSignalHandlers"));
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            if (option.matches("(-Xcheck:jni|-XX:\\+IgnoreUnrecognizedVMOptions|--enable-native-access).*")) {
                jvm.options.add(option);
            } else if (option.startsWith("-javaagent:") && Recording.isOn()) {
                jvm.coverageAgent = option.split("=")[0];
            }
        }
        System.getProperties().stringPropertyNames().stream().filter(name -> name.startsWith("ferrule."))
                .forEach(name -> jvm.properties.put(name, System.getProperty(name)));
        return jvm;
    }

    /** With an empty environment, in the root folder, and with only the two jars and the tests on its class path. */
    public static ChildJvm bare() {
        return new ChildJvm().option("-XX:-UsePerfData").option("-Xcheck:jni").environment("LC_ALL", "C.UTF-8")
                .classPath(JAR, SIM_JAR, TESTS).directory(Paths.get("/")).timeout(Duration.ofMinutes(2));
    }

    public static int javaVersion() {
        return Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));
    }

    public static Path locationOf(Class<?> type) {
        try {
            return Paths.get(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Makes a search path. */
    public static String join(Object... paths) {
        return String.join(File.pathSeparator, Child.words(paths));
    }

    /** Sets a system property; null removes an inherited one. */
    public ChildJvm property(String name, Object value) {
        properties.compute(name, (key, inherited) -> value);
        coverageAgent = null;
        return this;
    }

    /** Sets an environment variable; null removes an inherited one. */
    public ChildJvm environment(String name, Object value) {
        environment.put(name, value);
        coverageAgent = null;
        return this;
    }

    public ChildJvm option(String jvmOption) {
        options.add(jvmOption);
        coverageAgent = null;
        return this;
    }

    public ChildJvm classPath(Object... entries) {
        classPath = join(entries);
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

    /** How long the child may run before it is killed and the test fails. */
    public ChildJvm timeout(Duration limit) {
        timeout = limit;
        return this;
    }

    /** Starts the JVM through another command, and skips the test if that command cannot run anything here. */
    public ChildJvm through(String condition, String... command) {
        wrapper.addAll(Arrays.asList(command));
        List<String> trial = new ArrayList<>(wrapper);
        trial.add("/bin/true");
        assumeTrue(new File(command[0]).canExecute(), "cannot set up " + condition + " without " + command[0]);
        Child.Result result = new Child(new ProcessBuilder(trial), timeout).await();
        assumeTrue(result.exitCode == 0, "cannot set up " + condition + ": " + result.output);
        return this;
    }

    /** Gives the child alone these mounts, each as the arguments of {@code mount}, separated by {@code |}. */
    public ChildJvm mounts(String... mounts) {
        StringBuilder script = new StringBuilder();
        for (String mount : mounts) {
            script.append("mount '").append(mount.replace("'", "'\\''").replace("|", "' '")).append("' && ");
        }
        return through("a mount namespace", "/usr/bin/unshare", "-rm", "/bin/sh", "-c", script + "exec \"$@\"", "sh");
    }

    /** Runs the main class of {@link #of}, asserts that it ends well, and returns what it printed. */
    public String output() {
        return run().exitsWith(0).output;
    }

    /** Runs the main class of {@link #of}. */
    public Child.Result run() {
        Path calls = Child.temporaryFile(".calls");
        List<String> launch = new ArrayList<>(Arrays.asList("-cp", classPath));
        if (coverageAgent != null) {
            launch.add(coverageAgent + "=" + calls);
        }
        Child.Result result = start(launch, program.toArray()).await();
        try {
            Recording.adopt(calls);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return result;
    }

    /** Runs a main class, which must exit with 0 and without a JNI warning. */
    public Child.Result run(Class<?> main, String... arguments) {
        return start(main, arguments).await().exitsWith(0);
    }

    /** Runs {@code java -jar}. */
    public Child.Result jar(Path jar, Object... arguments) {
        return start(Arrays.asList("-jar", jar.toString()), arguments).await();
    }

    public Child start(Class<?> main, String... arguments) {
        return start(Arrays.asList("-cp", classPath, main.getName()), (Object[]) arguments);
    }

    /** {@code launch} is what stands between the options and the arguments. */
    public Child start(List<String> launch, Object... arguments) {
        List<String> command = new ArrayList<>(wrapper);
        command.add(javaHome.resolve("bin").resolve("java").toString());
        command.addAll(options);
        if (program.isEmpty() && javaVersion() >= 24 && !options.contains("--illegal-native-access=deny")) {
            command.add("--illegal-native-access=allow");
        }
        properties.forEach((name, value) -> command.add("-D" + name + "=" + value));
        command.addAll(launch);
        command.addAll(Child.words(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory);
        if (program.isEmpty()) {
            builder.environment().clear();
        }
        environment.forEach((name, value) ->
                builder.environment().compute(name, (key, inherited) -> Objects.toString(value, null)));
        return new Child(builder, timeout);
    }
}
