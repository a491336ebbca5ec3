package ferrule.internal.pool;

import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** Holds back memory whose address was handed out until every stream has passed what it had been given by then. */
final class Quarantine {
    private final Streams streams;
    private final ConcurrentLinkedQueue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean sweeping = new AtomicBoolean();

    Quarantine(Streams streams) {
        this.streams = streams;
    }

    /**
     * A mark in the default stream makes all blocking streams wait for each other, so it comes last. Lanes can be
     * thousands, so one sweep serves all the memory that has arrived meanwhile.
     */
    void hold(List<Point> uses, Runnable release) {
        uses.removeIf(use -> use.timeline == streams.standard);
        uses.addAll(streams.ofUsers());
        Point.afterAll(uses, () -> {
            waiting.add(release);
            sweep();
        });
    }

    private void sweep() {
        if (waiting.isEmpty() || !sweeping.compareAndSet(false, true)) {
            return;
        }
        List<Runnable> batch = new ArrayList<>();
        for (Runnable release = waiting.poll(); release != null; release = waiting.poll()) {
            batch.add(release);
        }
        List<Point> tails = streams.inLanes();
        tails.add(streams.standard.tail());
        Point.afterAll(tails, () -> {
            batch.forEach(Runnable::run);
            sweeping.set(false);
            sweep();
        });
    }
}
