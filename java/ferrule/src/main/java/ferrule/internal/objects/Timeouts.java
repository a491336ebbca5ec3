package ferrule.internal.objects;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Waiter;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import jcuda.driver.CUevent;

/** The waits of the public API that take a timeout. */
public final class Timeouts {
    /** A wait of up to so many nanoseconds, which returns whether it was over in time. */
    public interface Wait {
        boolean within(Waiter waiter, long nanos);
    }

    private Timeouts() {
    }

    public static boolean await(Duration timeout, Wait wait) throws InterruptedException {
        boolean endless = Objects.requireNonNull(timeout, "timeout").compareTo(Duration.ofNanos(Long.MAX_VALUE)) >= 0;
        try {
            return wait.within(Waiter.INTERRUPTIBLE, endless ? Long.MAX_VALUE : timeout.isNegative() ? 0
                    : timeout.toNanos());
        } catch (CancellationException e) {
            Thread.interrupted();
            throw new InterruptedException(e.getMessage());
        }
    }

    /** Waits for an event that other code may record again, so nothing that is learnt of it is kept. */
    public static boolean forEvent(Resource resource, CUevent event, Waiter waiter, long nanos) {
        return resource.holding(() -> {
            Timeline timeline = Timeline.ofEvent(resource.context.binding,
                    Handles.required(event, "Event", "the event"));
            try {
                return resource.context.await(new Point(timeline, 1), waiter, nanos);
            } finally {
                timeline.finish();
            }
        });
    }
}
