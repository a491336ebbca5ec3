package ferrule.internal.ordering;

import ferrule.internal.core.BriefLock;
import java.util.ArrayList;
import java.util.List;

/**
 * All the memory that one piece of work uses. Claims are made one at a time and follow only earlier ones, so no two
 * streams can come to wait for each other.
 */
public final class Claim {
    static final BriefLock LOCK = new BriefLock();

    private final List<Usage> read = new ArrayList<>();
    private final List<Usage> written = new ArrayList<>();

    public void add(Usage usage, boolean writing) {
        (writing ? written : read).add(usage);
    }

    /** Between the timeline's begin and end, which it moves to a new tick. Returns the points that it now follows. */
    public List<Point> make(Timeline timeline) {
        List<Point> before = new ArrayList<>();
        LOCK.lock();
        try {
            // An earlier claim may have counted the present tick as a use, and so be waiting for it.
            long tick = timeline.skipTick();
            read.forEach(usage -> usage.claim(timeline, tick, false, before));
            written.forEach(usage -> usage.claim(timeline, tick, true, before));
        } finally {
            LOCK.unlock();
        }
        if (!before.isEmpty()) {
            timeline.follow(before.size() > 1 ? Usage.latest(before) : before);
        }
        return before;
    }
}
