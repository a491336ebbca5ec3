package ferrule.internal.driver.code;

import ferrule.internal.core.BriefLock;
import ferrule.internal.core.DeepStack;
import ferrule.internal.core.Waits;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntSupplier;

/**
 * The thread on which the driver's linkers live, for as long as there is one. A linker keeps state with its thread, and
 * crashes when it is destroyed after a thread that it ran on has ended.
 */
final class LinkerThread {
    private static final BriefLock LOCK = new BriefLock();

    private static volatile ExecutorService thread;
    private static int linkers;

    private LinkerThread() {
    }

    /** Only between {@link #retain} and {@link #release}. */
    static int run(IntSupplier call) {
        return Jit.run(thread, call);
    }

    static void retain() {
        LOCK.lock();
        try {
            if (linkers++ == 0) {
                thread = Executors.newSingleThreadExecutor(DeepStack::newThread);
            }
        } finally {
            LOCK.unlock();
        }
    }

    static void release() {
        LOCK.lock();
        try {
            if (--linkers == 0) {
                // Shutting down takes a Java lock.
                Waits.onThisCarrier(thread::shutdown);
            }
        } finally {
            LOCK.unlock();
        }
    }
}
