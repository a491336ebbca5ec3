package ferrule;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.driver.streams.EventCalls;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.objects.Context;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Resource;
import ferrule.internal.objects.Timeouts;
import ferrule.internal.ordering.Waiter;
import java.time.Duration;
import java.util.Objects;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUresult;

/** A point in a stream's work, from {@link DeviceStream#record}, with the time at which the GPU reached it. */
public final class Event implements AutoCloseable {
    private static final double NANOS_PER_MILLI = 1e6;

    final Resource resource;
    final CUevent event;

    Event(Resource resource, CUevent event) {
        this.resource = resource;
        this.event = event;
    }

    static Event recordedIn(Queue queue) {
        queue.requireRunning("record an event");
        Context context = queue.resource.context;
        return queue.resource.using(() -> {
            CUevent event = queue.record(CUevent_flags.CU_EVENT_DEFAULT);
            return new Event(queue.resource.adopt("event",
                    () -> context.destroy(event, "cuEventDestroy", () -> EventCalls.cuEventDestroy(event))), event);
        });
    }

    /** Returns whether the GPU has reached this point. */
    public boolean isDone() {
        return resource.call(() -> {
            int status = EventCalls.cuEventQuery(event);
            if (status != CUresult.CUDA_ERROR_NOT_READY) {
                check(status, "cuEventQuery");
            }
            return status == 0;
        });
    }

    /** Waits until the GPU has reached this point. */
    public void synchronize() {
        Timeouts.forEvent(resource, event, Waiter.PATIENT, Long.MAX_VALUE);
    }

    /** Waits until the GPU has reached this point, for at most this long. Returns whether it has. */
    public boolean await(Duration timeout) throws InterruptedException {
        return Timeouts.await(timeout, (waiter, nanos) -> Timeouts.forEvent(resource, event, waiter, nanos));
    }

    /** Waits for both events, which have one GPU, and returns the time between them, to about a microsecond. */
    public Duration until(Event end) {
        Objects.requireNonNull(end, "end").synchronize();
        synchronize();
        float[] millis = new float[1];
        end.resource.run(() -> resource.run(
                () -> check(EventCalls.cuEventElapsedTime(millis, event, end.event), "cuEventElapsedTime")));
        return Duration.ofNanos(Math.round(millis[0] * NANOS_PER_MILLI));
    }

    /** Returns the event, for {@code jcuda.*} calls. */
    public CUevent handle() {
        resource.requireOpen();
        return Handles.copy(event, new CUevent());
    }

    /** Destroys the event. Streams that were told to wait for it still do. */
    @Override
    public void close() {
        resource.close();
    }
}
