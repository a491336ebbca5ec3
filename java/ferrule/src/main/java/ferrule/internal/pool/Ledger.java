package ferrule.internal.pool;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes that arrays hold of one kind of memory. */
public final class Ledger {
    private final AtomicLong held = new AtomicLong();
    private final AtomicLong closed = new AtomicLong();
    private final AtomicLong released = new AtomicLong();
    private final AtomicLong peak = new AtomicLong();

    /** By open arrays, and by closed ones that work in flight may still use. */
    public long held() {
        return held.get();
    }

    public long peak() {
        return peak.get();
    }

    /** The part of {@link #held} that will come back by itself. */
    long returning() {
        long done = released.get();
        return closed.get() - done;
    }

    /** All that has ever come back. */
    long released() {
        return released.get();
    }

    boolean tryReserve(long bytes, long limit) {
        return bytes <= limit - held.getAndUpdate(before -> bytes <= limit - before ? before + bytes : before);
    }

    void cancel(long bytes) {
        held.addAndGet(-bytes);
    }

    void confirm() {
        long now = held.get();
        if (now > peak.get()) {
            peak.accumulateAndGet(now, Math::max);
        }
    }

    void close(long bytes) {
        closed.addAndGet(bytes);
    }

    void release(long bytes) {
        held.addAndGet(-bytes);
        released.addAndGet(bytes);
    }
}
