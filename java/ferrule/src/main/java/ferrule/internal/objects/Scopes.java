package ferrule.internal.objects;

import ferrule.internal.core.Strictness;
import ferrule.internal.cublas.CublasErrors;
import ferrule.internal.cublas.HandleCalls;
import ferrule.internal.faults.Faults;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.observe.Ranges;
import ferrule.internal.ordering.Lane;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Waiter;
import java.util.Collections;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import jcuda.driver.CUstream;
import jcuda.jcublas.cublasAtomicsMode;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasMath;
import jcuda.jcublas.cublasPointerMode;
import jcuda.runtime.cudaStream_t;

/**
 * What only a scope's queue does. The queue is all that a scope is, and its resource has the scope's arrays as parts.
 */
public final class Scopes {
    static final String UNNAMED = "scope";

    /** What a scope gets when it asks. This must not refer to the queue, or a leaked scope would stay reachable. */
    static final class Extras {
        private final Context context;
        /** Null until a scope that captures needs one. */
        private Lane lane;
        private CUstream handle;
        private boolean hasCublas;
        /** Null until a kernel in Java needs it. */
        volatile Faults faults;

        Extras(Context context, Lane lane) {
            this.context = context;
            this.lane = lane;
        }

        synchronized CUstream handle(Timeline timeline) {
            if (handle == null) {
                timeline.setExposed(true);
                handle = new CUstream();
                Handles.createdUnlisted(handle, timeline.stream, context.life);
            }
            return handle;
        }

        synchronized Lane lane() {
            lane = lane != null ? lane : context.streams.takeLane();
            return lane;
        }

        synchronized boolean isFirstUseOfCublas() {
            boolean first = !hasCublas;
            hasCublas = true;
            return first;
        }

        synchronized Lane end() {
            if (handle != null) {
                Lifetimes.end(Handles.known(handle), "Scope.close");
            }
            if (faults != null) {
                faults.closeAfter(Collections.singletonList(lane.timeline.tail()));
            }
            return lane;
        }
    }

    private Scopes() {
    }

    /** {@code name} may be null. */
    public static Queue open(Resource device, String name, Waiter waiter) {
        Capture.refuseScope();
        Context context = device.context;
        return device.using(() -> {
            if (!context.streams.haveScopes) {
                context.streams.haveScopes = true;
            }
            Lane lane = context.streams.takeLane();
            Extras extras = new Extras(context, lane);
            Runnable endRange = name == null ? null : Ranges.start(name);
            Resource resource = device.adoptScope(name == null ? UNNAMED : "scope \"" + name + "\"", () -> {
                context.streams.giveBack(extras.end());
                if (endRange != null) {
                    endRange.run();
                }
            });
            Queue queue = new Queue(resource, lane.timeline, null, null, waiter);
            queue.scope = extras;
            Leaks.watch(queue, resource);
            return queue;
        });
    }

    /** Runs work with a scope that records into a capturing stream. */
    public static void capturing(Resource device, Queue origin, Consumer<Queue> work) {
        Context context = device.context;
        Capture capture = origin.capture;
        Extras extras = new Extras(context, null);
        Resource resource = device.using(() -> device.adoptScope(UNNAMED, () -> {
            Lane lane = extras.end();
            if (lane != null) {
                // The graph works in the memory of the lane's library handle.
                capture.afterLastLaunch(() -> context.streams.giveBack(lane));
            }
        }));
        Queue queue = new Queue(resource, origin.timeline, origin.handle(), capture, Waiter.INTERRUPTIBLE);
        queue.scope = extras;
        try {
            work.accept(queue);
        } finally {
            resource.close();
        }
    }

    /** Runs the user's code for a scope, so that failed statuses throw. */
    public static void run(Queue queue, Consumer<CUstream> action) {
        queue.resource.holding(() -> {
            CUstream stream = queue.handle();
            Action.run(queue, () -> Strictness.during(() -> action.accept(stream)));
            return null;
        });
    }

    /** Returns the lane's handle, set as a new one is, and to the scope's stream. */
    public static cublasHandle cublas(Queue queue) {
        Context context = queue.resource.context;
        return queue.resource.holding(() -> {
            cudaStream_t stream = new cudaStream_t(queue.handle());
            Lane lane = queue.scope.lane();
            if (lane.cublas == null || Resource.isDestroyed(lane.cublas)) {
                cublasHandle created = new cublasHandle();
                context.blocking(() -> asUser(context, "cublasCreate", () -> HandleCalls.cublasCreate(created)));
                lane.cublas = created;
            }
            cublasHandle handle = lane.cublas;
            if (queue.scope.isFirstUseOfCublas()) {
                asUser(context, "cublasSetStream", () -> {
                    HandleCalls.cublasSetPointerMode(handle, cublasPointerMode.CUBLAS_POINTER_MODE_HOST);
                    HandleCalls.cublasSetMathMode(handle, cublasMath.CUBLAS_DEFAULT_MATH);
                    HandleCalls.cublasSetAtomicsMode(handle, cublasAtomicsMode.CUBLAS_ATOMICS_NOT_ALLOWED);
                    return HandleCalls.cublasSetStream(handle, stream);
                });
            }
            return Handles.copy(handle, new cublasHandle());
        });
    }

    /** Refuses a closed scope, and arrays that are closed or another context's. It skips nulls. */
    public static void requireUsable(Queue queue, Memory... arrays) {
        Capture.refuseStrayWork(queue.capture);
        queue.resource.requireOpen();
        for (Memory array : arrays) {
            if (array != null) {
                array.resource.requireUsableIn(queue.resource.context);
            }
        }
    }

    /**
     * Returns memory that each piece of the scope's work may use for itself, and that closes with the scope. One that
     * is outgrown stays too, since another thread may be about to use it.
     */
    public static Memory workspace(Queue queue, long bytes) {
        Memory known = queue.workspace;
        if (known == null || known.bytes < bytes) {
            known = Allocations.onDevice(queue, Long.highestOneBit(2 * bytes - 1), false);
            queue.workspace = known;
        }
        return known;
    }

    /** Runs a brief action, on any thread, when the work added so far is done; or a graph's last launch of it. */
    public static void afterWork(Queue queue, Runnable action) {
        if (queue.capture != null) {
            queue.capture.afterLastLaunch(action);
        } else {
            queue.timeline.after(queue.timeline.now(), action);
        }
    }

    private static Void asUser(Context context, String function, IntSupplier call) {
        Action.withContext(context, () -> {
            int status = call.getAsInt();
            if (status != 0) {
                CublasErrors.failed(status, function, true);
            }
        });
        return null;
    }
}
