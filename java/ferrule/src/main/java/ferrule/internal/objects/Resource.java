package ferrule.internal.objects;

import ferrule.internal.driver.streams.HostFunctionThreads;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.system.Logging;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import jcuda.NativePointerObject;

/**
 * The open or closed state of one public object, in a tree whose root is its device. Closing refuses further use at
 * once. Disposal follows when no graph holds the resource, and no call that saw it open is in progress.
 */
public final class Resource {
    private static final Runnable NOTHING = () -> {
    };

    public final Context context;
    /** The resource that has the disposal: this one, or what it views. */
    final Resource owner;

    private final String what;
    private final Resource parent;
    /** Null for a view, which shares what its parent has and is not listed there. */
    private final Runnable disposal;
    /** One while open, and one for each holder. */
    private final AtomicInteger holds = new AtomicInteger(1);
    /** Only a device has any. Guarded by itself. */
    private final Set<Resource> parts;
    private volatile Runnable afterDisposal = NOTHING;
    private volatile boolean heldByCalls;
    private volatile boolean closed;
    private volatile boolean disposed;

    private Resource(Context context, Resource parent, String what, Runnable disposal) {
        this.context = context;
        this.parent = parent;
        this.what = what;
        this.disposal = disposal;
        this.owner = disposal == null ? parent : this;
        this.parts = parent == null ? new LinkedHashSet<>() : null;
    }

    /** Takes over one reference to the context. */
    public static Resource device(Context context) {
        return new Resource(context, null, "device", context::awaitAll);
    }

    /** Within a call that has checked this resource: adds one to its device. The disposal runs as a call does. */
    public Resource adopt(String kind, Runnable dispose) {
        Resource device = device();
        Resource part = new Resource(context.retain(), device, kind, dispose);
        synchronized (device.parts) {
            device.parts.add(part);
        }
        return part;
    }

    /**
     * As {@link #adopt}, for what is only ever used as the subject of a call. Each call holds it, so closing need not
     * wait for the gate, where another thread may be in a long wait.
     */
    public Resource adoptHeldByCalls(String kind, Runnable dispose) {
        Resource part = adopt(kind, dispose);
        part.heldByCalls = true;
        return part;
    }

    /** Returns a resource that can be closed alone, and closes with what this one owns or views. */
    public Resource view(String kind) {
        return new Resource(context, owner, kind, null);
    }

    /** Sets what runs after the disposal, outside the gate, even if that fails. */
    void afterDisposal(Runnable action) {
        afterDisposal = action;
    }

    public <T> T call(Supplier<T> work) {
        if (!heldByCalls) {
            return context.call(this, work);
        }
        hold();
        try {
            return context.call(this, work);
        } finally {
            letGo();
        }
    }

    public void run(Runnable work) {
        call(returningNull(work));
    }

    /** Runs the user's code with the context current. It may close things, so it stays outside the gate. */
    public void runAction(Runnable action) {
        Threads.onPlatform(Threads.ACTIONS, () -> {
            call(context::retain);
            try {
                return context.bound(returningNull(action));
            } finally {
                context.release();
            }
        });
    }

    public void requireOpen() {
        for (Resource each = this; each != null; each = each.parent) {
            if (each.closed) {
                throw closedException();
            }
        }
        if (context.life.hasEnded()) {
            throw new IllegalStateException("The " + what + " is gone: other code has reset or destroyed its context."
                    + " Close the Device and open it again");
        }
    }

    boolean isClosed() {
        return closed || parent != null && parent.isClosed();
    }

    boolean isDisposed() {
        return owner.disposed;
    }

    boolean isDevice() {
        return parent == null;
    }

    private IllegalStateException closedException() {
        Resource cause = device().closed ? device() : owner.closed ? owner : this;
        return new IllegalStateException("The " + what + " is closed"
                + (cause == this ? "" : ", because its " + cause.what + " is"));
    }

    private Resource device() {
        return parent == null ? this : parent.device();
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
            Threads.COMPLETIONS.execute(this::disposeForHostFunction);
        } else if (Exiting.mayStrandCaller()) {
            Exiting.dispose(this::dispose);
        } else {
            dispose();
        }
    }

    /** A host function may not call CUDA, and the disposal waits for the stream that runs it. */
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
        if (disposal != null) {
            letGo();
        }
    }

    private void dispose() {
        if (!heldByCalls) {
            context.gate.drain();
        }
        List<Runnable> steps = new ArrayList<>();
        if (parent == null) {
            synchronized (parts) {
                parts.forEach(part -> steps.add(part::close));
            }
        } else {
            synchronized (parent.parts) {
                parent.parts.remove(this);
            }
        }
        steps.add(() -> context.inGate(() -> context.life.hasEnded() ? null : context.bound(returningNull(disposal))));
        steps.add(() -> disposed = true);
        steps.add(afterDisposal);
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

    /** Whether the user has destroyed the object through the bindings. */
    public static boolean isDestroyed(NativePointerObject handle) {
        Lifetime lifetime = Handles.known(handle);
        return lifetime != null && lifetime.hasEnded();
    }

    /**
     * Refuses a resource that is closed or lives in another context, for a call that has checked {@code other}. It
     * runs for each argument of a launch, and need not look at the device: that closes each part before freeing it.
     */
    void requireUsableIn(Context other) {
        if (closed || owner.closed || context != other) {
            requireOpen();
            throw new IllegalArgumentException("The " + what + " belongs to " + (context.ordinal() == other.ordinal()
                    ? "another context of this device"
                    : "device " + context.ordinal() + ", but is used on device " + other.ordinal()));
        }
    }

    private static Supplier<Void> returningNull(Runnable work) {
        return () -> {
            work.run();
            return null;
        };
    }
}
