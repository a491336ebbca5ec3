package ferrule.internal.objects;

import static ferrule.internal.objects.Context.check;

import ferrule.internal.driver.graphs.GraphCalls;
import ferrule.internal.driver.graphs.GraphExecCalls;
import ferrule.internal.driver.streams.EventCalls;
import ferrule.internal.driver.streams.StreamCalls;
import ferrule.internal.lifetime.Handles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jcuda.driver.CUevent;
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

    private final CUgraphExec executable = new CUgraphExec();
    private final boolean ownsExecutable;
    /** The streams being recorded, the origin first. */
    private final List<Queue> queues = new CopyOnWriteArrayList<>();
    private final Set<Resource> kept = ConcurrentHashMap.newKeySet();
    private final Set<Memory.Users> pinned = ConcurrentHashMap.newKeySet();

    private Capture(Resource device, boolean ownsExecutable) {
        this.ownsExecutable = ownsExecutable;
        resource = device.adopt("graph", this::dispose);
        resource.afterDisposal(this::letGoOfKept);
    }

    public static Capture wrap(Resource device, CUgraphExec given) {
        return device.call(() -> {
            Handles.required(given, "Device.wrap", "graph");
            Capture capture = new Capture(device, false);
            Handles.copy(given, capture.executable);
            return capture;
        });
    }

    /** To be called as an action of the device, on a platform thread. */
    public static Capture record(Resource device, Consumer<Queue> work) {
        Capture capture = device.call(() -> new Capture(device, true));
        try {
            capture.recordHere(work);
            return capture;
        } catch (Throwable failure) {
            try {
                capture.resource.close();
            } catch (RuntimeException e) {
                failure.addSuppressed(e);
            }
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
            queues.forEach(queue -> queue.resource.close());
            resource.letGo();
        }
        resource.context.gate.drain();
        resource.run(this::instantiate);
    }

    /** Refuses work that the recording thread gives to a stream with no capture, which would run it at once. */
    static void refuseStrayWork(Capture ofStream) {
        if (RECORDINGS.get() != 0 && ofStream == null && RECORDING.get() != null) {
            throw new IllegalStateException("This thread is capturing a graph, but the work is for another stream and"
                    + " would not be part of it. Pass the capturing stream as the first argument");
        }
    }

    /** A raw handle that the recording thread asks for is taken to go into the graph. */
    public static void exposed(Resource used) {
        used.requireOpen();
        Capture capture = RECORDINGS.get() == 0 ? null : RECORDING.get();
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

    void uses(Memory.Users users) {
        pinned.add(users);
    }

    Queue newQueue() {
        CUstream stream = new CUstream();
        check(StreamCalls.cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING), "cuStreamCreate");
        Queue queue = new Queue(resource.view("capturing stream"), stream, this);
        queues.add(queue);
        return queue;
    }

    private Queue begin() {
        Queue origin = newQueue();
        check(StreamCalls.cuStreamBeginCapture(origin.handle, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED),
                "cuStreamBeginCapture");
        return origin;
    }

    private void instantiate() {
        for (Queue branch : queues.subList(1, queues.size())) {
            CUevent end = Queue.mark(branch.handle);
            int status = StreamCalls.cuStreamWaitEvent(queues.get(0).handle, end, 0);
            EventCalls.cuEventDestroy(end);
            check(status, "cuStreamWaitEvent");
        }
        CUgraph graph = new CUgraph();
        check(StreamCalls.cuStreamEndCapture(queues.get(0).handle, graph), "cuStreamEndCapture");
        try {
            check(GraphExecCalls.cuGraphInstantiateWithFlags(executable, graph, 0), "cuGraphInstantiate");
        } finally {
            GraphCalls.cuGraphDestroy(graph);
            destroyStreams();
        }
    }

    private void destroyStreams() {
        queues.forEach(queue -> StreamCalls.cuStreamDestroy(queue.handle));
        queues.clear();
    }

    public void launch(Queue queue) {
        queue.resource.run(() -> {
            CUstream stream = queue.running("launch a graph");
            refuseStrayWork(null);
            queue.use(resource);
            pinned.forEach(users -> users.add(queue));
            check(GraphExecCalls.cuGraphLaunch(executable, stream), "cuGraphLaunch");
        });
    }

    public CUgraphExec handle() {
        resource.requireOpen();
        return Handles.copy(executable, new CUgraphExec());
    }

    private void dispose() {
        CUgraph unfinished = new CUgraph();
        if (!queues.isEmpty() && StreamCalls.cuStreamEndCapture(queues.get(0).handle, unfinished) == 0) {
            GraphCalls.cuGraphDestroy(unfinished);
        }
        destroyStreams();
        if (Handles.value(executable) != 0) {
            resource.context.awaitAll();
            if (ownsExecutable && !Resource.isDestroyed(executable)) {
                check(GraphExecCalls.cuGraphExecDestroy(executable), "cuGraphExecDestroy");
            }
        }
    }

    private void letGoOfKept() {
        List<Runnable> steps = new ArrayList<>();
        kept.forEach(owner -> steps.add(owner::letGo));
        kept.clear();
        Resource.runAll(steps);
    }
}
