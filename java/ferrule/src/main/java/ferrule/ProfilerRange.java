package ferrule;

import ferrule.internal.observe.Ranges;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** A named stretch of time on the timeline of Nsight Systems. Without a profiler it does nothing. */
public final class ProfilerRange implements AutoCloseable {
    private final AtomicReference<Runnable> end;

    private ProfilerRange(Runnable end) {
        this.end = new AtomicReference<>(end);
    }

    /** Starts a range. Ranges may overlap, and may be closed on any thread. */
    public static ProfilerRange open(String name) {
        return new ProfilerRange(Ranges.start(Objects.requireNonNull(name, "name")));
    }

    /** Ends the range. */
    @Override
    public void close() {
        Runnable once = end.getAndSet(null);
        if (once != null) {
            once.run();
        }
    }
}
