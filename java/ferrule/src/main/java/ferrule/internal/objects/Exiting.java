package ferrule.internal.objects;

import ferrule.internal.core.Waits;
import ferrule.internal.driver.streams.HostFunctionThreads;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/**
 * A host function that calls {@code System.exit} stops its stream for good, and waits for the shutdown hooks. So while
 * the JVM shuts down, whatever may wait for a stream runs on a thread that can be left behind.
 */
final class Exiting {
    private static final long POLL_MILLIS = 10;
    /** For a call that may have nothing to do with the stream that is stuck. */
    private static final long GRACE_MILLIS = 1000;

    private static final class Expendable extends Thread {
        Expendable(Runnable work) {
            super(work, "Ferrule exit");
            setDaemon(true);
        }
    }

    private Exiting() {
    }

    static boolean mayStrandCaller() {
        if (!HostFunctionThreads.areExpected() || Thread.currentThread() instanceof Expendable) {
            return false;
        }
        try {
            // Java has no other way to ask. A running thread is no hook until the shutdown has begun.
            Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
            return false;
        } catch (IllegalStateException shuttingDown) {
            return true;
        }
    }

    /** Runs work that may wait for a stream. */
    static <T> T guard(Supplier<T> work) {
        if (!mayStrandCaller()) {
            return work.get();
        }
        FutureTask<T> task = new FutureTask<>(work::get);
        if (!runUntilStuck(task) && !Waits.forEndOf(task, GRACE_MILLIS)) {
            throw new IllegalStateException("A host function has called System.exit, so its stream will never go on");
        }
        return Waits.outcomeOf(task);
    }

    /** What cannot be released ends with the process. */
    static void dispose(Runnable disposal) {
        FutureTask<Void> task = new FutureTask<>(disposal, null);
        if (runUntilStuck(task)) {
            Waits.outcomeOf(task);
        }
    }

    private static boolean runUntilStuck(FutureTask<?> task) {
        new Expendable(task).start();
        while (!Waits.forEndOf(task, POLL_MILLIS)) {
            if (HostFunctionThreads.haveCalledExit()) {
                return false;
            }
        }
        return true;
    }
}
