package ferrule.internal.lifetime;

import ferrule.internal.system.Logging;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Finds the Java code for a call from CUDA. CUDA holds only a number, so a callback costs no JNI reference.
 *
 * <p>The table is weak: a callback lives as long as a stream, graph or registration that can run it refers to it.
 */
public final class Callbacks {
    /** The C signatures that the bridge has a function for, in the bridge's order. */
    public enum Kind {
        HOST_FUNCTION, STREAM_CALLBACK, OCCUPANCY, ASYNC_NOTIFICATION, LOG, CUBLAS_LOG, CUDNN_LOG;

        /** The function pointer to give to CUDA. */
        public long address() {
            return trampoline(ordinal());
        }
    }

    /** For a C callback that takes no user data, and runs on the calling thread. Its id is 0. */
    public static final ThreadLocal<Callback> OF_CALLING_THREAD = new ThreadLocal<>();
    /** For cuBLAS's log callback, which takes no user data either. Its id is -1. */
    public static final AtomicReference<Callback> OF_CUBLAS_LOG = new AtomicReference<>();

    private static final Map<Integer, Entry> TABLE = new ConcurrentHashMap<>();
    private static final ReferenceQueue<Callback> COLLECTED = new ReferenceQueue<>();
    private static final AtomicInteger LAST_ID = new AtomicInteger();

    private static final class Entry extends WeakReference<Callback> {
        final int id;

        Entry(Callback callback, int id) {
            super(callback, COLLECTED);
            this.id = id;
        }
    }

    private Callbacks() {
    }

    private static native long trampoline(int kind);

    /** Under {@link Lifetimes#LOCK}, so that no thread waits for the table's or the queue's own locks. */
    static int register(Callback callback) {
        forgetCollected();
        while (true) {
            int id = LAST_ID.incrementAndGet() & Integer.MAX_VALUE;
            if (id != 0 && TABLE.putIfAbsent(id, new Entry(callback, id)) == null) {
                return id;
            }
        }
    }

    public static Callback find(long id) {
        Entry entry = TABLE.get((int) id);
        return entry == null ? null : entry.get();
    }

    /** How many callbacks have not been collected, for tests of leaks. */
    public static int count() {
        Lifetimes.LOCK.lock();
        try {
            forgetCollected();
            return TABLE.size();
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    private static void forgetCollected() {
        for (Reference<?> entry = COLLECTED.poll(); entry != null; entry = COLLECTED.poll()) {
            TABLE.remove(((Entry) entry).id);
        }
    }

    /** Called by the bridge. Nothing can be thrown at CUDA, so a failure is logged. */
    private static long dispatch(int id, long first, long second, long third) {
        try {
            Callback callback = id == 0 ? OF_CALLING_THREAD.get() : id == -1 ? OF_CUBLAS_LOG.get() : find(id);
            return callback == null ? 0 : callback.run(first, second, third);
        } catch (Throwable thrown) {
            Logging.error("A CUDA callback threw an exception; the work after it goes on", thrown);
            return 0;
        }
    }
}
