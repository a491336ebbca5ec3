package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.graphs.GraphCalls;
import ferrule.internal.driver.graphs.GraphExecCalls;
import ferrule.internal.driver.streams.EventCalls;
import ferrule.internal.driver.streams.StreamCalls;
import ferrule.internal.faults.Faults;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.ordering.Claim;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Usage;
import ferrule.internal.ordering.Waiter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.driver.CUstream_flags;

/**
 * A graph, from its recording to its last replay. It is recorded in relaxed mode on non-blocking streams of its own,
 * so that every thread can go on allocating, copying and launching meanwhile.
 */
public final class Capture {
    private static final ThreadLocal<Capture> RECORDING = new ThreadLocal<>();
    /** Spares a launch the thread local while nothing is recorded. */
    private static final AtomicInteger RECORDINGS = new AtomicInteger();

    public final Resource resource;

    /** Null unless a kernel in Java needs it. */
    volatile Faults faults;

    private final CUgraphExec executable = new CUgraphExec();
    private final boolean ownsExecutable;
    /** The streams being recorded, the origin first. */
    private final List<Queue> queues = new CopyOnWriteArrayList<>();
    private final List<CUstream> streams = new CopyOnWriteArrayList<>();
    private final Set<Resource> kept = ConcurrentHashMap.newKeySet();
    /** The memory that a launch uses, and whether it writes there. */
    private final Map<Usage, Boolean> used = new ConcurrentHashMap<>();
    /** Every launch reads this. */
    private final Usage launches = new Usage((Point) null);
    private final List<Runnable> afterLaunches = new CopyOnWriteArrayList<>();

    private Capture(Resource device, boolean ownsExecutable) {
        this.ownsExecutable = ownsExecutable;
        used.put(launches, false);
        resource = device.adopt("graph", () -> Resource.runAll(Arrays.asList(this::destroy, this::letGoOfKept)));
    }

    public static Capture wrap(Resource device, CUgraphExec given) {
        return device.call(() -> {
            Handles.required(given, "Device.wrap", "graph");
            Capture capture = new Capture(device, false);
            Handles.copy(given, capture.executable);
            return capture;
        });
    }

    /** To be called as an action of the device. */
    public static Capture record(Resource device, Consumer<Queue> work) {
        Capture capture = device.using(() -> new Capture(device, true));
        try {
            capture.recordHere(work);
            return capture;
        } catch (Throwable failure) {
            capture.resource.closeAfter(failure);
            throw failure;
        }
    }

    private void recordHere(Consumer<Queue> work) {
        Queue origin = resource.call(this::begin);
        // The work may use the streams' handles directly, so closing the device must not destroy them under it.
        resource.hold();
        Capture outer = RECORDING.get();
        RECORDING.set(this);
        RECORDINGS.incrementAndGet();
        try {
            work.accept(origin);
        } finally {
            RECORDINGS.decrementAndGet();
            RECORDING.set(outer);
            for (Queue queue : queues) {
                queue.resource.close();
                // Another thread may be adding its last work.
                queue.timeline.begin();
                queue.timeline.end(false);
            }
            resource.letGo();
        }
        resource.callBlocking(Resource.returningNull(this::instantiate));
    }

    /** Refuses work that the recording thread gives to a stream with no capture, which would run it at once. */
    static void refuseStrayWork(Capture ofStream) {
        if (RECORDINGS.get() != 0 && ofStream == null && RECORDING.get() != null) {
            throw new IllegalStateException("This thread is capturing a graph, but the work is for another stream and"
                    + " would not be part of it. Pass the capturing stream as the first argument");
        }
    }

    static void refuseScope() {
        if (ofCaller() != null) {
            throw new IllegalStateException("This thread is capturing a graph, and a new scope would not be part of it."
                    + " Capture with Device.captureScope");
        }
    }

    /** What the calling thread is recording, or null. */
    static Capture ofCaller() {
        return RECORDINGS.get() == 0 ? null : RECORDING.get();
    }

    /** A raw handle that the recording thread asks for is taken to go into the graph. */
    static void exposed(Resource used) {
        used.requireOpen();
        Capture capture = ofCaller();
        if (capture != null) {
            capture.keep(used);
        }
    }

    void keep(Resource used) {
        Resource owner = used.owner;
        synchronized (kept) {
            // A wrapped kernel is a view of the device, whose closing is what closes its graphs.
            if (!owner.isDevice() && !kept.contains(owner)) {
                owner.hold();
                kept.add(owner);
            }
        }
    }

    void use(Usage usage, boolean writing) {
        used.merge(usage, writing, Boolean::logicalOr);
    }

    /** Adds a brief action for when the graph is closed and its launches are done. */
    void afterLastLaunch(Runnable action) {
        afterLaunches.add(action);
    }

    /** The bindings do not know of the stream, so nothing marks it. */
    Queue newQueue() {
        CUstream stream = new CUstream();
        Handles.createdUnlisted(stream, resource.context.binding.get("cuStreamCreate",
                at -> DriverNative.cuStreamCreate(at, CUstream_flags.CU_STREAM_NON_BLOCKING)), resource.context.life);
        streams.add(stream);
        Timeline timeline = new Timeline(resource.context.binding, Handles.value(stream), Timeline.Kind.STREAM);
        Queue queue = new Queue(resource.view("capturing stream"), timeline, stream, this, Waiter.PATIENT);
        queues.add(queue);
        return queue;
    }

    private Queue begin() {
        Queue origin = newQueue();
        check(StreamCalls.cuStreamBeginCapture(streams.get(0), CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED),
                "cuStreamBeginCapture");
        return origin;
    }

    private void instantiate() {
        for (CUstream branch : streams.subList(1, streams.size())) {
            CUevent end = new CUevent();
            check(EventCalls.cuEventCreate(end, CUevent_flags.CU_EVENT_DISABLE_TIMING), "cuEventCreate");
            int status = EventCalls.cuEventRecord(end, branch);
            status = status != 0 ? status : StreamCalls.cuStreamWaitEvent(streams.get(0), end, 0);
            EventCalls.cuEventDestroy(end);
            check(status, "cuStreamWaitEvent");
        }
        CUgraph graph = new CUgraph();
        check(StreamCalls.cuStreamEndCapture(streams.get(0), graph), "cuStreamEndCapture");
        try {
            check(GraphExecCalls.cuGraphInstantiateWithFlags(executable, graph, 0), "cuGraphInstantiate");
        } finally {
            GraphCalls.cuGraphDestroy(graph);
            destroyStreams();
        }
    }

    private void destroyStreams() {
        for (CUstream stream : streams) {
            DriverNative.cuStreamDestroy_v2(Handles.value(stream));
            Lifetimes.end(Handles.known(stream), "the end of its capture");
        }
        streams.clear();
        queues.clear();
    }

    public void launch(Queue queue) {
        queue.requireRunning("launch a graph");
        refuseStrayWork(null);
        CUstream stream = Handles.assign(new CUstream(), queue.stream, null);
        resource.hold();
        try {
            queue.begin();
            try {
                order(queue);
                check(resource.context.binding.call(() -> GraphExecCalls.cuGraphLaunch(executable, stream)),
                        "cuGraphLaunch");
            } finally {
                queue.end(true);
            }
        } finally {
            resource.letGo();
        }
    }

    private void order(Queue queue) {
        queue.use(resource);
        used.forEach(queue::use);
        if (queue.needsClaim()) {
            Claim claim = new Claim();
            used.forEach(claim::add);
            queue.make(claim);
        }
        if (faults != null) {
            queue.watch(faults);
        }
    }

    /** Other code may launch it in any stream. */
    public CUgraphExec handle() {
        return resource.holding(() -> {
            kept.forEach(owner -> owner.exposed = true);
            for (Usage usage : used.keySet()) {
                if (usage.zeroed() != null) {
                    resource.context.await(usage.zeroed(), Waiter.PATIENT, Long.MAX_VALUE);
                }
            }
            return Handles.copy(executable, new CUgraphExec());
        });
    }

    /** CUDA lets the launches in flight finish. */
    private void destroy() {
        if (faults != null) {
            faults.closeAfter(launches.pending());
        }
        Point.afterAll(launches.pending(), () -> afterLaunches.forEach(Runnable::run));
        if (!streams.isEmpty()) {
            resource.context.destroy(streams.get(0), "cuStreamEndCapture", () -> {
                CUgraph unfinished = new CUgraph();
                if (StreamCalls.cuStreamEndCapture(streams.get(0), unfinished) == 0) {
                    GraphCalls.cuGraphDestroy(unfinished);
                }
                destroyStreams();
                return 0;
            });
        }
        if (ownsExecutable && Handles.value(executable) != 0) {
            resource.context.destroy(executable, "cuGraphExecDestroy",
                    () -> GraphExecCalls.cuGraphExecDestroy(executable));
        }
    }

    private void letGoOfKept() {
        List<Runnable> steps = new ArrayList<>();
        kept.forEach(owner -> steps.add(owner::letGo));
        kept.clear();
        Resource.runAll(steps);
    }
}
