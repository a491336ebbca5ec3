package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.core.Frame;
import ferrule.internal.faults.Faults;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Launches and library calls that a scope is given as one piece. No other use of their arrays comes between them, so a
 * later one may rely on what an earlier one has found there. The arrays are ordered, and not exposed.
 */
public final class Work {
    private final Queue scope;
    private final List<Memory> read = new ArrayList<>();
    private final List<Memory> written = new ArrayList<>();
    private final List<Runnable> steps = new ArrayList<>();
    private Faults faults;

    public Work(Queue scope) {
        this.scope = scope;
    }

    public Work reads(Memory... arrays) {
        read.addAll(Arrays.asList(arrays));
        return this;
    }

    public Work writes(Memory... arrays) {
        for (Memory array : arrays) {
            array.requireWritable();
            written.add(array);
        }
        return this;
    }

    /** Adds a launch as {@link Launcher} takes those of a translated kernel. {@code itsFaults} may be null. */
    public Work launch(Launcher kernel, int[] shape, long[] values, Faults itsFaults) {
        faults = itsFaults != null ? itsFaults : faults;
        steps.add(() -> {
            try (Frame frame = Frame.open(Launcher.LAUNCH)) {
                scope.use(kernel.resource);
                kernel.enqueue(frame, scope, shape, values);
            }
        });
        return this;
    }

    /** Adds calls that are given the stream, run with the context current, and must not block in Java. */
    public Work call(LongConsumer calls) {
        steps.add(() -> check(scope.timeline.context.call(() -> {
            calls.accept(scope.stream);
            return 0;
        }), "cuCtxPushCurrent"));
        return this;
    }

    /** Nothing has reached the stream before this. */
    public void submit() {
        List<Memory> arrays = new ArrayList<>(written);
        arrays.addAll(read);
        boolean[] areWritten = new boolean[arrays.size()];
        Arrays.fill(areWritten, 0, written.size(), true);
        Capture.refuseStrayWork(scope.capture);
        scope.begin();
        try {
            scope.order(arrays.toArray(new Memory[0]), areWritten, faults);
            steps.forEach(Runnable::run);
        } finally {
            scope.end(true);
        }
    }
}
