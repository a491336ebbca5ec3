package ferrule.internal.ordering;

import ferrule.internal.core.Daemons;
import ferrule.internal.driver.context.Tenants;
import ferrule.internal.system.Logging;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * The one thread that polls events for all who wait, for as long as somebody does. A host function in each stream would
 * stall that stream, and queue behind the user's own.
 */
final class Watcher {
    private static final long SHORTEST_PAUSE_NANOS = 20_000;
    private static final long LONGEST_PAUSE_NANOS = 1_000_000;
    private static final long IDLE_NANOS = 500_000_000;
    /** A wait is noticed about this fraction of its length too late. */
    private static final int LATENESS = 16;
    /** The thread sleeps this many times as long as it works. */
    private static final int REST = 4;

    private static final ConcurrentLinkedQueue<Timeline> NEWCOMERS = new ConcurrentLinkedQueue<>();
    private static final AtomicBoolean RUNNING = new AtomicBoolean();
    private static volatile Thread thread;
    private static volatile long hurriedAt = System.nanoTime() - IDLE_NANOS;
    private static volatile boolean dozing;

    private Watcher() {
    }

    static void watch(Timeline timeline) {
        NEWCOMERS.add(timeline);
        if (!RUNNING.get() && RUNNING.compareAndSet(false, true)) {
            thread = Daemons.create(Watcher::run, "Ferrule watcher");
            thread.start();
        }
    }

    /** Somebody has begun to wait. */
    static void hurry() {
        hurriedAt = System.nanoTime();
        if (dozing) {
            dozing = false;
            LockSupport.unpark(thread);
        }
    }

    private static void run() {
        List<Timeline> watched = new ArrayList<>();
        long busyAt = System.nanoTime();
        while (true) {
            long start = System.nanoTime();
            for (Timeline added = NEWCOMERS.poll(); added != null; added = NEWCOMERS.poll()) {
                watched.add(added);
            }
            if (!watched.isEmpty()) {
                busyAt = start;
            } else if (start - busyAt > IDLE_NANOS) {
                RUNNING.set(false);
                if (NEWCOMERS.isEmpty() || !RUNNING.compareAndSet(false, true)) {
                    return;
                }
                thread = Thread.currentThread();
            }
            watched.removeIf(timeline -> !tend(timeline));
            pause(System.nanoTime() - start);
        }
    }

    private static boolean tend(Timeline timeline) {
        try {
            return Tenants.unlessEnding(timeline.context.value, timeline::tend);
        } catch (RuntimeException e) {
            Logging.error("Could not follow a stream's progress; trying again", e);
            return true;
        }
    }

    private static void pause(long workedNanos) {
        // Containers interrupt the threads that an application leaves, after which this one would spin.
        Thread.interrupted();
        long rest = Math.max(SHORTEST_PAUSE_NANOS, Math.min(REST * workedNanos, 10 * LONGEST_PAUSE_NANOS));
        LockSupport.parkNanos(rest);
        dozing = true;
        LockSupport.parkNanos(Math.min((System.nanoTime() - hurriedAt) / LATENESS, LONGEST_PAUSE_NANOS) - rest);
        dozing = false;
    }
}
