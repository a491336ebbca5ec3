package ferrule;

import ferrule.internal.pool.Allocator;

/** The bytes that a GPU's arrays held at one moment, from {@link Device#memoryUsage}. */
public final class MemoryUsage {
    private final long inUse;
    private final long pooled;
    private final long peak;
    private final long pinnedInUse;
    private final long pinnedPooled;

    MemoryUsage(Allocator allocator) {
        inUse = allocator.onDevice.held();
        pooled = allocator.pooled(false);
        peak = allocator.onDevice.peak();
        pinnedInUse = allocator.pinned.held();
        pinnedPooled = allocator.pooled(true);
    }

    /**
     * Returns the device memory of open arrays, and of closed ones until shortly after their work ends. That can be
     * after {@code synchronize} has returned; {@link Device#trimMemory} waits for them.
     */
    public long inUse() {
        return inUse;
    }

    /** Returns the device memory that is kept for later arrays. */
    public long pooled() {
        return pooled;
    }

    /** Returns the most that {@link #inUse} has been. */
    public long peak() {
        return peak;
    }

    /** Returns the pinned host memory of arrays and of copies in progress. */
    public long pinnedInUse() {
        return pinnedInUse;
    }

    /** Returns the pinned host memory that is kept for later arrays and copies. */
    public long pinnedPooled() {
        return pinnedPooled;
    }

    /** Returns all five figures as text. */
    @Override
    public String toString() {
        return "MemoryUsage[inUse=" + inUse + ", pooled=" + pooled + ", peak=" + peak + ", pinnedInUse=" + pinnedInUse
                + ", pinnedPooled=" + pinnedPooled + "]";
    }
}
