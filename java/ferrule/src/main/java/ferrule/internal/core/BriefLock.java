package ferrule.internal.core;

import java.util.concurrent.atomic.AtomicReference;

/**
 * A re-entrant lock for short sections that never block in Java. Waiting for it keeps a virtual thread on its carrier.
 *
 * <p>Java's own locks do not. The thread could wake on a carrier with another current context, and the lock could be
 * promised to a thread that has no carrier while all carriers wait in CUDA for a callback that wants the lock.
 */
public final class BriefLock {
    private static final int SPINS = 200;

    private final AtomicReference<Thread> owner = new AtomicReference<>();
    private int depth;

    /** Sleeps for some microseconds, where the JVM cannot take the carrier away. */
    private static native void pause();

    public void lock() {
        Thread thread = Thread.currentThread();
        for (int tries = 0; owner.get() != thread; tries++) {
            if (owner.get() == null) {
                owner.compareAndSet(null, thread);
            } else if (tries > SPINS) {
                pause();
            }
        }
        depth++;
    }

    public void unlock() {
        if (--depth == 0) {
            owner.set(null);
        }
    }
}
