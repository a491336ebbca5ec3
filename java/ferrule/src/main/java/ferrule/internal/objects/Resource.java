package ferrule.internal.objects;

import ferrule.internal.core.BriefLock;
import ferrule.internal.driver.streams.HostFunctionThreads;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.system.Logging;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import jcuda.NativePointerObject;

/**
 * The open or closed state of one public object, in a tree whose root is its device. Closing refuses further use at
 * once. Disposal follows when no call or graph holds the resource, on the thread that lets go last.
 */
public final class Resource {
    public final Context context;
    /** The resource that has the disposal: this one, or what it views. */
    final Resource owner;
    final String what;
    /** Of an array: how much memory it holds, and of which kind. */
    long bytes;
    boolean pinned;
    /** Whether the user has had the address, and so may use the memory behind Ferrule's back. */
    volatile boolean exposed;
    /** Keeps the reference that reports a leak reachable. */
    volatile Object leakGuard;

    /** Null for a view, which shares what its parent has and is not listed there. */
    private final Runnable disposal;
    /** One while open, and one for each holder. */
    private final AtomicInteger holds = new AtomicInteger(1);
    /** Only devices and scopes have parts. */
    private final Parts parts;
    private volatile Resource parent;
    private volatile boolean closed;

    private static final class Parts {
        private final BriefLock lock = new BriefLock();
        private final Set<Resource> members = new LinkedHashSet<>();

        <T> T locked(Function<Set<Resource>, T> step) {
            lock.lock();
            try {
                return step.apply(members);
            } finally {
                lock.unlock();
            }
        }
    }

    private Resource(Context context, Resource parent, String what, Runnable disposal, Parts parts) {
        this.context = context;
        this.parent = parent;
        this.what = what;
        this.disposal = disposal;
        this.owner = disposal == null ? parent : this;
        this.parts = parts;
    }

    /** Takes over one reference to the context. */
    public static Resource device(Context context) {
        Resource device = new Resource(context, null, "device", context::awaitAll, new Parts());
        context.devices.add(device);
        return device;
    }

    /** Within a call: adds a resource to this one's device. */
    public Resource adopt(String kind, Runnable dispose) {
        return device().add(kind, dispose, null);
    }

    /** Within a call on a device or a scope: adds a resource that closes with it. */
    Resource adoptHere(String kind, Runnable dispose) {
        return add(kind, dispose, null);
    }

    Resource adoptScope(String kind, Runnable dispose) {
        return add(kind, dispose, new Parts());
    }

    private Resource add(String kind, Runnable dispose, Parts itsParts) {
        context.retain();
        Resource part = new Resource(context, this, kind, dispose, itsParts);
        list(part);
        return part;
    }

    private void list(Resource part) {
        parts.locked(members -> members.add(part));
        if (isClosed()) {
            part.close();
            throw closedException();
        }
    }

    /** Hands a part of this scope to the device. Returns false if it is none. */
    boolean giveToDevice(Resource part) {
        if (!parts.locked(members -> members.remove(part))) {
            return false;
        }
        part.parent = parent;
        parent.list(part);
        return true;
    }

    List<Resource> parts() {
        return parts == null ? Collections.emptyList() : parts.locked(ArrayList::new);
    }

    /** Returns a resource that can be closed alone, and closes with what this one owns or views. */
    public Resource view(String kind) {
        return new Resource(context, owner, kind, null, null);
    }

    /** Runs brief driver calls with the context current, if this is open. It is not disposed of meanwhile. */
    public <T> T call(Supplier<T> work) {
        return holding(() -> context.bound(work));
    }

    public void run(Runnable work) {
        call(returningNull(work));
    }

    /** As {@link #call}, for what may block in the driver. */
    public <T> T callBlocking(Supplier<T> work) {
        return holding(() -> context.blocking(() -> context.bound(work)));
    }

    /** Runs the work if this is open, and puts off the disposal meanwhile. That of a device is not put off. */
    public <T> T holding(Supplier<T> work) {
        if (owner.isDevice()) {
            return using(work);
        }
        owner.hold();
        try {
            requireOpen();
            return work.get();
        } finally {
            owner.letGo();
        }
    }

    /** Runs work that only needs the context to last, such as a wait, if this is open. */
    public <T> T using(Supplier<T> work) {
        if (!context.tryRetain()) {
            throw closedException();
        }
        try {
            requireOpen();
            return work.get();
        } finally {
            context.release();
        }
    }

    public void requireOpen() {
        if (isClosed()) {
            throw closedException();
        }
        if (context.life.hasEnded()) {
            throw new IllegalStateException("The " + what + " is gone: other code has reset or destroyed its context."
                    + " Close the Device and open it again");
        }
    }

    public boolean isClosed() {
        for (Resource each = this; each != null; each = each.parent) {
            if (each.closed) {
                return true;
            }
        }
        return false;
    }

    boolean isDevice() {
        return parent == null;
    }

    private IllegalStateException closedException() {
        Resource cause = this;
        for (Resource each = parent; each != null; each = each.parent) {
            cause = each.closed ? each : cause;
        }
        return new IllegalStateException("The " + what + " is closed"
                + (cause == this ? "" : ", because its " + cause.what + " is"));
    }

    Resource device() {
        Resource above = parent;
        return above == null ? this : above.device();
    }

    /** Puts off the disposal of an owner until {@link #letGo}. */
    void hold() {
        if (holds.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            throw closedException();
        }
    }

    void letGo() {
        if (holds.decrementAndGet() != 0) {
            return;
        }
        if (HostFunctionThreads.includeCaller()) {
            Threads.HELPERS.execute(this::disposeForHostFunction);
        } else if (Exiting.mayStrandCaller()) {
            Exiting.dispose(this::dispose);
        } else {
            dispose();
        }
    }

    /** A host function may not call CUDA, and the disposal may wait for the stream that runs it. */
    private void disposeForHostFunction() {
        try {
            dispose();
        } catch (RuntimeException e) {
            Logging.error("The " + what + " that a host function closed could not be released", e);
        }
    }

    /** Throws the first failure, after releasing all that it can. */
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        leakGuard = null;
        if (disposal != null) {
            letGo();
        }
    }

    private void dispose() {
        List<Runnable> steps = new ArrayList<>();
        parts().forEach(part -> steps.add(part::close));
        if (parent == null) {
            context.devices.remove(this);
        } else {
            parent.parts.locked(members -> members.remove(this));
        }
        steps.add(disposal);
        steps.add(context::release);
        runAll(steps);
    }

    /** A lost context fails every step alike, so only the first failure is kept. */
    static void runAll(List<Runnable> steps) {
        RuntimeException first = null;
        for (Runnable step : steps) {
            try {
                step.run();
            } catch (RuntimeException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /** Closes this after a failure to set it up, and returns that failure. */
    public <T extends Throwable> T closeAfter(T failure) {
        try {
            close();
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
        return failure;
    }

    /** Whether the user has destroyed the object through the bindings, or its context. */
    public static boolean isDestroyed(NativePointerObject handle) {
        Lifetime lifetime = Handles.known(handle);
        return lifetime != null && lifetime.hasEnded();
    }

    /**
     * Refuses a resource that is closed or lives in another context, for a call that has checked {@code other}. It
     * runs for each argument of a launch, and need not look further up: each part is closed before it is freed.
     */
    void requireUsableIn(Context other) {
        if (closed || owner.closed || context != other) {
            requireOpen();
            throw new IllegalArgumentException("The " + what + " belongs to " + (context.ordinal() == other.ordinal()
                    ? "another context of this device"
                    : "device " + context.ordinal() + ", but is used on device " + other.ordinal()));
        }
    }

    public static Supplier<Void> returningNull(Runnable work) {
        return () -> {
            work.run();
            return null;
        };
    }
}
