package ferrule.internal.pipelines;

import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.templates.Instances;
import ferrule.internal.templates.NumberType;
import java.util.Objects;

/** A source and its steps. It never changes, so one can be ended many times and in many ways. */
public final class Pipeline {
    /** Each step is a nested call, and the translator allows 48 with those of the lambdas. */
    private static final int MOST_STEPS = 24;

    public final Queue scope;
    /** Of the values that leave the last step. */
    public final NumberType type;

    final Instances programs;
    /** Null for a range. */
    final Memory source;
    final NumberType sourceType;
    final long length;
    final Step last;
    final boolean isFiltered;
    /** The class that the translation is kept with: the last lambda's, so that both can be unloaded together. */
    final Class<?> keeper;

    private final int steps;

    private Pipeline(Instances programs, Queue scope, Memory source, NumberType sourceType, long length, Step first) {
        scope.resource.requireOpen();
        this.programs = programs;
        this.scope = scope;
        this.source = source;
        this.sourceType = sourceType;
        this.length = length;
        type = sourceType.bytes >= 4 ? sourceType : sourceType.isFloatingPoint() ? NumberType.FLOAT : NumberType.INT;
        last = first;
        isFiltered = false;
        keeper = first.getClass();
        steps = 0;
    }

    private Pipeline(Pipeline before, Step step, NumberType type, boolean filters, Class<?> keeper) {
        programs = before.programs;
        scope = before.scope;
        source = before.source;
        sourceType = before.sourceType;
        length = before.length;
        this.type = type;
        step.previous = before.last;
        last = step;
        isFiltered = before.isFiltered || filters;
        this.keeper = keeper;
        steps = before.steps + 1;
    }

    /** {@code first} takes an element from the ports. */
    public static Pipeline over(Instances programs, Queue scope, Memory source, NumberType type, Step first) {
        source.resource.requireOpen();
        return new Pipeline(programs, scope, source, type, source.bytes / type.bytes, first);
    }

    /** {@code first} makes a value of the index. */
    public static Pipeline range(Instances programs, Queue scope, NumberType type, long from, long to, Step first) {
        if (from < to && (to - from < 0 || to - from > Fused.LONGEST)) {
            throw new IllegalArgumentException("The range from " + from + " to " + to + " has more than "
                    + Fused.LONGEST + " values");
        }
        return new Pipeline(programs, scope, null, type, from < to ? to - from : 0, first);
    }

    public Pipeline map(Step step, NumberType to, Object mapper) {
        return then(step, to, false, Objects.requireNonNull(mapper, "mapper").getClass());
    }

    public Pipeline filter(Step step, Object predicate) {
        return then(step, type, true, Objects.requireNonNull(predicate, "predicate").getClass());
    }

    /** For a step without code of the user's. */
    public Pipeline convert(Step step, NumberType to) {
        return then(step, to, false, keeper);
    }

    private Pipeline then(Step step, NumberType to, boolean filters, Class<?> newKeeper) {
        if (steps >= MOST_STEPS) {
            throw new IllegalStateException("A pipeline can have " + MOST_STEPS + " steps. Join some in one lambda, or"
                    + " start a new pipeline from toDevice()");
        }
        return new Pipeline(this, step, to, filters, newKeeper);
    }

    /** With a last step that is Ferrule's own, and so past the limit if need be. */
    Pipeline checking(Step check) {
        return new Pipeline(this, check, type, false, keeper);
    }
}
