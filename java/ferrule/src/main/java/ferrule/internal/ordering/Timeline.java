package ferrule.internal.ordering;

import static jcuda.driver.CUresult.CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;

import ferrule.internal.core.Waits;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.system.Logging;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import jcuda.CudaException;

/**
 * Counts the work that one stream is given. A thread adds work between {@link #begin} and {@link #end}, which exclude
 * other threads. An event is recorded only when somebody needs to know about a tick, or soon after a write.
 */
public final class Timeline {
    /** Who orders the stream's work with that of other streams. */
    public enum Kind {
        /** The user and the default stream do, except against scopes. */
        STREAM,
        /** Ferrule does, by the memory that it uses. */
        SCOPE
    }

    private static final long WORKING = 1;
    private static final long MARKING = 2;
    private static final long TICK = 4;
    private static final int SPINS = 200;
    private static final long PAUSE_NANOS = 20_000;
    /** Events could fill the stream's queue, where the next call would block. */
    private static final int MOST_MARKS = 32;
    private static final int MOST_EARLY_MARKS = 8;
    private static final int TICKS_BETWEEN_POLLS = 32;

    public final Binding context;
    public final long stream;
    public final Kind kind;

    final Marks marks;
    /** The ticks that are complete, times {@link #TICK}, plus what the thread that excludes the others is doing. */
    private final AtomicLong state = new AtomicLong();
    /** The latest tick that anybody needs a mark for. It may lie ahead, to stand for work that was not counted. */
    private final AtomicLong wanted = new AtomicLong();
    private final AtomicInteger synchronizing = new AtomicInteger();
    private volatile boolean exposed;
    private volatile boolean abandoned;

    public Timeline(Binding context, long stream, Kind kind) {
        this.context = context;
        this.stream = stream;
        this.kind = kind;
        marks = new Marks(context);
    }

    /** Stands for somebody's event, which is at tick 1, until {@link #finish}. */
    public static Timeline ofEvent(Binding context, long event) {
        Timeline timeline = new Timeline(context, 0, Kind.STREAM);
        timeline.marks.add(1, event, false);
        return timeline;
    }

    /** Says whether other code has the stream, and so may add work that is not counted, or capture it. */
    public void setExposed(boolean hasIt) {
        exposed = hasIt;
    }

    /** Returns the tick of the work that the caller is about to add. */
    public long begin() {
        if (!tryExclude(WORKING)) {
            retry(() -> tryExclude(WORKING));
        }
        return now();
    }

    /** {@code markSoon} is for a write that other streams may come to wait for, and not for what follows it. */
    public void end(boolean markSoon) {
        long tick = now();
        boolean marking = markSoon && marks.count() < MOST_EARLY_MARKS || !marks.cover(wanted.get());
        state.lazySet(tick * TICK + (marking ? MARKING : 0));
        if (marking) {
            recordAndAdmit(markSoon, false);
        } else if (markSoon && tick % TICKS_BETWEEN_POLLS == 0) {
            marks.pollAll();
        }
    }

    /** Between {@link #begin} and {@link #end}: leaves the present tick without work, and returns a new one. */
    long skipTick() {
        state.set(state.get() + TICK);
        return now();
    }

    /** The tick of the latest work, even if that is still being added. */
    public long now() {
        long seen = state.get();
        return seen / TICK + (seen & WORKING);
    }

    /** The tick that is being added, or 0. */
    long inProgress() {
        long seen = state.get();
        return (seen & WORKING) == 0 ? 0 : seen / TICK + 1;
    }

    /** The point after all that the stream has been given, by any means. */
    public Point tail() {
        return new Point(this, now() + (exposed ? 1 : 0));
    }

    /** Whether all is known to be done, without asking the driver. */
    public boolean isSettled() {
        return !exposed && marks.hasPassed(now());
    }

    /** Makes a call in the stream that takes no time there, unless a thread is adding work. Returns whether it did. */
    public boolean tryBetweenWork(IntSupplier call) {
        if (exposed || !tryExclude(MARKING)) {
            return false;
        }
        try {
            return context.call(call) == 0;
        } finally {
            admit();
        }
    }

    /** Runs a brief action, here or on another thread, once a tick has passed or the context is lost. */
    public void after(long tick, Runnable action) {
        try {
            tryMark(tick, false);
        } catch (CudaException e) {
            Logging.debug("The watcher will try again to mark a stream: " + e.getMessage());
        }
        if (marks.defer(tick, action)) {
            Watcher.watch(this);
        }
    }

    /** As {@link #after}, for when somebody waits. The action is given 0, or the status of a lost context. */
    public void promptlyAfter(long tick, IntConsumer action) {
        after(tick, () -> action.accept(marks.failure()));
        Watcher.hurry();
    }

    /** Between {@link #begin} and {@link #end}: returns a marked point after the earlier ticks. */
    public Point markEarlierWork() {
        Point earlier = new Point(this, state.get() / TICK);
        record(earlier.tick);
        return earlier;
    }

    /** Between {@link #begin} and {@link #end}: makes later work wait for points of other streams. */
    void follow(List<Point> points) {
        // Another thread may be doing the same, and need a mark here before it lets go of its own stream.
        record(state.get() / TICK);
        boolean inCapture = isCapturing();
        for (Point point : points) {
            Timeline other = point.timeline;
            retry(() -> other.tryMark(point.tick, true) || other.isCapturedByOthers());
            if (inCapture) {
                Waiter.PATIENT.await(point);
            } else if (!other.marks.poll(point.tick)) {
                Binding.check(other.marks.use(point.tick, event -> DriverNative.cuStreamWaitEvent(stream, event, 0)),
                        "cuStreamWaitEvent");
            }
        }
    }

    /** Returns whether an event stands after the tick. If not, one is recorded at the next chance. */
    boolean tryMark(long tick, boolean pastLimit) {
        if (!marks.cover(tick)) {
            wanted.accumulateAndGet(tick, Math::max);
            if (tryExclude(MARKING)) {
                recordAndAdmit(false, pastLimit);
            }
        }
        return marks.cover(tick);
    }

    private void recordAndAdmit(boolean evenIfUnwanted, boolean pastLimit) {
        try {
            if ((evenIfUnwanted || !marks.cover(wanted.get())) && (pastLimit || marks.count() < MOST_MARKS)) {
                // Published first, so that nobody takes this mark for one that follows what they have just added.
                long tick = Math.max(state.get() / TICK, wanted.get());
                state.set(tick * TICK + MARKING);
                record(tick);
            }
        } finally {
            admit();
        }
    }

    private void record(long tick) {
        if (abandoned || marks.cover(tick) || isCapturing()) {
            return;
        }
        long event = context.takeEvent();
        int status = event < 0 ? (int) -event : context.call(() -> DriverNative.cuEventRecord(event, stream));
        if (status == 0) {
            marks.add(tick, event, true);
        } else {
            if (event > 0) {
                context.recycle(event);
            }
            marks.fail(status, "cuEventRecord");
        }
    }

    /** Whether other code is capturing the stream, where no mark can be recorded. False while work is being added. */
    public boolean isCapturedByOthers() {
        if (!exposed || !tryExclude(MARKING)) {
            return false;
        }
        try {
            return isCapturing();
        } finally {
            admit();
        }
    }

    private boolean isCapturing() {
        long answer = !exposed || abandoned ? 0 : context.attempt(at -> DriverNative.cuStreamIsCapturing(stream, at));
        return answer > 0 || answer == -CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    }

    /** Blocks in the driver until the stream is idle. Returns false, at once, if that has been abandoned. */
    boolean synchronize() {
        long complete = state.get() / TICK;
        int status;
        synchronizing.incrementAndGet();
        try {
            if (abandoned) {
                return false;
            }
            status = context.call(() -> DriverNative.cuStreamSynchronize(stream));
        } finally {
            synchronizing.decrementAndGet();
        }
        Binding.check(status, "cuStreamSynchronize");
        marks.pass(complete);
        return true;
    }

    /** The stream is about to be destroyed. One last mark stands for all its ticks, also those to come. */
    public void abandon() {
        retry(() -> tryExclude(MARKING));
        try {
            record(Long.MAX_VALUE);
            abandoned = true;
        } finally {
            admit();
        }
        retry(() -> synchronizing.get() == 0);
        if (!marks.cover(Long.MAX_VALUE)) {
            finish();
        }
    }

    /** Counts every tick as passed, and gives up the events. */
    public void finish() {
        marks.pass(Long.MAX_VALUE);
    }

    /** For the watcher. Returns whether actions are still waiting. */
    boolean tend() {
        marks.pollAll();
        tryMark(wanted.get(), false);
        return marks.needWatching();
    }

    private boolean tryExclude(long activity) {
        long seen = state.get();
        return seen % TICK == 0 && state.compareAndSet(seen, seen + activity);
    }

    private void admit() {
        state.lazySet(state.get() & -TICK);
    }

    /** The other thread mostly needs microseconds. It may also be in a long copy, or blocked by a full stream. */
    private static void retry(BooleanSupplier attempt) {
        for (int i = 0; i < SPINS; i++) {
            if (attempt.getAsBoolean()) {
                return;
            }
        }
        Waits.until(attempt, PAUSE_NANOS);
    }
}
