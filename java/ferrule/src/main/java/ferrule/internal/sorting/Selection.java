package ferrule.internal.sorting;

import static ferrule.internal.sorting.Parts.covering;
import static ferrule.internal.sorting.Tuning.*;

import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Work;
import ferrule.internal.templates.Call;
import ferrule.internal.templates.Kernels;
import ferrule.internal.templates.Scratch;

/** The launches that find an array's k greatest keys. */
public final class Selection {
    /** The nodes that the block of a tournament chooses among at a time. */
    private static final int MOST_NODES = WIDE_BLOCK * LOADS;
    /** One warp finds a node's greatest child. */
    private static final int MOST_CHILDREN = 32 * LOADS;
    private static final int TALLY_BYTES = 2 * Long.BYTES;

    private final Kernels kernels;
    private final Queue scope;
    private final Memory keys;
    private final int keyBytes;
    private final long length;
    private final int k;

    /** There are at least {@code k} keys. */
    public Selection(Kernels kernels, Queue scope, Memory keys, int keyBytes, int k) {
        this.kernels = kernels;
        this.scope = scope;
        this.keys = keys;
        this.keyBytes = keyBytes;
        this.length = keys.bytes / keyBytes;
        this.k = k;
    }

    /** Writes the keys, the greatest first, and their indexes. */
    public void run(Memory values, Memory indexes) {
        if (k > FEW) {
            byRadix(values, indexes);
        } else if (k > 0) {
            byTournament(values, indexes);
        }
    }

    private void byTournament(Memory values, Memory indexes) {
        int fanBits = Integer.numberOfTrailingZeros(Integer.highestOneBit(Math.min(MOST_NODES / k, MOST_CHILDREN)));
        int levels = 0;
        long treeBytes = 0;
        while (nodes(levels, fanBits) > MOST_NODES) {
            treeBytes += nodes(++levels, fanBits) * keyBytes;
        }
        try (Scratch scratch = new Scratch(scope)) {
            Memory tree = levels == 0 ? null : scratch.take(treeBytes);
            Work work = new Work(scope);
            Memory children = keys;
            long offset = treeBytes;
            for (int level = 0; level < levels; level++) {
                long count = nodes(level, fanBits);
                long bytes = nodes(level + 1, fanBits) * keyBytes;
                offset -= bytes;
                Memory parents = tree.slice(offset, bytes);
                new Call().reads(children).value(count).value(fanBits).writes(parents)
                        .addTo(work, kernels.get("findMaxima"), covering(count, MAXIMA_BLOCK * LOADS), MAXIMA_BLOCK);
                children = parents;
            }
            new Call().reads(keys).value(length).reads(tree).value(levels).value(fanBits).value(k)
                    .writes(values).writes(indexes).addTo(work, kernels.get("descend"), 1, WIDE_BLOCK);
            work.submit();
        }
    }

    private long nodes(int level, int fanBits) {
        return covering(length, 1L << fanBits * level);
    }

    private void byRadix(Memory values, Memory indexes) {
        Launcher countMatches = kernels.get("countMatches");
        long blocks = Sort.wideBlocks(countMatches, length);
        try (Scratch scratch = new Scratch(scope)) {
            Memory[] parts = Parts.of(scratch::zeros, keyBytes * DIGITS * Long.BYTES, blocks * TALLY_BYTES,
                    blocks * (WIDE_BLOCK / 32) * TALLY_BYTES);
            Memory totals = parts[0];
            Memory ofBlocks = parts[1];
            Memory ofWarps = parts[2];
            Work work = new Work(scope);
            for (int pass = keyBytes - 1; pass >= 0; pass--) {
                overKeys().writes(totals).value(pass).addTo(work, countMatches, blocks, WIDE_BLOCK);
            }
            overKeys().reads(totals).writes(ofBlocks).writes(ofWarps)
                    .addTo(work, kernels.get("countChosen"), blocks, WIDE_BLOCK);
            overKeys().reads(totals).reads(ofBlocks).reads(ofWarps).writes(values).writes(indexes)
                    .addTo(work, kernels.get("gatherChosen"), blocks, WIDE_BLOCK);
            work.submit();
        }
        Columns chosen = new Columns(values, indexes);
        new Sort(kernels, scope, keyBytes, Long.BYTES, k).run(chosen, chosen);
        new Call().writes(values).writes(indexes).value(k)
                .launch(scope, kernels.get("reverse"), covering(k / 2, WIDE_BLOCK), WIDE_BLOCK);
    }

    private Call overKeys() {
        return new Call().reads(keys).value(length).value(k);
    }
}
