package ferrule.internal.objects;

import static ferrule.internal.objects.Context.check;

import ferrule.internal.driver.context.Contexts;
import ferrule.internal.driver.streams.EventCalls;
import ferrule.internal.driver.streams.StreamCalls;
import ferrule.internal.lifetime.Handles;
import java.util.concurrent.CompletableFuture;
import jcuda.driver.CUcontext;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureStatus;
import jcuda.driver.CUstream_flags;

/** A stream: the default one, one that a device or a capture has made, or one from elsewhere. */
public final class Queue {
    public final Resource resource;
    final CUstream handle;
    /** Null unless the stream records a graph. */
    final Capture capture;

    Queue(Resource resource, CUstream handle, Capture capture) {
        this.resource = resource;
        this.handle = handle;
        this.capture = capture;
    }

    public static Queue standard(Resource device) {
        return new Queue(device.view("stream"), new CUstream(), null);
    }

    /** The stream is a blocking one: that the default stream follows it is what makes copies and closing safe. */
    public static Queue create(Resource device) {
        return device.call(() -> {
            CUstream stream = new CUstream();
            check(StreamCalls.cuStreamCreate(stream, CUstream_flags.CU_STREAM_DEFAULT), "cuStreamCreate");
            return new Queue(device.adopt("stream", () -> destroy(stream)), stream, null);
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
            Queue queue = new Queue(device.adopt("stream", () -> awaitIfPossible(stream)), stream, null);
            context.wrappedQueues.add(queue);
            queue.resource.afterDisposal(() -> {
                // Its owner may destroy it next, so no other thread may be about to wait for it.
                context.wrappedQueues.remove(queue);
                context.gate.drain();
            });
            return queue;
        });
    }

    private static void destroy(CUstream stream) {
        if (!Resource.isDestroyed(stream)) {
            awaitIfPossible(stream);
            check(StreamCalls.cuStreamDestroy(stream), "cuStreamDestroy");
        }
    }

    void awaitIfPossible() {
        awaitIfPossible(handle);
    }

    /** Code that has the handle may have destroyed the stream, or be capturing it. */
    private static void awaitIfPossible(CUstream stream) {
        int[] state = new int[1];
        if (!Resource.isDestroyed(stream)) {
            check(StreamCalls.cuStreamIsCapturing(stream, state), "cuStreamIsCapturing");
            if (state[0] == CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_NONE) {
                check(StreamCalls.cuStreamSynchronize(stream), "cuStreamSynchronize");
            }
        }
    }

    public CUstream handle() {
        resource.requireOpen();
        return Handles.copy(handle, new CUstream());
    }

    /** Inside the gate: checks a resource that work for this stream uses, and lets a capture keep it. */
    void use(Resource used) {
        used.requireUsableIn(resource.context);
        if (capture != null) {
            capture.keep(used);
        }
    }

    /** Returns the handle for a call that has no meaning in a graph. */
    public CUstream running(String action) {
        if (capture != null) {
            throw new IllegalStateException("Cannot " + action + " on a stream that is capturing a graph: it records"
                    + " work and runs none");
        }
        return handle;
    }

    public void synchronize() {
        resource.run(() -> check(StreamCalls.cuStreamSynchronize(running("wait")), "cuStreamSynchronize"));
    }

    public CompletableFuture<Void> completion() {
        return resource.call(() -> Completion.of(resource.context, running("ask for completion")));
    }

    public Queue fork() {
        Queue branch = capture != null ? resource.call(capture::newQueue) : create(resource);
        try {
            branch.waitFor(this);
        } catch (RuntimeException e) {
            branch.resource.close();
            throw e;
        }
        return branch;
    }

    public void waitFor(Queue other) {
        if (capture != other.capture) {
            throw new IllegalArgumentException("A capturing stream can only be ordered with those of the same capture");
        }
        other.resource.run(() -> {
            CUevent mark = mark(other.handle);
            try {
                resource.run(() -> check(StreamCalls.cuStreamWaitEvent(handle, mark, 0), "cuStreamWaitEvent"));
            } finally {
                EventCalls.cuEventDestroy(mark);
            }
        });
    }

    /** Within a call: returns a new event at the stream's end, which the caller destroys. */
    static CUevent mark(CUstream stream) {
        return record(stream, CUevent_flags.CU_EVENT_DISABLE_TIMING);
    }

    public static CUevent record(CUstream stream, int flags) {
        CUevent event = new CUevent();
        check(EventCalls.cuEventCreate(event, flags), "cuEventCreate");
        try {
            check(EventCalls.cuEventRecord(event, stream), "cuEventRecord");
        } catch (RuntimeException e) {
            EventCalls.cuEventDestroy(event);
            throw e;
        }
        return event;
    }
}
