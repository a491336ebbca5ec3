package ferrule.internal.objects;

import ferrule.internal.driver.streams.HostFunctionThreads;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.ordering.Claim;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Waiter;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** A range of device or pinned memory: a whole array, or a view of one. */
public final class Memory {
    public final Resource resource;
    public final long address;
    public final long bytes;

    final Allocation allocation;
    /** The array that this views, or this. While any view is reachable, the array has not leaked. */
    private final Memory whole;
    private final boolean readOnly;
    /** Of the whole: the queue of methods that name none. Null if it has outlived its scope, and any lane will do. */
    private volatile Queue home;
    private volatile boolean reached;

    Memory(Resource resource, Allocation allocation, Queue home) {
        this(resource, allocation, allocation.bytes, home);
    }

    private Memory(Resource resource, Allocation allocation, long bytes, Queue home) {
        this.resource = resource;
        this.address = allocation.address;
        this.bytes = bytes;
        this.allocation = allocation;
        this.whole = this;
        this.readOnly = false;
        this.home = home;
    }

    private Memory(Memory viewed, String kind, long offset, long bytes, boolean readOnly) {
        viewed.resource.requireOpen();
        this.resource = viewed.resource.view(kind);
        this.address = viewed.address + offset;
        this.bytes = bytes;
        this.allocation = viewed.allocation;
        this.whole = viewed.whole;
        this.readOnly = readOnly;
    }

    public Memory slice(long offset, long size) {
        return new Memory(this, "slice", offset, size, readOnly);
    }

    /** For a scope's new array that nobody has seen yet: returns a whole array of its first bytes, in its place. */
    public Memory shortened(long size) {
        return new Memory(resource, allocation, size, home);
    }

    public Memory readOnly() {
        return new Memory(this, "read-only view", 0, bytes, true);
    }

    /** Check first that both are open, since a closed array's address may be another's by now. */
    public boolean overlaps(Memory other) {
        return Math.max(address, other.address) < Math.min(address + bytes, other.address + other.bytes);
    }

    boolean isReadOnly() {
        return readOnly;
    }

    public void requireWritable() {
        if (readOnly) {
            throw new UnsupportedOperationException("Cannot change an array through its read-only view");
        }
    }

    /** Hands the array from its scope to the device. */
    public void outlive(Queue scope) {
        if (whole != this) {
            throw new IllegalArgumentException("A view cannot outlive its scope alone; keep the whole array");
        }
        scope.resource.holding(() -> {
            resource.requireOpen();
            if (!scope.resource.giveToDevice(resource)) {
                throw new IllegalArgumentException("The array is not one of this scope's");
            }
            home = null;
            Leaks.watch(this, resource);
            return null;
        });
    }

    /** Runs work with the queue of methods that name none. The array stays reachable meanwhile. */
    <T> T atHome(Function<Queue, T> work) {
        Queue queue = whole.home;
        try {
            resource.requireOpen();
            return queue != null ? work.apply(queue) : Queue.inSpareLane(resource, Waiter.INTERRUPTIBLE, work);
        } finally {
            keepReachable();
        }
    }

    /** Java 8 has no {@code reachabilityFence}, but the JIT compiler never drops a volatile store. */
    private void keepReachable() {
        reached = true;
    }

    /** Between the queue's begin and end: returns the address, for work that goes to the stream. */
    long usedBy(Queue queue, boolean writing) {
        queue.use(resource);
        queue.use(allocation.usage, writes(writing));
        return address;
    }

    void addTo(Claim claim, boolean writing) {
        claim.add(allocation.usage, writes(writing));
    }

    private boolean writes(boolean mayWrite) {
        return mayWrite && !readOnly || allocation.isVariable;
    }

    /** Orders a stream as if it were now given work that uses this, in whatever way the view allows. */
    void noteUse(Queue queue) {
        queue.begin();
        try {
            queue.order(this, null);
        } finally {
            queue.end(queue.scope != null && !readOnly);
        }
    }

    /** Returns the address for the CPU's use, which waits for nothing. */
    public long exposeOnHost() {
        resource.owner.exposed = true;
        resource.holding(allocation::extent);
        Capture.exposed(resource);
        keepReachable();
        return address;
    }

    /** Returns the address for work that Ferrule does not see, and orders the stream that is likely to get it. */
    public long expose() {
        exposeOnHost();
        if (HostFunctionThreads.includeCaller()) {
            return address;
        }
        Point zeroed = allocation.usage.zeroed();
        if (zeroed != null && !zeroed.hasPassed()) {
            resource.using(() -> resource.context.await(zeroed, Waiter.PATIENT, Long.MAX_VALUE));
        }
        Capture capture = Capture.ofCaller();
        if (capture != null && capture.resource.context == resource.context) {
            capture.use(allocation.usage, writes(true));
            return address;
        }
        Queue queue = Action.queueIn(resource.context);
        Queue own = whole.home;
        queue = queue != null ? queue : own != null ? own : Queue.standard(resource.device());
        // The CPU's use of a pinned array must not come to wait for the default stream.
        if (queue.scope != null || !allocation.pinned) {
            noteUse(queue);
            Action.uses(this, queue);
        }
        return address;
    }

    /** It reaches to the end of the whole array, also from a slice. */
    public <T extends Pointer> T pointer(T pointer) {
        expose();
        Lifetime extent = allocation.extent();
        return Handles.assign(pointer, address, extent != null ? extent : Lifetime.DEVICE_MEMORY);
    }

    public static CUdeviceptr devicePointer(long address) {
        return Handles.assign(new CUdeviceptr(), address, Lifetime.DEVICE_MEMORY);
    }
}
