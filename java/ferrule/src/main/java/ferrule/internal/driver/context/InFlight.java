package ferrule.internal.driver.context;

import ferrule.internal.core.Block;
import ferrule.internal.core.BriefLock;
import ferrule.internal.core.Daemons;
import ferrule.internal.core.Frame;
import ferrule.internal.core.Waits;
import ferrule.internal.driver.DriverNative;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;

/**
 * Holds Java objects and staged memory until a stream has passed the work that uses them.
 *
 * <p>An event marks the place, and a daemon thread polls while any is pending. A host function would stall the stream,
 * and wait behind the user's own host functions.
 */
public final class InFlight {
    private static final long POLL_NANOS = 2_000_000;
    private static final int IDLE_POLLS = 500;

    private static final BriefLock LOCK = new BriefLock();
    /** By context, then by stream, oldest first. All state is guarded by the lock. */
    private static final Map<Long, Map<Long, Deque<Entry>>> PENDING = new HashMap<>();
    private static final List<Long> PAUSED = new ArrayList<>();
    private static boolean polling;

    private static final class Entry {
        /** 0 if none could be recorded; the entry then lasts as long as its context. */
        final long event;
        final Object objects;
        final List<Block> staged;

        Entry(long event, Object objects, List<Block> staged) {
            this.event = event;
            this.objects = objects;
            this.staged = staged;
        }

        void release() {
            staged.forEach(Block::close);
        }
    }

    private InFlight() {
    }

    /** The stream must not be capturing. */
    public static void hold(long stream, Object objects, List<Block> staged) {
        long context = Contexts.valueOfStream(stream);
        Entry entry = new Entry(record(context, stream), objects, staged);
        LOCK.lock();
        try {
            PENDING.computeIfAbsent(context, key -> new HashMap<>())
                    .computeIfAbsent(entry.event == 0 ? -1 : stream, key -> new ArrayDeque<>()).add(entry);
            if (!polling) {
                Daemons.create(InFlight::poll, "Ferrule in-flight memory").start();
                polling = true;
            }
        } finally {
            LOCK.unlock();
        }
    }

    private static long record(long context, long stream) {
        if (DriverNative.cuCtxPushCurrent_v2(context) != 0) {
            return 0;
        }
        try (Frame frame = Frame.open("cuEventCreate")) {
            long at = frame.slot();
            boolean recorded = DriverNative.cuEventCreate(at, CUevent_flags.CU_EVENT_DISABLE_TIMING) == 0
                    && DriverNative.cuEventRecord(frame.getWord(at), stream) == 0;
            long event = recorded ? frame.getWord(at) : 0;
            DriverNative.cuCtxPopCurrent_v2(at);
            return event;
        }
    }

    static void pause(long context) {
        LOCK.lock();
        try {
            PAUSED.add(context);
        } finally {
            LOCK.unlock();
        }
    }

    static void resume(long context) {
        LOCK.lock();
        try {
            PAUSED.remove(context);
        } finally {
            LOCK.unlock();
        }
    }

    /** The context's work and its events are gone. */
    static void contextEnded(long context) {
        LOCK.lock();
        try {
            Map<Long, Deque<Entry>> streams = PENDING.remove(context);
            if (streams != null) {
                streams.values().forEach(entries -> entries.forEach(Entry::release));
            }
        } finally {
            LOCK.unlock();
        }
    }

    /** Waits for the entries of a context whose end does not wait for its work. */
    static void drain(long context) {
        Waits.until(() -> !hasEvents(context), POLL_NANOS);
    }

    private static boolean hasEvents(long context) {
        LOCK.lock();
        try {
            return PENDING.containsKey(context)
                    && PENDING.get(context).keySet().stream().anyMatch(stream -> stream != -1);
        } finally {
            LOCK.unlock();
        }
    }

    /** How many entries are pending, for tests of leaks. */
    public static int count() {
        LOCK.lock();
        try {
            return PENDING.values().stream().flatMap(streams -> streams.values().stream()).mapToInt(Deque::size).sum();
        } finally {
            LOCK.unlock();
        }
    }

    private static void poll() {
        CaptureModes.relax();
        int idle = 0;
        while (true) {
            // Containers interrupt the threads that an application leaves, after which this one would spin.
            Thread.interrupted();
            LockSupport.parkNanos(POLL_NANOS);
            LOCK.lock();
            try {
                idle = releaseCompleted() ? 0 : idle + 1;
                if (idle == IDLE_POLLS) {
                    polling = false;
                    return;
                }
            } finally {
                LOCK.unlock();
            }
        }
    }

    /** Returns whether any event is still pending. */
    private static boolean releaseCompleted() {
        boolean pending = false;
        for (Map.Entry<Long, Map<Long, Deque<Entry>>> context : PENDING.entrySet()) {
            for (Iterator<Deque<Entry>> streams = context.getValue().values().iterator(); streams.hasNext();) {
                Deque<Entry> entries = streams.next();
                while (!PAUSED.contains(context.getKey()) && !entries.isEmpty() && isComplete(entries.peek())) {
                    DriverNative.cuEventDestroy_v2(entries.peek().event);
                    entries.remove().release();
                }
                if (entries.isEmpty()) {
                    streams.remove();
                } else {
                    pending |= entries.peek().event != 0;
                }
            }
        }
        return pending;
    }

    /** Any other failure means that the context is lost, and its work with it. */
    private static boolean isComplete(Entry entry) {
        return entry.event != 0 && DriverNative.cuEventQuery(entry.event) != CUresult.CUDA_ERROR_NOT_READY;
    }
}
