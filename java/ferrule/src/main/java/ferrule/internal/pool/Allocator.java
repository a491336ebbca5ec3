package ferrule.internal.pool;

import static jcuda.driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY;

import ferrule.internal.core.Causes;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.ordering.Binding;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Streams;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Waiter;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import jcuda.CudaException;

/** The device and pinned memory of one context's arrays. */
public final class Allocator {
    private static final long PINNED_CAPACITY = 256 << 20;
    /** The shelf's capacity is the device's memory divided by this. */
    private static final int DEVICE_SHARE = 16;
    private static final long POLL_NANOS = 500_000;
    private static final long IDLE_WITHIN_NANOS = 200_000;

    public final Ledger onDevice = new Ledger();
    public final Ledger pinned = new Ledger();
    /** The stream in which memory is zeroed and freed that is no scope's. Its priority keeps it from waiting. */
    public final Timeline chores;

    private final Streams streams;
    private final Owner owner;
    private final long totalBytes;
    private final Shelf deviceShelf;
    private final Shelf pinnedShelf;
    private final Quarantine quarantine;
    /** Null if the device has none, or the user wants none. */
    private final DriverPool pool;
    private final AtomicLong inPool = new AtomicLong();
    private final AtomicBoolean tidying = new AtomicBoolean();
    /** Virtual threads park for their turn, or each that finds the device full would occupy a platform thread. */
    private final ReentrantLock givingBack = new ReentrantLock();
    private volatile long limit = Long.MAX_VALUE;

    /** What the allocator needs from the context that it serves. */
    public interface Owner {
        /** Says who holds the memory. */
        String holders(boolean pinned);

        /** Runs work that may block in the driver, on a platform thread, and waits for it. */
        <T> T blocking(Supplier<T> work);

        /** Runs work on another thread, unless the context is closed. */
        void inBackground(Runnable work);
    }

    public Allocator(Streams streams, Owner owner, int ordinal, long totalBytes, boolean withPool) {
        this.streams = streams;
        this.owner = owner;
        this.totalBytes = totalBytes;
        deviceShelf = new Shelf(streams.context, false, totalBytes / DEVICE_SHARE);
        pinnedShelf = new Shelf(streams.context, true, PINNED_CAPACITY);
        chores = streams.addUrgentLane();
        quarantine = new Quarantine(streams);
        pool = withPool ? new DriverPool(streams.context, ordinal) : null;
    }

    /** A whole allocation that no work uses, but for {@link Chunk#zeroed}. */
    public Chunk whole(long bytes, boolean isPinned, Waiter waiter) {
        Shelf shelf = isPinned ? pinnedShelf : deviceShelf;
        Ledger ledger = isPinned ? pinned : onDevice;
        long size = Shelf.sizeFor(bytes);
        return obtain(size, isPinned, waiter, () -> {
            Chunk chunk = shelf.take(size);
            if (chunk == null && ledger.returning() > shelf.capacity) {
                // Or a loop that runs ahead of the device would take all its memory.
                long goal = ledger.released() + ledger.returning() - shelf.capacity;
                waiter.parkUntil(() -> ledger.released() >= goal, Long.MAX_VALUE, POLL_NANOS);
            }
            return chunk != null ? chunk : takeOrAllocate(shelf, size);
        });
    }

    /** Pinned memory for a copy. It waits for no closed array, whose work may in turn be waiting for that copy. */
    public Chunk forStaging(long size) {
        Chunk chunk = attempt(size, pinned, () -> takeOrAllocate(pinnedShelf, size));
        if (chunk == null) {
            throw outOfMemory(size, true, Long.MAX_VALUE);
        }
        return chunk;
    }

    private Chunk takeOrAllocate(Shelf shelf, long size) {
        Chunk chunk = shelf.take(size);
        return chunk != null ? chunk : owner.blocking(() -> chunk(shelf.allocate(size), size, shelf));
    }

    /** Device memory for work that a lane is given from now on. */
    public Chunk inOrder(long bytes, Timeline lane, Waiter waiter) {
        if (pool == null) {
            return whole(bytes, false, waiter);
        }
        long size = Math.max(bytes, 1);
        return obtain(size, false, waiter, () -> {
            Chunk chunk = chunk(pool.allocate(size, lane.stream), size, null);
            inPool.addAndGet(chunk == null ? 0 : size);
            return chunk;
        });
    }

    /** Null if memory has run out. */
    private static Chunk chunk(long address, long size, Shelf shelf) {
        if (address < 0 && address != -CUDA_ERROR_OUT_OF_MEMORY) {
            Binding.check((int) -address, "cuMemAlloc");
        }
        return address < 0 ? null : new Chunk(address, size, shelf);
    }

    /**
     * If memory has run out, gives back what is pooled and waits for what closed arrays still hold. The attempts are
     * few: in a busy server there is always something more to give back, and a failure can take milliseconds.
     */
    private Chunk obtain(long size, boolean isPinned, Waiter waiter, Supplier<Chunk> source) {
        Ledger ledger = isPinned ? pinned : onDevice;
        Chunk chunk = attempt(size, ledger, source);
        if (chunk != null) {
            return chunk;
        }
        if (size <= limitOf(ledger) && (isPinned || size <= totalBytes)) {
            long goal = ledger.released() + ledger.returning();
            chunk = afterGivingBack(size, ledger, source);
            for (long released = ledger.released(); chunk == null && released < goal; released = ledger.released()) {
                long enough = Math.min(goal, released + Math.max(size, (goal - released) / 2));
                waiter.parkUntil(() -> ledger.released() >= enough, Long.MAX_VALUE, POLL_NANOS);
                chunk = attempt(size, ledger, source);
            }
            chunk = chunk != null ? chunk : afterGivingBack(size, ledger, source);
        }
        if (chunk == null) {
            throw outOfMemory(size, isPinned, size > limitOf(ledger) - ledger.held() ? limitOf(ledger)
                    : Long.MAX_VALUE);
        }
        return chunk;
    }

    private long limitOf(Ledger ledger) {
        return ledger == pinned ? Long.MAX_VALUE : limit;
    }

    private Chunk afterGivingBack(long size, Ledger ledger, Supplier<Chunk> source) {
        if (size <= limitOf(ledger) - ledger.held()) {
            givingBack.lock();
            try {
                owner.blocking(() -> ledger == pinned ? pinnedShelf.freeDownTo(0) : trimDevice(0));
            } finally {
                givingBack.unlock();
            }
        }
        return attempt(size, ledger, source);
    }

    /** Null if the limit or the device does not allow it. */
    private Chunk attempt(long size, Ledger ledger, Supplier<Chunk> source) {
        long most = limitOf(ledger);
        if (!ledger.tryReserve(size, most)) {
            return null;
        }
        Chunk chunk = null;
        try {
            chunk = source.get();
        } finally {
            if (chunk == null) {
                ledger.cancel(size);
            }
        }
        if (chunk != null) {
            ledger.confirm();
            if (most != Long.MAX_VALUE && pooled(false) - DriverPool.STEP > most - ledger.held()) {
                owner.blocking(() -> trimDevice(Math.max(0, most - ledger.held())));
            }
        }
        return chunk;
    }

    private CudaException outOfMemory(long size, boolean isPinned, long brokenLimit) {
        long held = (isPinned ? pinned : onDevice).held();
        String state;
        if (isPinned) {
            state = " of pinned host memory.";
        } else if (brokenLimit != Long.MAX_VALUE) {
            state = ", but Device.limitMemory allows " + brokenLimit + " in all.";
        } else {
            long free = freeOnDevice();
            state = "; " + free + " of the device's " + totalBytes + " are free. Other code and other processes hold "
                    + Math.max(0, totalBytes - free - held - pooled(false)) + ".";
        }
        String cause = "Requested " + size + " bytes" + state + " Ferrule's arrays hold " + held
                + owner.holders(isPinned);
        Causes.note(CUDA_ERROR_OUT_OF_MEMORY, () -> cause);
        return DriverErrors.exception(CUDA_ERROR_OUT_OF_MEMORY, isPinned ? "cuMemHostAlloc" : "cuMemAlloc");
    }

    public long freeOnDevice() {
        long[] free = new long[1];
        Binding.check(streams.context.call(() -> MemoryCalls.cuMemGetInfo(free, new long[1])), "cuMemGetInfo");
        return free[0];
    }

    /**
     * Takes memory back once these uses have passed. {@code exposed} says that any stream may have its address. This
     * never waits. {@code lane} is where memory of the pool is likely to be wanted next, or null.
     */
    public void retire(Chunk chunk, List<Point> uses, boolean exposed, Timeline lane) {
        Ledger ledger = chunk.shelf == pinnedShelf ? pinned : onDevice;
        ledger.close(chunk.size);
        if (exposed) {
            quarantine.hold(uses, () -> release(chunk, ledger));
        } else if (chunk.shelf == null && lane != null && (uses.isEmpty() || uses.size() == 1
                && uses.get(0).timeline == lane)
                && lane.tryBetweenWork(() -> DriverNative.cuMemFreeAsync(chunk.address, lane.stream))) {
            Point.afterAll(uses, () -> released(chunk, ledger));
        } else {
            Point.afterAll(uses, () -> release(chunk, ledger));
        }
    }

    private void release(Chunk chunk, Ledger ledger) {
        if (chunk.shelf == null) {
            streams.context.call(() -> DriverNative.cuMemFreeAsync(chunk.address, chores.stream));
        } else {
            chunk.shelf.put(chunk);
        }
        released(chunk, ledger);
        if (chunk.shelf != null && chunk.shelf.bytes() > chunk.shelf.capacity && tidying.compareAndSet(false, true)) {
            owner.inBackground(this::tidyIfIdle);
        }
    }

    private void released(Chunk chunk, Ledger ledger) {
        if (chunk.shelf == null) {
            inPool.addAndGet(-chunk.size);
        }
        ledger.release(chunk.size);
    }

    private void tidyIfIdle() {
        tidying.set(false);
        if (streams.everywhere().stream().allMatch(tail -> Waiter.PATIENT.await(tail, IDLE_WITHIN_NANOS))) {
            deviceShelf.freeDownTo(deviceShelf.capacity);
            pinnedShelf.freeDownTo(pinnedShelf.capacity);
        }
    }

    /** The bytes that are kept for later arrays. */
    public long pooled(boolean isPinned) {
        return isPinned ? pinnedShelf.bytes()
                : deviceShelf.bytes() + (pool == null ? 0 : Math.max(0, pool.reservedBytes() - inPool.get()));
    }

    /** Waits for the memory of closed arrays, and gives all unused memory back. Returns whether there was any. */
    public boolean trim() {
        for (Ledger ledger : Arrays.asList(onDevice, pinned)) {
            long goal = ledger.released() + ledger.returning();
            Waiter.PATIENT.parkUntil(() -> ledger.released() >= goal, Long.MAX_VALUE, POLL_NANOS);
        }
        pinnedShelf.freeDownTo(0);
        return trimDevice(0);
    }

    /** Also frees what is pooled beyond the limit, and returns whether there was any. */
    public boolean limit(long bytes) {
        limit = bytes;
        return bytes != Long.MAX_VALUE && trimDevice(Math.max(0, bytes - onDevice.held()));
    }

    /** Keeps at most this much unused device memory. Returns whether it freed any. */
    private synchronized boolean trimDevice(long most) {
        boolean freed = deviceShelf.freeDownTo(most);
        return pool != null && pool.trimTo(inPool.get() + Math.max(0, most - deviceShelf.bytes()), streams) || freed;
    }

    public void destroy() {
        deviceShelf.freeDownTo(0);
        pinnedShelf.freeDownTo(0);
        if (pool != null) {
            pool.trimTo(0, streams);
            pool.destroy();
        }
    }
}
