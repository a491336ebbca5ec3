package ferrule.internal.core;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits that an interrupt does not end. The interrupt stays set for the caller. */
public final class Waits {
    private Waits() {
    }

    /** Runs the action with a native frame below it, where the JVM cannot move a virtual thread to another carrier. */
    public static native void onThisCarrier(Runnable action);

    /** Asks at every interval. While the interrupt is set, a thread does not park, and would hold on to its carrier. */
    public static void until(BooleanSupplier isOver, long intervalNanos) {
        boolean interrupted = false;
        while (!isOver.getAsBoolean()) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(intervalNanos);
        }
        restore(interrupted);
    }

    /** Returns whether the task is done within about this time. */
    public static boolean forEndOf(Future<?> task, long millis) {
        boolean interrupted = false;
        while (true) {
            try {
                task.get(millis, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
                continue;
            } catch (ExecutionException | TimeoutException e) {
                // The task's state says which.
            }
            restore(interrupted);
            return task.isDone();
        }
    }

    /** For a task that is done: returns its result, or throws what it threw. */
    public static <T> T outcomeOf(Future<T> task) {
        try {
            return task.get();
        } catch (ExecutionException e) {
            e.getCause().addSuppressed(new Throwable("called from this thread"));
            if (e.getCause() instanceof Error) {
                throw (Error) e.getCause();
            }
            throw (RuntimeException) e.getCause();
        } catch (InterruptedException e) {
            throw new AssertionError("a task that is done waits for nothing", e);
        }
    }

    private static void restore(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
