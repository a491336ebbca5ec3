package ferrule.internal.objects;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;

/**
 * Counts the calls in progress, so that a closing thread can wait for those that may have seen its resource open.
 * Entering never blocks, and costs the same however many resources the call uses.
 */
final class Gate {
    private static final int STRIPES = 16;
    /** Ints from one stripe to the next: threads should not share cache lines. */
    private static final int SPACING = 32;
    private static final long POLL_NANOS = 50_000;

    /** Two counters a stripe. New calls are sent to one while the other empties, so a busy gate cannot starve. */
    private final AtomicIntegerArray counts = new AtomicIntegerArray(STRIPES * SPACING);
    private volatile int side;

    /** Returns the ticket for {@link #leave}. */
    @SuppressWarnings("deprecation")
    int enter() {
        int ticket = ((int) Thread.currentThread().getId() & (STRIPES - 1)) * SPACING + side;
        counts.getAndIncrement(ticket);
        return ticket;
    }

    void leave(int ticket) {
        counts.getAndDecrement(ticket);
    }

    /** Returns once every call that had entered has left. The caller must not be inside. */
    void drain() {
        for (int emptying = 0; emptying < 2; emptying++) {
            for (int stripe = 0; stripe < STRIPES; stripe++) {
                while (counts.get(stripe * SPACING + emptying) != 0) {
                    side = 1 - emptying;
                    LockSupport.parkNanos(POLL_NANOS);
                }
            }
        }
    }
}
