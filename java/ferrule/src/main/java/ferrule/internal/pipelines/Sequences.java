package ferrule.internal.pipelines;

import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Fills;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Scopes;
import ferrule.internal.objects.Transfers;
import ferrule.internal.templates.Call;
import ferrule.internal.transfer.HostData;

/** The operations that write a pipeline's values in order, or their running folds. */
public final class Sequences {
    /** As {@code lookback.cuh} lays out its board. */
    private static final int BOARD_HEAD_BYTES = 128;
    /** Past this much room for values that may not come, a filter's are counted first. */
    private static final long LARGEST_GUESS = 1L << 30;
    /** An array that its values fill to less than this part is replaced with one of their size. */
    private static final int LEAST_FILLED = 4;
    /** Prefetched data takes one of these parts of the cache. With much more, it is evicted before its turn comes. */
    private static final int CACHE_PARTS = 16;
    private static final int PREFETCH_ALIGNMENT = 1024;

    private Sequences() {
    }

    /** Returns a new array of the scope's. After a filter, this waits to learn its length. */
    public static Memory collect(Pipeline pipeline, Step.End end) {
        if (!pipeline.isFiltered) {
            Memory all = allocate(pipeline, pipeline.length);
            return Allocations.initialized(all, () -> copy(pipeline, end, all));
        }
        pipeline.scope.requireRunning("wait for the number of values that a filter keeps", "Use copyInto with a count");
        boolean isLarge = pipeline.length * pipeline.type.bytes > LARGEST_GUESS;
        long[] count = {isLarge ? compactAndCount(pipeline, end, null) : pipeline.length};
        while (true) {
            long capacity = count[0];
            Memory room = allocate(pipeline, capacity);
            Allocations.initialized(room, () -> count[0] = compactAndCount(pipeline, end, room));
            if (count[0] <= capacity) {
                return fitted(pipeline, room, count[0]);
            }
            // Another scope has changed the data since it was counted.
            room.resource.close();
        }
    }

    /** With no room it only counts. That takes the same program, so a recording serves every length. */
    private static long compactAndCount(Pipeline pipeline, Step.End end, Memory room) {
        try (Fused fused = new Fused(pipeline, end, Operation.COMPACT)) {
            Memory counted = fused.scratch.take(Long.BYTES);
            compact(fused, pipeline, room, counted);
            long[] count = new long[1];
            Transfers.copy(counted, HostData.ofArray(count, 0), false);
            return count[0];
        }
    }

    private static Memory fitted(Pipeline pipeline, Memory room, long length) {
        long bytes = length * pipeline.type.bytes;
        if (bytes >= room.bytes / LEAST_FILLED) {
            return room.shortened(bytes);
        }
        try {
            Memory exact = allocate(pipeline, length);
            return Allocations.initialized(exact, () -> Fills.copy(exact, room.slice(0, bytes), pipeline.scope));
        } finally {
            room.resource.close();
        }
    }

    private static Memory allocate(Pipeline pipeline, long length) {
        return Allocations.onDevice(pipeline.scope, length * pipeline.type.bytes, false);
    }

    /** For a pipeline that drops no value. */
    public static void copyInto(Pipeline pipeline, Step.End end, Memory destination) {
        if (pipeline.isFiltered) {
            throw new IllegalStateException("A filter may keep any number of values; give copyInto an array for their"
                    + " count too");
        }
        long length = destination.bytes / pipeline.type.bytes;
        if (length != pipeline.length) {
            throw new IllegalArgumentException("The pipeline has " + pipeline.length + " values, but the destination"
                    + " has " + length + " elements; take a slice of the longer one");
        }
        requireApart(pipeline, destination);
        copy(pipeline, end, destination);
    }

    /** Writes as many values as fit, and counts all. */
    public static void copyInto(Pipeline pipeline, Step.End end, Memory destination, Memory count) {
        requireApart(pipeline, destination);
        Scopes.requireUsable(pipeline.scope, count);
        if (count.overlaps(destination) || pipeline.source != null && count.overlaps(pipeline.source)) {
            throw new IllegalArgumentException("The count overlaps the source or the destination");
        }
        try (Fused fused = new Fused(pipeline, end, Operation.COMPACT)) {
            compact(fused, pipeline, destination, count);
        }
    }

    /** No element is written before it has been read, if both arrays start together. */
    private static void requireApart(Pipeline pipeline, Memory destination) {
        Scopes.requireUsable(pipeline.scope, pipeline.source, destination);
        if (pipeline.source != null && pipeline.source.overlaps(destination)
                && (pipeline.source.address != destination.address
                || pipeline.sourceType.bytes != pipeline.type.bytes)) {
            throw new IllegalArgumentException("The destination overlaps the source without starting where it does");
        }
    }

    private static void copy(Pipeline pipeline, Step.End end, Memory destination) {
        try (Fused fused = new Fused(pipeline, end, Operation.COPY)) {
            fused.add(fused.call().writes(destination), fused.kernel("copy"), fused.spans);
            fused.submit();
        }
    }

    private static void compact(Fused fused, Pipeline pipeline, Memory destination, Memory count) {
        long capacity = destination == null ? 0 : destination.bytes / pipeline.type.bytes;
        fused.add(lookingBack(fused, pipeline, Long.BYTES).writes(destination).value(capacity).writes(count),
                fused.kernel("compact"), fused.spans);
        fused.submit();
    }

    /** Returns a new array of the scope's. {@code first} is a new step that takes values of the pipeline's type. */
    public static Memory scan(Pipeline pipeline, Step first, Step.End end, Operation operation) {
        Memory results = pipeline.isFiltered ? collect(pipeline, end) : allocate(pipeline, pipeline.length);
        return Allocations.initialized(results, () -> {
            Pipeline whole = !pipeline.isFiltered ? pipeline
                    : Pipeline.over(pipeline.programs, pipeline.scope, results, pipeline.type, first);
            try (Fused fused = new Fused(whole, end, operation)) {
                // The user's operator has a flag beside each value, and floating-point sums are doubles.
                int stateBytes = operation == Operation.SCAN ? 2 * pipeline.type.bytes
                        : pipeline.type.isFloatingPoint() ? Double.BYTES : pipeline.type.bytes;
                fused.add(lookingBack(fused, whole, stateBytes).writes(results), fused.kernel("scan"), fused.spans);
                fused.submit();
            }
        });
    }

    /** Starts a call with the board, and how many elements ahead a block prefetches. */
    private static Call lookingBack(Fused fused, Pipeline pipeline, int stateBytes) {
        Memory board = fused.spans > 1 ? fused.scratch.zeros(BOARD_HEAD_BYTES + fused.spans * 2 * stateBytes) : null;
        int widest = Math.max(pipeline.sourceType.bytes, pipeline.type.bytes);
        int ahead = pipeline.programs.runner.cacheBytes / CACHE_PARTS / widest;
        return fused.call().writes(board).value(ahead - ahead % PREFETCH_ALIGNMENT);
    }
}
