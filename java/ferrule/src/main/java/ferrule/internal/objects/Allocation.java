package ferrule.internal.objects;

import ferrule.internal.faults.Faults;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.memory.DeviceMemory;
import ferrule.internal.memory.HostMemory;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Usage;
import ferrule.internal.pool.Chunk;
import jcuda.Pointer;

/** What an array and its views share. This must not refer to them, or a leaked array would stay reachable. */
final class Allocation {
    final long address;
    final long bytes;
    final Usage usage;
    final boolean pinned;
    /** A program's kernels use its variables unseen, so they count as readers, and all else as a writer. */
    final boolean isVariable;
    /** Of the last kernel in Java that wrote it and can fault, or null. */
    volatile Faults faults;

    private final Context context;
    /** Null for memory that is somebody else's. */
    private final Chunk chunk;
    /** What pointers carry. For Ferrule's own memory it starts with the first, and has the array's exact size. */
    private Lifetime extent;

    Allocation(Context context, Chunk chunk, long bytes, Usage usage, boolean pinned) {
        this(context, chunk, chunk.address, bytes, usage, pinned, false);
    }

    private Allocation(Context context, Chunk chunk, long address, long bytes, Usage usage, boolean pinned,
            boolean isVariable) {
        this.context = context;
        this.chunk = chunk;
        this.address = address;
        this.bytes = bytes;
        this.usage = usage;
        this.pinned = pinned;
        this.isVariable = isVariable;
    }

    /** {@code extent} may be null. */
    static Allocation wrapped(Context context, long address, long bytes, Lifetime extent) {
        Allocation allocation = new Allocation(context, null, address, bytes, new Usage((Point) null), false, false);
        allocation.extent = extent;
        return allocation;
    }

    static Allocation variable(Context context, long address, long bytes, Usage ofProgram) {
        return new Allocation(context, null, address, bytes, ofProgram, false, true);
    }

    /** While the array is held: null if the extent is not known. */
    synchronized Lifetime extent() {
        if (extent == null && chunk != null) {
            Pointer start = Handles.assign(new Pointer(), address, null);
            if (pinned) {
                HostMemory.allocated(start, Math.max(bytes, 1), context.life);
            } else {
                DeviceMemory.allocatedForArray(start, Math.max(bytes, 1), context.life);
            }
            extent = DeviceMemory.allocationOf(start);
        }
        return extent;
    }

    /** Gives the memory back to the pool, and waits for nothing. {@code lane} may be null. */
    void retire(boolean exposed, Timeline lane) {
        if (exposed) {
            endExtent();
        }
        context.allocator().retire(chunk, usage.pending(), exposed, lane);
    }

    private synchronized void endExtent() {
        Lifetimes.end(extent, pinned ? "PinnedArray.close" : "DeviceArray.close");
    }
}
