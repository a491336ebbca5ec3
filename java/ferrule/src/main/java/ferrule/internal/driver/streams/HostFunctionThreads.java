package ferrule.internal.driver.streams;

import ferrule.internal.core.BriefLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** The threads that are running Java code for a stream. The stream waits for them, so they must not wait for it. */
public final class HostFunctionThreads {
    private static final BriefLock LOCK = new BriefLock();
    private static final List<Thread> RUNNING = new ArrayList<>();
    private static volatile boolean expected;

    private HostFunctionThreads() {
    }

    static void expect() {
        expected = true;
    }

    /** Whether any host function has been given to CUDA. */
    public static boolean areExpected() {
        return expected;
    }

    static void run(Runnable hostFunction) {
        locked(() -> RUNNING.add(Thread.currentThread()));
        try {
            hostFunction.run();
        } finally {
            locked(() -> RUNNING.remove(Thread.currentThread()));
        }
    }

    public static boolean includeCaller() {
        return expected && locked(() -> RUNNING.contains(Thread.currentThread()));
    }

    /** Whether one has called {@code System.exit}, which waits for the shutdown hooks and never returns. */
    public static boolean haveCalledExit() {
        return locked(() -> new ArrayList<>(RUNNING)).stream().flatMap(thread -> Arrays.stream(thread.getStackTrace()))
                .anyMatch(call -> (call.getClassName() + "." + call.getMethodName()).equals("java.lang.Runtime.exit"));
    }

    private static <T> T locked(Supplier<T> step) {
        LOCK.lock();
        try {
            return step.get();
        } finally {
            LOCK.unlock();
        }
    }
}
