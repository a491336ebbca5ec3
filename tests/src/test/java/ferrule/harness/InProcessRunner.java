package ferrule.harness;

import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Timer;
import java.util.TimerTask;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the tests that its arguments select (see {@link Selection}) in this JVM. Lines for a summary start with
 * {@link #REPORT}; the last of them is the {@link Tally}.
 */
public final class InProcessRunner implements TestExecutionListener {
    static final String REPORT = "| ";
    static final String STARTED = "> ";
    static final long TIMEOUT_SECONDS = Long.getLong("ferrule.test.timeout", 600);

    private static final int MESSAGE_LINES = 12;
    private static final int FRAMES = 4;

    private final Tally tally = new Tally();

    private InProcessRunner() {
    }

    public static void main(String[] selectors) throws URISyntaxException {
        haltAtTimeout(Thread.currentThread());
        InProcessRunner runner = new InProcessRunner();
        LauncherFactory.create().execute(Selection.request(Arrays.asList(selectors)), runner);
        report(runner.tally.toString());
        System.exit(runner.tally.isSuccess() ? 0 : 1);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            System.out.println(STARTED + name(test));
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        tally.skipped++;
        report("SKIPPED " + name(test) + ": " + reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable problem = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
            tally.passed += test.isTest() ? 1 : 0;
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            executionSkipped(test, String.valueOf(problem));
        } else {
            tally.failed++;
            report("FAILED " + name(test));
            for (Throwable cause = problem; cause != null; cause = cause.getCause()) {
                Arrays.stream(cause.toString().split("\\R")).limit(MESSAGE_LINES).forEach(line -> report("  " + line));
                reportTopFrames(cause.getStackTrace());
            }
            result.getThrowable().ifPresent(thrown -> thrown.printStackTrace(System.out));
        }
    }

    private static void haltAtTimeout(Thread tests) {
        new Timer("timeout", true).schedule(new TimerTask() {
            @Override
            public void run() {
                report("TIMED OUT after " + TIMEOUT_SECONDS + " s");
                reportTopFrames(tests.getStackTrace());
                Runtime.getRuntime().halt(2);
            }
        }, TIMEOUT_SECONDS * 1000);
    }

    private static void reportTopFrames(StackTraceElement[] stack) {
        Arrays.stream(stack)
                .filter(frame -> !frame.getClassName().matches("(org\\.junit|java|jdk|sun)\\..*"))
                .limit(FRAMES)
                .forEach(frame -> report("    at " + frame));
    }

    private static String name(TestIdentifier test) {
        Object source = test.getSource().orElse(null);
        if (!(source instanceof MethodSource)) {
            return test.getDisplayName();
        }
        String method = ((MethodSource) source).getMethodName();
        return test.getDisplayName().startsWith(method) ? method : method + " " + test.getDisplayName();
    }

    private static void report(String line) {
        // The empty line ends whatever a test or a kernel left unfinished.
        System.out.println(System.lineSeparator() + REPORT + line);
    }
}
