package ferrule;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Timeouts;
import ferrule.internal.ordering.Waiter;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import jcuda.driver.CUstream;

/**
 * A queue of launches, copies and fills that the GPU runs in order. The methods that add work take it as their first
 * argument.
 *
 * <p>The stream that {@link Device#capture} passes records work and runs none. Of its own methods, only {@link #fork},
 * {@link #waitFor(DeviceStream)}, {@link #handle} and {@link #close} can be used.
 */
public final class DeviceStream implements AutoCloseable {
    final Queue queue;
    private final boolean closeable;

    DeviceStream(Queue queue, boolean closeable) {
        this.queue = queue;
        this.closeable = closeable;
    }

    /** Waits for the work added so far. It throws if a kernel has failed. An interrupt does not end the wait. */
    public void synchronize() {
        queue.await(Waiter.PATIENT, Long.MAX_VALUE);
    }

    /** Waits for the work added so far, for at most this long. Returns whether it is done; if not, it goes on. */
    public boolean await(Duration timeout) throws InterruptedException {
        return Timeouts.await(timeout, queue::await);
    }

    /**
     * Returns a future that completes with the work added so far, or with a {@link jcuda.CudaException} if a kernel
     * has failed. It is completed on a thread of Ferrule's, where continuations may call CUDA and may block.
     * Cancelling it does not stop the work.
     */
    public CompletableFuture<Void> completion() {
        return queue.completion();
    }

    /** Returns a new event that marks the work added so far. */
    public Event record() {
        return Event.recordedIn(queue);
    }

    /** Runs {@code work}, waits for what it has added to this stream, and returns the time that took on the GPU. */
    public Duration time(Runnable work) {
        try (Event start = record()) {
            work.run();
            try (Event end = record()) {
                return start.until(end);
            }
        }
    }

    /** Makes later work wait for the event, which may be another GPU's. The caller does not wait. */
    public void waitFor(Event event) {
        Objects.requireNonNull(event, "event").resource.holding(() -> {
            long value = Handles.required(event.event, "DeviceStream.waitFor", "the event");
            queue.run("wait for an event", "cuStreamWaitEvent",
                    stream -> DriverNative.cuStreamWaitEvent(stream, value, 0));
            return null;
        });
    }

    /** Makes later work wait for the work added so far to {@code other}. The caller does not wait. */
    public void waitFor(DeviceStream other) {
        queue.waitFor(Objects.requireNonNull(other, "other").queue);
    }

    /**
     * Returns a new stream whose work starts after the work added here so far. In a capture it is a parallel branch of
     * the graph, and ends with the capture.
     */
    public DeviceStream fork() {
        return new DeviceStream(queue.fork(), true);
    }

    /** Returns the stream, for {@code jcuda.*} calls; cuBLAS takes {@code new cudaStream_t(stream.handle())}. */
    public CUstream handle() {
        return queue.handle();
    }

    /** Waits for the stream's work, and destroys the stream. */
    @Override
    public void close() {
        if (closeable) {
            queue.resource.close();
        }
    }
}
