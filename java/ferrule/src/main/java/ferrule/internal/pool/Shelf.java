package ferrule.internal.pool;

import ferrule.internal.core.Abi;
import ferrule.internal.core.BriefLock;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.ordering.Binding;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/**
 * Whole allocations that no array uses, by size. Freeing one waits for all work in the context and holds up other
 * threads' calls meanwhile, so they are kept. Unlike memory of the driver's pool, they can be pinned or have IPC
 * handles.
 */
final class Shelf {
    private static final long FINEST_STEP = 512;
    private static final long COARSEST_STEP = 2 << 20;
    /** The simulator then still sees a kernel go one byte too far. */
    private static final boolean EXACT = CudaLibrary.DRIVER.isSimulated();

    final boolean pinned;
    /** What it keeps beyond this is freed when the device is next idle. */
    final long capacity;

    private final Binding context;
    private final BriefLock lock = new BriefLock();
    private final Map<Long, Deque<Chunk>> bySize = new HashMap<>();
    private volatile long bytes;

    Shelf(Binding context, boolean pinned, long capacity) {
        this.context = context;
        this.pinned = pinned;
        this.capacity = capacity;
    }

    /** Rounds up by an eighth at most. CUDA refuses a size of 0. */
    static long sizeFor(long wanted) {
        long step = EXACT ? 1 : Math.min(COARSEST_STEP, Math.max(FINEST_STEP, Long.highestOneBit(wanted) / 8));
        return Math.max(wanted, (Math.max(wanted, 1) + step - 1) / step * step);
    }

    long bytes() {
        return bytes;
    }

    /** Null if there is none of this size. */
    Chunk take(long size) {
        lock.lock();
        try {
            Deque<Chunk> chunks = bySize.get(size);
            if (chunks == null) {
                return null;
            }
            bytes -= size;
            return chunks.size() == 1 ? bySize.remove(size).pop() : chunks.pop();
        } finally {
            lock.unlock();
        }
    }

    void put(Chunk chunk) {
        lock.lock();
        try {
            bySize.computeIfAbsent(chunk.size, size -> new ArrayDeque<>(2)).push(chunk);
            bytes += chunk.size;
        } finally {
            lock.unlock();
        }
    }

    /** Returns the address of new memory, or a negated status. */
    long allocate(long size) {
        int flags = JCudaDriver.CU_MEMHOSTALLOC_PORTABLE | JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
        if (Abi.WORD == 4 && size >>> 32 != 0) {
            return -CUresult.CUDA_ERROR_OUT_OF_MEMORY;
        }
        return context.attempt(at -> pinned ? DriverNative.cuMemHostAlloc(at, size, flags)
                : DriverNative.cuMemAlloc_v2(at, size));
    }

    /** Frees the largest chunks until no more than this is left. Returns whether it freed any. */
    boolean freeDownTo(long most) {
        boolean freed = false;
        for (Chunk chunk = takeExcess(most); chunk != null; chunk = takeExcess(most)) {
            long address = chunk.address;
            context.call(() -> pinned ? DriverNative.cuMemFreeHost(address) : DriverNative.cuMemFree_v2(address));
            freed = true;
        }
        return freed;
    }

    private Chunk takeExcess(long most) {
        lock.lock();
        try {
            return bytes <= Math.max(most, 0) ? null : take(Collections.max(bySize.keySet()));
        } finally {
            lock.unlock();
        }
    }
}
