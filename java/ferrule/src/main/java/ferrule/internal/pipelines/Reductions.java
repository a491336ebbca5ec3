package ferrule.internal.pipelines;

import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Transfers;
import ferrule.internal.transfer.HostData;
import java.util.OptionalLong;

/** Folds a pipeline into one number. Numbers travel as their bits, a narrow one in the low half. */
public final class Reductions {
    /** Whole waves at most occupancies. It must not depend on the kernel, or a sum's bits would too. */
    private static final int BLOCKS_FOR_MULTIPROCESSOR = 24;
    /** One block does this many spans sooner than a second launch starts. */
    private static final int SPANS_FOR_ONE_BLOCK = 4;
    private static final int LARGEST_STATE = 16;
    private static final int RESULT_BYTES = 16;

    private Reductions() {
    }

    /** Waits for the result. {@code identity} is for the user's operator. */
    public static OptionalLong toHost(Pipeline pipeline, Step.End end, Operation operation, OptionalLong identity) {
        pipeline.scope.requireRunning("wait for a result", "Leave it on the device, as sumInto does");
        try (Fused fused = new Fused(pipeline, end, operation)) {
            Memory outcome = fused.scratch.take(RESULT_BYTES);
            run(pipeline, fused, outcome, outcome.address + Long.BYTES, identity);
            long[] words = new long[2];
            Transfers.copy(outcome, HostData.ofArray(words, 0), false);
            return words[1] != 0 ? OptionalLong.of(words[0]) : OptionalLong.empty();
        }
    }

    public static void into(Memory result, Pipeline pipeline, Step.End end, Operation operation,
            OptionalLong identity) {
        try (Fused fused = new Fused(pipeline, end, operation)) {
            run(pipeline, fused, result, 0, identity);
        }
    }

    /** {@code found} is 0, or an address in the result's array. */
    private static void run(Pipeline pipeline, Fused fused, Memory result, long found, OptionalLong identity) {
        long blocks = fused.spans <= SPANS_FOR_ONE_BLOCK && fused.isLight() ? 1
                : Math.min(fused.spans, (long) BLOCKS_FOR_MULTIPROCESSOR * pipeline.programs.runner.multiprocessors);
        long bits = identity.orElse(0);
        int hasIdentity = identity.isPresent() ? 1 : 0;
        Memory parts = blocks > 1 ? fused.scratch.take(blocks * LARGEST_STATE) : null;
        fused.add(fused.call().writes(parts).writes(result).value(found).value(bits).value(hasIdentity),
                fused.kernel("reduce"), blocks);
        if (parts != null) {
            fused.add(fused.call().reads(parts).value(blocks).writes(result).value(found).value(bits)
                    .value(hasIdentity), fused.followUp("join_parts"), 1);
        }
        fused.submit();
    }
}
