package ferrule.internal.ordering;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The moment when a stream has done its work up to a tick. */
public final class Point {
    public final Timeline timeline;
    public final long tick;

    public Point(Timeline timeline, long tick) {
        this.timeline = timeline;
        this.tick = tick;
    }

    /** As far as is known without asking the driver. */
    public boolean hasPassed() {
        return timeline.marks.hasPassed(tick);
    }

    /** Runs a brief action, here or on another thread, once all the points have passed or their context is lost. */
    public static void afterAll(List<Point> points, Runnable action) {
        AtomicInteger left = new AtomicInteger(points.size() + 1);
        Runnable countDown = () -> {
            if (left.decrementAndGet() == 0) {
                action.run();
            }
        };
        for (Point point : points) {
            point.timeline.after(point.tick, countDown);
        }
        countDown.run();
    }
}
