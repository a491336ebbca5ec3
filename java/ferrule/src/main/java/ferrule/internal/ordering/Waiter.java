package ferrule.internal.ordering;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.VirtualThreadContexts;
import ferrule.internal.observe.FlightEvent;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for a point: briefly by polling, which is the quickest way to see short work end, and then parked. */
public enum Waiter {
    /** An interrupt does not end the wait, and stays set. */
    PATIENT,
    /** An interrupt ends the wait with a {@link CancellationException}, and stays set. */
    INTERRUPTIBLE;

    private static final long FOREVER = Long.MAX_VALUE;
    /** About what parking and waking cost. */
    private static final long BRIEF_SPIN_NANOS = 100_000;
    /** For platform threads while cores are spare. The driver's own waits spin for ever. */
    private static final long LONG_SPIN_NANOS = 5_000_000;
    /** After that, it naps for this fraction of its wait so far. The watcher would wake it much later. */
    private static final int NAP_DIVISOR = 256;
    /** By now the watcher's longest pause is no longer than a nap. */
    private static final long NAPPING_NANOS = 256_000_000;
    private static final int MOST_LONG_SPINNERS = Runtime.getRuntime().availableProcessors() / 2;
    private static final AtomicInteger LONG_SPINNERS = new AtomicInteger();

    /** Throws if the context is lost. */
    public void await(Point point) {
        await(point, FOREVER);
    }

    /** Returns whether the point has passed in time. A stream that other code is capturing is not waited for. */
    public boolean await(Point point, long timeoutNanos) {
        Timeline timeline = point.timeline;
        boolean passed = point.hasPassed() || !timeline.tryMark(point.tick, false) && timeline.isCapturedByOthers()
                || timeline.marks.poll(point.tick) || waitFor(point, timeoutNanos);
        Binding.check(timeline.marks.failure(), "cuStreamSynchronize");
        return passed;
    }

    /**
     * Waits for all of a stream's work in the driver, which is the quickest way for a thread that may block. Returns
     * false if the wait needs a point. A lane does, since it may get another scope's work meanwhile.
     */
    public boolean awaitInDriver(Timeline timeline, long timeoutNanos) {
        if (!mayBlock(timeoutNanos) || timeline.kind == Timeline.Kind.SCOPE) {
            return false;
        }
        Object event = FlightEvent.WAIT.begin();
        boolean done = timeline.synchronize();
        report(event, timeline, done);
        return done;
    }

    private boolean mayBlock(long timeoutNanos) {
        return this == PATIENT && timeoutNanos == FOREVER && !VirtualThreadContexts.apply();
    }

    private static void report(Object event, Timeline timeline, boolean completed) {
        if (event != null) {
            FlightEvent.WAIT.end(event, "0x" + Long.toHexString(timeline.stream), completed);
        }
    }

    private boolean waitFor(Point point, long timeoutNanos) {
        Object event = FlightEvent.WAIT.begin();
        try {
            if (mayBlock(timeoutNanos) && block(point)) {
                return true;
            }
            long start = System.nanoTime();
            return spin(point, start, Math.min(timeoutNanos, BRIEF_SPIN_NANOS))
                    || !VirtualThreadContexts.apply() && spinLong(point, start, timeoutNanos)
                    || park(point, start, timeoutNanos);
        } finally {
            report(event, point.timeline, point.hasPassed());
        }
    }

    /** In the driver, as a C program would. */
    private static boolean block(Point point) {
        Marks marks = point.timeline.marks;
        marks.use(point.tick, DriverNative::cuEventSynchronize);
        return marks.poll(point.tick);
    }

    private boolean spin(Point point, long start, long nanos) {
        while (!point.timeline.tryMark(point.tick, false) || !point.timeline.marks.poll(point.tick)) {
            long waited = System.nanoTime() - start;
            boolean isInterrupted = Thread.currentThread().isInterrupted();
            // While the interrupt is set, a thread cannot nap.
            if (waited >= nanos || isInterrupted && (this == INTERRUPTIBLE || waited >= LONG_SPIN_NANOS)) {
                return false;
            }
            if (waited >= LONG_SPIN_NANOS) {
                LockSupport.parkNanos(Math.min(waited / NAP_DIVISOR, nanos - waited));
            }
        }
        return true;
    }

    private boolean spinLong(Point point, long start, long timeoutNanos) {
        try {
            return LONG_SPINNERS.incrementAndGet() <= MOST_LONG_SPINNERS
                    && spin(point, start, Math.min(timeoutNanos, NAPPING_NANOS));
        } finally {
            LONG_SPINNERS.decrementAndGet();
        }
    }

    private boolean park(Point point, long start, long timeoutNanos) {
        if (System.nanoTime() - start < timeoutNanos) {
            Thread waiting = Thread.currentThread();
            point.timeline.promptlyAfter(point.tick, status -> LockSupport.unpark(waiting));
        }
        return parkUntil(point::hasPassed, timeoutNanos - (System.nanoTime() - start), FOREVER);
    }

    /** Looks whenever the thread is woken, and at least at every interval. Returns whether it was over in time. */
    public boolean parkUntil(BooleanSupplier isOver, long timeoutNanos, long intervalNanos) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (!isOver.getAsBoolean()) {
                // While the interrupt is set, a thread does not park.
                interrupted |= Thread.interrupted();
                if (interrupted && this == INTERRUPTIBLE) {
                    throw new CancellationException("The thread was interrupted while it waited for the GPU");
                }
                long left = timeoutNanos - (System.nanoTime() - start);
                if (left <= 0) {
                    return false;
                }
                LockSupport.parkNanos(Math.min(left, intervalNanos));
            }
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
