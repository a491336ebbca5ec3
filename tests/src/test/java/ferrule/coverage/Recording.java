package ferrule.coverage;

import ferrule.testing.BoundLibrary;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * The API functions that tests called, for {@code cargo xtask api-coverage}. Every JVM of a run appends to one file of
 * such lines:
 *
 * <pre>
 * gpu NVIDIA H100 80GB HBM3, CUDA 13.0 driver     ("simulator ..." in a run on that)
 * function JCudaDriver.cuInit                     it exists
 * succeeded JCudaDriver.cuInit                    it reported success to a test that passed
 * failed [engine:junit-jupiter]/...               this test did not pass
 * </pre>
 */
public final class Recording {
    static final List<String> API_CLASSES = BoundLibrary.facades(BoundLibrary.all()).collect(Collectors.toList());

    private static final String SUCCEEDED = "succeeded ";
    private static final Set<String> PENDING = ConcurrentHashMap.newKeySet();
    private static volatile Path file;

    private Recording() {
    }

    /** Called from the instrumented functions. */
    public static void returned(int status, String function) {
        if (status == 0) {
            PENDING.add(function);
        }
    }

    public static boolean isOn() {
        return file != null;
    }

    /** Counts what a child JVM wrote to its own file as calls of the running test. */
    public static void adopt(Path childFile) throws IOException {
        Files.readAllLines(childFile).forEach(line -> PENDING.add(line.substring(SUCCEEDED.length())));
    }

    /** Whether a CUDA function has this name, as opposed to {@code setLogLevel} and the like. */
    static boolean isFunction(String methodName) {
        return methodName.startsWith("cu") || methodName.startsWith("nv");
    }

    static String label(String className, String methodName) {
        return className.substring(className.lastIndexOf('.') + 1) + "." + methodName;
    }

    static void start(Path destination) {
        file = destination;
    }

    static Path file() {
        return file;
    }

    static void keepPending() {
        List<String> lines = new ArrayList<>();
        PENDING.forEach(function -> lines.add(SUCCEEDED + function));
        dropPending();
        append(lines);
    }

    static void dropPending() {
        PENDING.clear();
    }

    static void append(Collection<String> lines) {
        // One write for each line, so that JVMs that run side by side cannot tear each other's.
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            for (String line : lines) {
                out.write((line + "\n").getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
