package ferrule.internal.objects;

import ferrule.internal.core.Waits;
import java.util.concurrent.atomic.AtomicIntegerArray;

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
                int ticket = stripe * SPACING + emptying;
                if (counts.get(ticket) != 0) {
                    Waits.until(() -> divertedFrom(ticket) == 0, POLL_NANOS);
                }
            }
        }
    }

    /** Sends new calls to the other side, and returns how many have this ticket. */
    private int divertedFrom(int ticket) {
        side = 1 - ticket % SPACING;
        return counts.get(ticket);
    }
}
