package ferrule.internal.pipelines;

import ferrule.internal.lambdas.Captures;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Work;
import ferrule.internal.templates.Call;
import ferrule.internal.templates.Scratch;
import ferrule.internal.translate.Translation;

/** One run of an operation over a pipeline: its kernels, with the captured values as their first arguments. */
final class Fused implements AutoCloseable {
    /** A grid has fewer than 2^31 blocks, and the smallest takes 256 elements. */
    static final long LONGEST = 1L << 38;

    final Scratch scratch;
    final int threads;
    /** How many blocks take all elements at once. */
    final long spans;

    private final Pipeline pipeline;
    private final Captures captures;
    private final Fusion fusion;
    private final boolean isFast;
    private final Work work;

    Fused(Pipeline pipeline, Step.End end, Operation operation) {
        this.pipeline = pipeline;
        Class<?> keeper = end.operator() != null ? end.operator().getClass() : pipeline.keeper;
        captures = pipeline.programs.runner.function(pipeline.scope, keeper, new Chain(pipeline.last, end));
        Translation translation = captures.translation;
        fusion = Fusion.of(pipeline, operation, translation, keeper);
        threads = fusion.threads;
        spans = (pipeline.length + fusion.span - 1) / fusion.span;
        scratch = new Scratch(pipeline.scope);
        work = new Work(pipeline.scope);
        try {
            captures.bind(new long[] {pipeline.length});
        } catch (RuntimeException | Error e) {
            captures.close();
            throw e;
        }
        // A function has no blocks, so its guard asks for no shape.
        isFast = !translation.fastEntry.isEmpty() && translation.guard.holds(captures.parameters, null);
    }

    /** Whether the lambdas take little time beside the memory's. */
    boolean isLight() {
        return fusion.span > threads;
    }

    Call call() {
        return new Call(captures).reads(pipeline.source);
    }

    /** One that runs the lambdas on the elements. */
    Launcher kernel(String name) {
        return fusion.kernel(name, isFast);
    }

    /** One that does not, and so has a single form. */
    Launcher followUp(String name) {
        return fusion.kernel(name, false);
    }

    /** Even no elements get a block, which checks the arrays and writes what an empty pipeline gives. */
    void add(Call call, Launcher kernel, long blocks) {
        call.addTo(work, kernel, Math.max(blocks, 1), threads);
    }

    /** Gives the scope the launches that were added, which all see the arrays in one state. */
    void submit() {
        work.submit();
    }

    @Override
    public void close() {
        try {
            scratch.close();
        } finally {
            captures.close();
        }
    }
}
