package ferrule.internal.pipelines;

/** A link of a pipeline. Its code is never called, only translated. */
public abstract class Step {
    /** Null for the source. It is set once, by the pipeline that takes the step. */
    Step previous;

    /** Returns whether the item goes on. */
    protected abstract boolean apply(Item item);

    final boolean run(Item item) {
        return (previous == null || previous.run(item)) && apply(item);
    }

    /** Hands a value of one type to the kernel, and has the operator that folds such values, if the user gave one. */
    public abstract static class End {
        protected abstract void give(Item item);

        protected abstract void combine();

        /** May be null. */
        protected abstract Object operator();
    }
}
