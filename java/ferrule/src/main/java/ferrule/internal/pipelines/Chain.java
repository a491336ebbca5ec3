package ferrule.internal.pipelines;

/** The body that is translated: all of a pipeline's steps, and its operator. */
final class Chain {
    private final Step last;
    private final Step.End end;

    Chain(Step last, Step.End end) {
        this.last = last;
        this.end = end;
    }

    void run(long index) {
        if (Ports.isCombining()) {
            end.combine();
            return;
        }
        Item item = new Item();
        item.index = index;
        if (last.run(item)) {
            end.give(item);
        }
    }
}
