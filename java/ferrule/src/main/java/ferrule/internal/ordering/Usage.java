package ferrule.internal.ordering;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * The work that reads and writes one allocation. The stream that used it last may go on without a lock; any other makes
 * a {@link Claim}, which takes that right away. All but the fast path runs under {@link Claim#LOCK}.
 */
public final class Usage {
    private static final int FEW = 8;

    private final List<Point> writes = new ArrayList<>(1);
    private List<Point> reads = new ArrayList<>(0);
    private int tidyAt = FEW;
    /** The filling with zeros, which every stream follows; or null. */
    private final Point zeroed;

    private volatile Timeline reader;
    /** Null, or the reader. */
    private volatile Timeline writer;
    /** The reader's ticks, stored while it excludes other threads. */
    private long lastRead;
    private long lastWritten;

    /** {@code zeroed} may be null. */
    public Usage(Point zeroed) {
        this.zeroed = zeroed;
    }

    /** For memory that has just been allocated in the order of a stream. */
    public Usage(Timeline maker) {
        zeroed = null;
        grant(maker, maker.now(), true);
    }

    /** Between the timeline's begin and end: notes a use that needs no ordering, or returns false. */
    public boolean tryUse(Timeline timeline, long tick, boolean writing) {
        if ((writing ? writer : reader) != timeline) {
            return false;
        }
        if (writing) {
            lastWritten = tick;
        } else {
            lastRead = tick;
        }
        return true;
    }

    /** Notes a use, and adds what it must follow. */
    void claim(Timeline timeline, long tick, boolean writing, List<Point> before) {
        if (reader != timeline) {
            revoke();
        }
        if (zeroed != null && !zeroed.hasPassed()) {
            before.add(zeroed);
        }
        addConflicts(writes, timeline, before);
        if (writing) {
            addConflicts(reads, timeline, before);
            if (timeline.kind == Timeline.Kind.SCOPE) {
                // It follows them all, and all others will follow it.
                writes.clear();
                reads.clear();
            }
        }
        grant(timeline, tick, writing);
    }

    private void grant(Timeline timeline, long tick, boolean writing) {
        if (writing) {
            lastWritten = tick;
            writer = timeline;
        } else {
            lastRead = tick;
        }
        reader = timeline;
    }

    private static void addConflicts(List<Point> points, Timeline timeline, List<Point> before) {
        for (Point point : points) {
            boolean isOurs = timeline.kind == Timeline.Kind.SCOPE || point.timeline.kind == Timeline.Kind.SCOPE;
            if (isOurs && point.timeline != timeline && !point.hasPassed()) {
                before.add(point);
            }
        }
    }

    /** A thread that has begun before this cannot be stopped, so its tick counts as a use. */
    private void revoke() {
        Timeline former = reader;
        if (former == null) {
            return;
        }
        boolean couldWrite = writer != null;
        writer = null;
        reader = null;
        long inProgress = former.inProgress();
        long written = couldWrite ? Math.max(lastWritten, inProgress) : lastWritten;
        if (!former.marks.hasPassed(written)) {
            writes.removeIf(point -> point.timeline == former || point.hasPassed());
            writes.add(new Point(former, written));
        }
        long read = Math.max(lastRead, inProgress);
        if (read > written && !former.marks.hasPassed(read)) {
            reads.add(new Point(former, read));
        }
        lastRead = 0;
        lastWritten = 0;
        if (reads.size() >= tidyAt) {
            reads = latest(reads);
            tidyAt = 2 * reads.size() + FEW;
        }
    }

    /** For each stream the last point, unless that has passed. */
    static List<Point> latest(List<Point> points) {
        Map<Timeline, Point> latest = new IdentityHashMap<>();
        for (Point point : points) {
            if (!point.hasPassed()) {
                latest.merge(point.timeline, point, (one, other) -> one.tick > other.tick ? one : other);
            }
        }
        return new ArrayList<>(latest.values());
    }

    /** The zeroing, or null. */
    public Point zeroed() {
        return zeroed;
    }

    /** Counts work that was not noted as having written. */
    public void assumeWritten(List<Point> points) {
        Claim.LOCK.lock();
        try {
            writes.addAll(points);
        } finally {
            Claim.LOCK.unlock();
        }
    }

    /** Every use that may be unfinished, the zeroing aside. */
    public List<Point> pending() {
        Claim.LOCK.lock();
        try {
            revoke();
            List<Point> all = new ArrayList<>(writes);
            all.addAll(reads);
            all.removeIf(Point::hasPassed);
            return all.size() > 1 ? latest(all) : all;
        } finally {
            Claim.LOCK.unlock();
        }
    }
}
