package ferrule.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A green run must mean something: these show that each way of going wrong turns it red. */
@HostOnly
class HarnessTest {
    private static final String SPECIMEN = Specimens.class.getName() + "$";

    @TempDir
    Path folder;

    @Test
    void thisSuiteRunsUnderTheJniChecks() {
        assertTrue(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xcheck:jni"));
        assertTrue(JniWarningGuard.isWatching(), "-XX:+LogVMOutput and -XX:LogFile are missing");
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "builds a library with cc")
    void aJniWarningFailsItsTest() throws Exception {
        Path source = folder.resolve("careless.c");
        Files.copy(getClass().getResourceAsStream("careless.c"), source);
        Path home = Paths.get(System.getProperty("java.home"));
        Path include = (home.endsWith("jre") ? home.getParent() : home).resolve("include");
        Path library = folder.resolve("libcareless.so");
        run(0, Arrays.asList("cc", "-shared", "-fPIC", "-I" + include, "-I" + include.resolve("linux"),
                "-o", library.toString(), source.toString()));

        assertContains(runSpecimens(1, "-Dspecimen.library=" + library, "MisusesJni"),
                "FAILED drawsAWarning", "JNI call made without checking exceptions", "0 passed, 1 failed, 0 skipped");
    }

    @Test
    void aChildsCallInsideACriticalRegionFailsItsTest() {
        ChildJvm child = ChildJvm.of(Specimens.Prints.class, "Warning: Calling other JNI functions in the scope of");
        assertContains(assertThrows(AssertionError.class, child::output).getMessage(), "-Xcheck:jni: Warning");
    }

    @Test
    void aFailureOrACrashHidesNoOtherClass() throws Exception {
        assertContains(runSpecimens(1, "-Dferrule.test.gpu=false", "Dies", "Fails", "Passes"),
                "DIED with exit code 0", "> halts", "the sum ==> expected: <5>", "at " + SPECIMEN + "Fails.miscounts",
                "1 passed, 2 failed, 0 skipped");
    }

    @Test
    void aSkipIsCountedAndFailsOnlyOnAGpu() throws Exception {
        String counts = "1 passed, 0 failed, 1 skipped";
        assertContains(runSpecimens(0, "-Dferrule.test.gpu=false", "Passes", "Skips"), "needs a second moon", counts);
        assertContains(runSpecimens(1, "-Dferrule.test.gpu=true", "Passes", "Skips"), counts);
    }

    @Test
    void aHangEndsAtTheTimeout() throws Exception {
        assertContains(runSpecimens(1, "-Dferrule.test.timeout=1", "Hangs"), "TIMED OUT after 1 s", "1 failed");
    }

    @Test
    void classesThatNeedMuchMemoryTakeTurns() throws Exception {
        assertContains(runSpecimens(0, "-Dspecimen.device=" + folder.resolve("device"), "Large", "AlsoLarge"),
                "2 passed, 0 failed");
    }

    @Test
    void aRunWithoutTestsFails() throws Exception {
        assertContains(runSpecimens(1, "-Dferrule.test.gpu=false", "Passes#misspelt"), "No test matches");
    }

    private String runSpecimens(int expectedExitCode, String option, String... specimens) throws Exception {
        List<String> command = new ArrayList<>(Arrays.asList(
                Paths.get(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1", option,
                "-cp", System.getProperty("java.class.path"), ForkingRunner.class.getName(), folder.toString()));
        for (String specimen : specimens) {
            command.add(SPECIMEN + specimen);
        }
        return run(expectedExitCode, command);
    }

    private String run(int expectedExitCode, List<String> command) throws Exception {
        File log = folder.resolve("output.txt").toFile();
        Process process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log).start();
        try {
            assertTrue(process.waitFor(3, TimeUnit.MINUTES), () -> "still running: " + command);
        } finally {
            process.destroyForcibly();
        }
        String output = new String(Files.readAllBytes(log.toPath()), StandardCharsets.UTF_8);
        assertEquals(expectedExitCode, process.exitValue(), output);
        return output;
    }

    private static void assertContains(String output, String... parts) {
        for (String part : parts) {
            assertTrue(output.contains(part), () -> "no \"" + part + "\" in:\n" + output);
        }
    }
}
