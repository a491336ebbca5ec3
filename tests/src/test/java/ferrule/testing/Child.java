package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.harness.JniWarningGuard;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** A running process. Its output goes to a file, because one that fills a pipe would wait for us while we wait too. */
public final class Child {
    private final Duration timeout;
    private final Path log = temporaryFile(".log");
    private final Process process;

    Child(ProcessBuilder builder, Duration timeout) {
        this.timeout = timeout;
        try {
            process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a tool of this machine, which must succeed, and returns what it printed. */
    public static String tool(Path folder, Object... command) {
        ProcessBuilder builder = new ProcessBuilder(words(command)).directory(folder.toFile());
        builder.environment().put("LC_ALL", "C.UTF-8");
        return new Child(builder, Duration.ofMinutes(2)).await().exitsWith(0).output;
    }

    static List<String> words(Object... command) {
        return Arrays.stream(command).map(Object::toString).collect(Collectors.toList());
    }

    static Path temporaryFile(String suffix) {
        try {
            Path file = Files.createTempFile("ferrule-child", suffix);
            // Windows may hold a child's files for a moment after it has ended.
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills the child and fails the test if it takes too long. */
    public Result await() {
        boolean finished = endsWithin(timeout);
        kill();
        assertTrue(finished, () -> "the child did not finish in " + timeout.getSeconds() + " s:\n" + output());
        return new Result(process.exitValue(), output());
    }

    public void killOncePrinted(String text) {
        long deadline = System.nanoTime() + timeout.toNanos();
        boolean ended = false;
        while (!ended && !output().contains(text) && System.nanoTime() < deadline) {
            ended = endsWithin(Duration.ofMillis(10));
        }
        kill();
        assertTrue(!ended && output().contains(text), output());
    }

    private void kill() {
        process.destroyForcibly();
        endsWithin(timeout);
    }

    private boolean endsWithin(Duration limit) {
        try {
            return process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting for a child", e);
        }
    }

    private String output() {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** How a child ended, with assertions that show all of its output when they fail. */
    public static final class Result {
        public final int exitCode;
        public final String output;

        public Result(int exitCode, String output) {
            this.exitCode = exitCode;
            this.output = output;
        }

        public Result exitsWith(int expected) {
            assertEquals(expected, exitCode, output);
            JniWarningGuard.assertNoWarningIn(output);
            return this;
        }

        public Result has(Object... parts) {
            return assertContains(output, parts);
        }

        public Result lacks(Object... parts) {
            for (Object part : parts) {
                assertFalse(output.contains(part.toString()), "unexpected \"" + part + "\" in:\n" + output);
            }
            return this;
        }

        /** Asserts on the first line. */
        public Result cause(Object... parts) {
            return assertContains(line(0), parts);
        }

        /** Asserts on the second line. */
        public Result remedy(Object... parts) {
            assertTrue(line(1).startsWith("Remedy: "), output);
            return assertContains(line(1), parts);
        }

        public String line(int index) {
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
