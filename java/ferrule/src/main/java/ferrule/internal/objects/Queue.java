package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.Contexts;
import ferrule.internal.driver.streams.EventCalls;
import ferrule.internal.driver.streams.StreamCalls;
import ferrule.internal.faults.FaultRecords;
import ferrule.internal.faults.Faults;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.ordering.Claim;
import ferrule.internal.ordering.Lane;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Streams;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Usage;
import ferrule.internal.ordering.Waiter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import jcuda.CudaException;
import jcuda.driver.CUcontext;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/** A stream: the default one, one that a device, a scope or a capture has, or one from elsewhere. */
public final class Queue {
    public final Resource resource;

    final Timeline timeline;
    final long stream;
    /** Null unless the stream records a graph. */
    final Capture capture;
    /** For the waits that give no choice. A scope's end with an interrupt. */
    final Waiter waiter;
    /** Null unless it is a scope's. */
    Scopes.Extras scope;
    /** Null until a scope gives work to a library that needs one. */
    volatile Memory workspace;

    /** Null for a lane, which has no handle until one is asked for. */
    private final CUstream handle;
    /** These two belong to the thread that is between {@link #begin} and {@link #end}. */
    private long tick;
    private boolean needsClaim;
    /** The faults of the graphs that were launched here. */
    private volatile List<Faults> watched = Collections.emptyList();

    Queue(Resource resource, Timeline timeline, CUstream handle, Capture capture, Waiter waiter) {
        this.resource = resource;
        this.timeline = timeline;
        this.stream = handle == null ? timeline.stream : Handles.value(handle);
        this.handle = handle;
        this.capture = capture;
        this.waiter = waiter;
    }

    public static Queue standard(Resource device) {
        return new Queue(device.view("stream"), device.context.streams.standard, new CUstream(), null, Waiter.PATIENT);
    }

    /** The stream is a blocking one, so that methods which name no stream see its work. */
    public static Queue create(Resource device) {
        Context context = device.context;
        return device.holding(() -> {
            CUstream stream = new CUstream();
            device.run(() -> check(StreamCalls.cuStreamCreate(stream, CUstream_flags.CU_STREAM_DEFAULT),
                    "cuStreamCreate"));
            Timeline timeline = context.streams.of(Handles.known(stream));
            return new Queue(device.adopt("stream", () -> Resource.runAll(Arrays.asList(() -> drain(context, timeline),
                    () -> context.destroy(stream, "cuStreamDestroy", () -> StreamCalls.cuStreamDestroy(stream))))),
                    timeline, stream, null, Waiter.PATIENT);
        });
    }

    public static Queue wrap(Resource device, CUstream given) {
        Context context = device.context;
        return device.call(() -> {
            Handles.required(given, "Device.wrap", "stream");
            CUstream stream = Handles.copy(given, new CUstream());
            long its = Contexts.valueOfStream(Handles.value(stream));
            if (its == 0) {
                check(StreamCalls.cuStreamGetCtx(stream, new CUcontext()), "cuStreamGetCtx");
            }
            if (its != context.value) {
                throw new IllegalArgumentException("Device.wrap: the stream belongs to another context; wrap that"
                        + " context with Device.wrap(CUcontext)");
            }
            Timeline timeline = timelineOf(context, stream);
            Queue[] queue = new Queue[1];
            queue[0] = new Queue(device.adopt("stream", () -> Resource.runAll(Arrays.asList(
                    () -> drain(context, timeline),
                    () -> context.wrappedQueues.removeIf(other -> other == queue[0]),
                    // Its owner may destroy it next, so no other thread may be about to mark it.
                    () -> context.streams.removeForeign(timeline)))), timeline, stream, null, Waiter.PATIENT);
            context.wrappedQueues.add(queue[0]);
            return queue[0];
        });
    }

    private static Timeline timelineOf(Context context, CUstream stream) {
        long value = Handles.value(stream);
        if (value >= 0 && value <= Handles.value(JCudaDriver.CU_STREAM_PER_THREAD)) {
            // The per-thread stream is another for each thread, and the default stream follows them all.
            return context.streams.standard;
        }
        Lifetime known = Handles.known(stream, CUstream.class);
        return known != null && known.kind != null && Lifetimes.ownerOf(known) == Lifetimes.ownerOf(context.life)
                ? context.streams.of(known) : context.streams.addForeign(value);
    }

    private static void drain(Context context, Timeline timeline) {
        if (!context.life.hasEnded()) {
            context.await(timeline.tail(), Waiter.PATIENT, Long.MAX_VALUE);
        }
    }

    /** Runs work in a lane of its own, which waits for nothing but the memory that it uses. */
    static <T> T inSpareLane(Resource user, Waiter waiter, Function<Queue, T> work) {
        Streams streams = user.context.streams;
        return user.using(() -> {
            Lane lane = streams.takeLane();
            try {
                return work.apply(new Queue(user, lane.timeline, null, null, waiter));
            } finally {
                streams.giveBack(lane);
            }
        });
    }

    public CUstream handle() {
        return resource.holding(() -> Handles.copy(handle != null ? handle : scope.handle(timeline), new CUstream()));
    }

    /**
     * Excludes other threads until {@link #end}. Closing whatever the work has {@link #use used} then accounts for it.
     */
    void begin() {
        tick = timeline.begin();
        needsClaim = false;
        try {
            resource.requireOpen();
            Handles.optional(handle, "DeviceStream", "the stream");
        } catch (RuntimeException e) {
            timeline.end(false);
            throw e;
        }
    }

    /** A late mark in the default stream would wait for what all blocking streams have been given since. */
    void end(boolean hasWritten) {
        Streams streams = resource.context.streams;
        timeline.end(hasWritten && capture == null && (streams.haveScopes || timeline == streams.standard));
    }

    /** Checks a resource that the work uses, and lets a capture keep it. */
    void use(Resource used) {
        used.requireUsableIn(resource.context);
        if (capture != null) {
            capture.keep(used);
        }
    }

    /** Notes memory that the work uses. If {@link #needsClaim} then says so, all of it must be claimed at once. */
    void use(Usage usage, boolean writing) {
        if (capture != null) {
            capture.use(usage, writing);
        } else if (!usage.tryUse(timeline, tick, writing)) {
            needsClaim = true;
        }
    }

    boolean needsClaim() {
        return needsClaim;
    }

    /** Orders the work after other streams' use of up to two arrays. Returns the points that it now follows. */
    List<Point> order(Memory written, Memory read) {
        use(written, read);
        if (!needsClaim) {
            return Collections.emptyList();
        }
        Claim claim = new Claim();
        if (written != null) {
            written.addTo(claim, true);
        }
        if (read != null) {
            read.addTo(claim, false);
        }
        List<Point> before = make(claim);
        use(written, read);
        return before;
    }

    private void use(Memory written, Memory read) {
        if (written != null) {
            written.usedBy(this, true);
        }
        if (read != null) {
            read.usedBy(this, false);
        }
    }

    /** The same for any number of arrays, which may be null. Those that are written note {@code faults}, if given. */
    void order(Memory[] arrays, boolean[] written, Faults faults) {
        use(arrays, written, faults);
        if (needsClaim) {
            Claim claim = new Claim();
            for (int i = 0; i < arrays.length; i++) {
                if (arrays[i] != null) {
                    arrays[i].addTo(claim, written[i]);
                }
            }
            make(claim);
            use(arrays, written, faults);
        }
    }

    private void use(Memory[] arrays, boolean[] written, Faults faults) {
        for (int i = 0; i < arrays.length; i++) {
            if (arrays[i] != null) {
                arrays[i].usedBy(this, written[i]);
                if (written[i] && faults != null && arrays[i].allocation.faults != faults) {
                    arrays[i].allocation.faults = faults;
                }
            }
        }
    }

    /** The caller then checks once more that all is open: a thread that has just closed it has not seen this claim. */
    List<Point> make(Claim claim) {
        List<Point> before = claim.make(timeline);
        tick = timeline.now();
        return before;
    }

    /** Adds work that uses up to two arrays, which may be null. The call is given the stream and returns its status. */
    Point submit(String function, Memory written, Memory read, LongToIntFunction call) {
        begin();
        try {
            order(written, read);
            check(timeline.context.call(() -> call.applyAsInt(stream)), function);
            return new Point(timeline, tick);
        } finally {
            end(written != null);
        }
    }

    /** Refuses an action that has no meaning in a graph. */
    public void requireRunning(String action) {
        requireRunning(action, "");
    }

    /** {@code advice} is a sentence, or empty. */
    public void requireRunning(String action, String advice) {
        if (capture != null) {
            throw new IllegalStateException("Cannot " + action + " on a stream that is capturing a graph: it records"
                    + " work and runs none" + (advice.isEmpty() ? "" : ". " + advice));
        }
    }

    /** Runs a driver call on the stream, unless that is capturing. It counts as work. */
    public void run(String action, String function, LongToIntFunction call) {
        requireRunning(action);
        submit(function, null, null, call);
    }

    /** Returns where the kernels in Java that this scope is given note a fault. */
    public Faults faults() {
        Faults known = capture != null ? capture.faults : scope.faults;
        return known != null ? known : resource.holding(this::openFaults);
    }

    private Faults openFaults() {
        FaultRecords records = resource.context.faults;
        while (true) {
            synchronized (scope) {
                if (capture != null && capture.faults == null) {
                    capture.faults = records.tryOpen(resource.device(), null);
                } else if (capture == null && scope.faults == null) {
                    scope.faults = records.tryOpen(resource.device(), timeline);
                }
                Faults opened = capture != null ? capture.faults : scope.faults;
                if (opened != null) {
                    return opened;
                }
            }
            resource.context.blocking(Resource.returningNull(records::grow));
        }
    }

    /** Between {@link #begin} and {@link #end}: has waits here report a graph's faults. */
    void watch(Faults ofGraph) {
        ofGraph.runIn(timeline);
        if (!watched.contains(ofGraph)) {
            List<Faults> all = new ArrayList<>(watched);
            all.removeIf(Faults::isOver);
            all.add(ofGraph);
            watched = all;
        }
    }

    /** After a wait: throws what a kernel in Java has thrown. */
    void reportFaults() {
        if (scope != null && scope.faults != null) {
            scope.faults.report();
        }
        for (Faults ofGraph : watched) {
            ofGraph.report();
        }
    }

    public void synchronize() {
        await(waiter, Long.MAX_VALUE);
    }

    /** Returns whether the work was done in time. */
    public boolean await(Waiter how, long timeoutNanos) {
        return resource.using(() -> {
            Point tail = tail("wait");
            if (!Exiting.mayStrandCaller() && how.awaitInDriver(timeline, timeoutNanos)) {
                reportFaults();
                return true;
            }
            boolean passed = resource.context.await(tail, how, timeoutNanos);
            if (passed && !tail.hasPassed()) {
                throw new CudaException(CUresult.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                        "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED in cuStreamSynchronize: other code is capturing the"
                        + " stream");
            }
            if (passed) {
                reportFaults();
            }
            return passed;
        });
    }

    private Point tail(String action) {
        requireRunning(action);
        Handles.optional(handle, "DeviceStream", "the stream");
        return timeline.tail();
    }

    public CompletableFuture<Void> completion() {
        CompletableFuture<Void> future = new CompletableFuture<>();
        resource.using(() -> {
            timeline.promptlyAfter(tail("ask for completion").tick, status -> Threads.HELPERS.execute(() -> {
                try {
                    check(status, "DeviceStream.completion");
                    reportFaults();
                    future.complete(null);
                } catch (Throwable failure) {
                    future.completeExceptionally(failure);
                }
            }));
            return null;
        });
        return future;
    }

    public Queue fork() {
        Queue branch = capture != null ? resource.call(capture::newQueue) : resource.holding(() -> create(resource));
        try {
            branch.waitFor(this);
        } catch (RuntimeException e) {
            throw branch.resource.closeAfter(e);
        }
        return branch;
    }

    public void waitFor(Queue other) {
        if (capture != other.capture) {
            throw new IllegalArgumentException("A capturing stream can only be ordered with those of the same capture");
        }
        other.resource.using(() -> {
            CUevent mark = other.record(CUevent_flags.CU_EVENT_DISABLE_TIMING);
            try {
                return submit("cuStreamWaitEvent", null, null,
                        into -> DriverNative.cuStreamWaitEvent(into, Handles.value(mark), 0));
            } finally {
                other.resource.context.bound(() -> EventCalls.cuEventDestroy(mark));
            }
        });
    }

    /** For a caller that has a reference to the context: returns a new event at the stream's end. */
    public CUevent record(int flags) {
        CUevent event = new CUevent();
        resource.run(() -> check(EventCalls.cuEventCreate(event, flags), "cuEventCreate"));
        try {
            submit("cuEventRecord", null, null, into -> DriverNative.cuEventRecord(Handles.value(event), into));
        } catch (RuntimeException e) {
            resource.context.bound(() -> EventCalls.cuEventDestroy(event));
            throw e;
        }
        return event;
    }
}
