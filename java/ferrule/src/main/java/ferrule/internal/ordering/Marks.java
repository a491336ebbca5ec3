package ferrule.internal.ordering;

import static jcuda.driver.CUresult.*;

import ferrule.internal.core.BriefLock;
import ferrule.internal.driver.DriverNative;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongToIntFunction;

/** The events that stand in one stream, what they have shown of its progress, and the actions that wait for that. */
final class Marks {
    private final Binding context;
    private final BriefLock lock = new BriefLock();
    /** Oldest first. */
    private final Deque<Mark> standing = new ArrayDeque<>(4);
    private final PriorityQueue<Action> actions = new PriorityQueue<>(4);

    private volatile long passed;
    private volatile long newest;
    private volatile int count;
    private volatile int failure;
    private boolean watched;

    private static final class Mark {
        final long tick;
        final long event;
        /** One while it stands, and one for each call that uses the event. */
        int users = 1;

        Mark(long tick, long event) {
            this.tick = tick;
            this.event = event;
        }
    }

    private static final class Action implements Comparable<Action> {
        final long tick;
        final Runnable work;

        Action(long tick, Runnable work) {
            this.tick = tick;
            this.work = work;
        }

        @Override
        public int compareTo(Action other) {
            return Long.compare(tick, other.tick);
        }
    }

    Marks(Binding context) {
        this.context = context;
    }

    boolean hasPassed(long tick) {
        return passed >= tick;
    }

    /** Whether an event stands after this tick, or none is needed. */
    boolean cover(long tick) {
        return newest >= tick || passed >= tick;
    }

    int count() {
        return count;
    }

    /** The status with which the context was lost, or 0. */
    int failure() {
        return failure;
    }

    /** An event that is not {@code ours} is never recycled. */
    void add(long tick, long event, boolean ours) {
        Mark mark = new Mark(tick, event);
        mark.users = ours ? 1 : 2;
        lock.lock();
        try {
            if (hasPassed(tick)) {
                letGo(mark);
                return;
            }
            standing.add(mark);
            count = standing.size();
            newest = tick;
        } finally {
            lock.unlock();
        }
    }

    /** Gives the first event after a tick that is covered to a call that may block. Returns 0 if it has passed. */
    int use(long tick, LongToIntFunction call) {
        Mark mark;
        lock.lock();
        try {
            mark = hasPassed(tick) ? null : firstAfter(tick);
            if (mark == null) {
                return 0;
            }
            mark.users++;
        } finally {
            lock.unlock();
        }
        int status = context.call(() -> call.applyAsInt(mark.event));
        lock.lock();
        try {
            letGo(mark);
        } finally {
            lock.unlock();
        }
        return status;
    }

    /** Asks the driver about the first event after a tick. Returns whether that has passed. */
    boolean poll(long tick) {
        Mark mark;
        int status;
        lock.lock();
        try {
            mark = hasPassed(tick) ? null : firstAfter(tick);
            if (mark == null) {
                return hasPassed(tick);
            }
            status = context.call(() -> DriverNative.cuEventQuery(mark.event));
        } finally {
            lock.unlock();
        }
        if (status == 0) {
            pass(mark.tick);
        } else if (status != CUDA_ERROR_NOT_READY) {
            fail(status, "cuEventQuery");
        }
        return status != CUDA_ERROR_NOT_READY;
    }

    /** Finds how far the stream has come. Mostly it has come to its end, or not to the next mark. */
    void pollAll() {
        if (count > 1) {
            poll(newest);
        }
        for (boolean moved = true; moved && count > 0;) {
            moved = poll(passed + 1);
        }
    }

    /** Throws a status that only concerns the calling thread. Any other means that no more work will be done. */
    void fail(int status, String function) {
        if (status == CUDA_ERROR_NOT_PERMITTED || status == CUDA_ERROR_OUT_OF_MEMORY
                || status >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
                && status <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD) {
            Binding.check(status, function);
        }
        failure = status;
        pass(Long.MAX_VALUE);
    }

    void pass(long tick) {
        List<Runnable> due = null;
        lock.lock();
        try {
            passed = Math.max(passed, tick);
            while (!standing.isEmpty() && standing.peek().tick <= tick) {
                letGo(standing.remove());
            }
            count = standing.size();
            while (!actions.isEmpty() && actions.peek().tick <= tick) {
                due = due == null ? new ArrayList<>() : due;
                due.add(actions.remove().work);
            }
        } finally {
            lock.unlock();
        }
        if (due != null) {
            due.forEach(Runnable::run);
        }
    }

    /** Keeps an action for later, or runs it. Returns whether the watcher must be told of this stream. */
    boolean defer(long tick, Runnable work) {
        lock.lock();
        try {
            if (!hasPassed(tick)) {
                actions.add(new Action(tick, work));
                boolean isNews = !watched;
                watched = true;
                return isNews;
            }
        } finally {
            lock.unlock();
        }
        work.run();
        return false;
    }

    /** For the watcher, which must be told again once this has returned false. */
    boolean needWatching() {
        lock.lock();
        try {
            watched = !actions.isEmpty();
            return watched;
        } finally {
            lock.unlock();
        }
    }

    private Mark firstAfter(long tick) {
        for (Mark mark : standing) {
            if (mark.tick >= tick) {
                return mark;
            }
        }
        return null;
    }

    private void letGo(Mark mark) {
        if (--mark.users == 0) {
            context.recycle(mark.event);
        }
    }
}
