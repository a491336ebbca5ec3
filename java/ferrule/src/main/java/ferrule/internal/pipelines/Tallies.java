package ferrule.internal.pipelines;

import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.templates.Call;

/** The operations that add each value to one of many cells. Each returns a new array of the scope's. */
public final class Tallies {
    /** A block counts in 32 bits. */
    private static final long MOST_FOR_BLOCK = 1L << 31;
    /** As {@code reals_by_key.cuh} lays out its ledger. */
    private static final int LEDGER_HEAD_BYTES = 128;
    private static final int LEDGER_BYTES_FOR_KEY = 24;
    private static final int SIGNIFICAND_BITS = 53;

    private Tallies() {
    }

    public static Memory histogram(Pipeline pipeline, Step.End end, Bins bins) {
        try (Fused fused = new Fused(pipeline, end, Operation.HISTOGRAM)) {
            Memory counts = Allocations.onDevice(pipeline.scope, (long) bins.count * Long.BYTES, true);
            return Allocations.initialized(counts, () -> {
                sweep(pipeline, fused, "histogram", bins.addTo(fused.call().writes(counts)));
                fused.submit();
            });
        }
    }

    /** The sums are {@code long} for integers, and otherwise {@code double}. */
    public static Memory sumsByKey(Pipeline pipeline, Step.End end, Memory keys, int count) {
        if (count < 1) {
            throw new IllegalArgumentException("There cannot be " + count + " different keys");
        }
        if (keys.bytes / Integer.BYTES != pipeline.length) {
            throw new IllegalArgumentException("The pipeline's source has " + pipeline.length + " elements, but there"
                    + " are " + keys.bytes / Integer.BYTES + " keys; give one for each element, filtered or not");
        }
        boolean isReal = pipeline.type.isFloatingPoint();
        try (Fused fused = new Fused(pipeline.checking(new KeyCheck(count)), end,
                isReal ? Operation.REALS_BY_KEY : Operation.INTEGERS_BY_KEY)) {
            Memory sums = Allocations.onDevice(pipeline.scope, (long) count * Long.BYTES, !isReal);
            return Allocations.initialized(sums, () -> {
                if (isReal) {
                    addReals(pipeline, fused, keys, count, sums);
                } else {
                    sweep(pipeline, fused, "add_by_key", fused.call().reads(keys).value(count).writes(sums));
                }
                fused.submit();
            });
        }
    }

    private static void addReals(Pipeline pipeline, Fused fused, Memory keys, int count, Memory sums) {
        Memory ledger = fused.scratch.zeros(LEDGER_HEAD_BYTES + (long) count * LEDGER_BYTES_FOR_KEY);
        // All values together stay below 2^62.
        int limb = Math.min(SIGNIFICAND_BITS, Long.numberOfLeadingZeros(pipeline.length) - 2);
        sweep(pipeline, fused, "find_span", fused.call().writes(ledger).value(count).value(limb));
        sweep(pipeline, fused, "find_exponents", fused.call().writes(ledger).value(count).value(limb).reads(keys));
        sweep(pipeline, fused, "add_by_key", fused.call().writes(ledger).value(count).value(limb).reads(keys));
        fused.add(fused.call().reads(ledger).value(count).value(limb).writes(sums), fused.followUp("round_sums"),
                ((long) count + fused.threads - 1) / fused.threads);
    }

    /** Each block ends by adding its own cells to the result, so there are no more than run at once. */
    private static void sweep(Pipeline pipeline, Fused fused, String name, Call call) {
        Launcher kernel = fused.kernel(name);
        fused.add(call, kernel, Math.min(fused.spans,
                Math.max(kernel.residentBlocks(fused.threads, 0), pipeline.length / MOST_FOR_BLOCK + 1)));
    }

    private static final class KeyCheck extends Step {
        private final int count;

        KeyCheck(int count) {
            this.count = count;
        }

        @Override
        protected boolean apply(Item item) {
            int key = Ports.key();
            if (key < 0 || key >= count) {
                throw new IndexOutOfBoundsException("The key " + key + " at index " + item.index + " is not from 0 up"
                        + " to " + count);
            }
            return true;
        }
    }
}
