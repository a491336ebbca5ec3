package ferrule.internal.ordering;

import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;

import ferrule.internal.core.BriefLock;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import jcuda.driver.CUstream;

/** The timelines of one context: its default stream, its lanes, and the streams that the bindings have made. */
public final class Streams {
    public final Binding context;
    public final Timeline standard;
    /** Whether any scope has been opened. Until then no stream needs marks for another's sake. */
    public volatile boolean haveScopes;

    private final Map<Lifetime, Timeline> known = new ConcurrentHashMap<>();
    /** Streams that native code has made, while they are wrapped. */
    private final Set<Timeline> foreign = ConcurrentHashMap.newKeySet();
    private final BriefLock lock = new BriefLock();
    private final List<Lane> lanes = new ArrayList<>();
    private final Deque<Lane> idle = new ArrayDeque<>();

    public Streams(Binding context) {
        this.context = context;
        standard = exposedTimeline(0);
    }

    private Timeline exposedTimeline(long stream) {
        Timeline timeline = new Timeline(context, stream, Timeline.Kind.STREAM);
        timeline.setExposed(true);
        return timeline;
    }

    /** The one timeline of a stream that the bindings have made. */
    public Timeline of(Lifetime stream) {
        Lifetimes.LOCK.lock();
        try {
            Timeline timeline = known.get(stream);
            if (timeline == null && !stream.hasEnded()) {
                timeline = exposedTimeline(stream.value);
                known.put(stream, timeline);
                Lifetimes.onEnd(stream, () -> known.remove(stream));
            }
            return timeline;
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    public Timeline addForeign(long stream) {
        Timeline timeline = exposedTimeline(stream);
        foreign.add(timeline);
        return timeline;
    }

    /** Does nothing for a timeline that is not foreign. */
    public void removeForeign(Timeline timeline) {
        if (foreign.remove(timeline)) {
            retire(timeline);
        }
    }

    /** For a stream that is about to be destroyed. Its last work still counts for {@link #ofUsers}. */
    public void retire(Timeline timeline) {
        timeline.abandon();
        if (!timeline.marks.poll(Long.MAX_VALUE)) {
            foreign.add(timeline);
            timeline.after(Long.MAX_VALUE, () -> foreign.remove(timeline));
        }
    }

    /** A lane that is never given back. The driver takes a priority out of range for the highest. */
    public Timeline addUrgentLane() {
        return addLane(Short.MIN_VALUE).timeline;
    }

    private Lane addLane(int priority) {
        long stream = context.get("cuStreamCreate",
                at -> DriverNative.cuStreamCreateWithPriority(at, CU_STREAM_NON_BLOCKING, priority));
        Lane lane = new Lane(new Timeline(context, stream, Timeline.Kind.SCOPE));
        locked(() -> lanes.add(lane));
        return lane;
    }

    /** A lane that has no work. */
    public Lane takeLane() {
        Lane recycled = locked(idle::poll);
        return recycled != null ? recycled : addLane(0);
    }

    /** Its next user gets it once its work is done. */
    public void giveBack(Lane lane) {
        lane.timeline.after(lane.timeline.tail().tick, () -> {
            lane.timeline.setExposed(false);
            locked(() -> idle.offerFirst(lane));
        });
    }

    public List<Lane> lanes() {
        return locked(() -> new ArrayList<>(lanes));
    }

    /** The ends of the lanes that may have work. */
    public List<Point> inLanes() {
        List<Point> tails = new ArrayList<>();
        lanes().stream().filter(lane -> !lane.timeline.isSettled()).forEach(lane -> tails.add(lane.timeline.tail()));
        return tails;
    }

    /** The ends of the streams that the bindings have made, and of those that are wrapped. */
    public List<Point> ofUsers() {
        List<Point> tails = new ArrayList<>();
        foreign.forEach(timeline -> tails.add(timeline.tail()));
        for (Lifetime stream : Lifetimes.partsOf(Lifetimes.ownerOf(context.life), CUstream.class)) {
            Timeline timeline = of(stream);
            if (timeline != null) {
                tails.add(timeline.tail());
            }
        }
        return tails;
    }

    /** The default stream comes last, and follows every blocking stream that is not known. */
    public List<Point> everywhere() {
        List<Point> tails = ofUsers();
        tails.addAll(inLanes());
        tails.add(standard.tail());
        return tails;
    }

    /** Runs the actions that are left, for when all work is done or lost. */
    public void finish() {
        standard.finish();
        known.values().forEach(Timeline::finish);
        foreign.forEach(Timeline::finish);
        lanes().forEach(lane -> lane.timeline.finish());
    }

    public void destroy() {
        lanes().forEach(lane -> context.call(() -> DriverNative.cuStreamDestroy_v2(lane.timeline.stream)));
        context.destroyEvents();
    }

    private <T> T locked(Supplier<T> step) {
        lock.lock();
        try {
            return step.get();
        } finally {
            lock.unlock();
        }
    }
}
