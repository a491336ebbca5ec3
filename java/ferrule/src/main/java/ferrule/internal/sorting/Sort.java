package ferrule.internal.sorting;

import static ferrule.internal.sorting.Parts.covering;
import static ferrule.internal.sorting.Tuning.*;

import ferrule.internal.objects.Fills;
import ferrule.internal.objects.Launcher;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Work;
import ferrule.internal.templates.Call;
import ferrule.internal.templates.Kernels;
import ferrule.internal.templates.Scratch;

/**
 * The launches of one stable sort. It has all of its working memory before it changes an element. They are one piece
 * of work, since keys that changed after they were counted would be written out of bounds.
 */
public final class Sort {
    /** Tiles pass on their counts in 30 bits, so a launch of the radix sort takes no more elements than this. */
    private static final int MOST_IN_PORTION = (1 << 30) - 1;

    private final Kernels kernels;
    private final Queue scope;
    private final int keyBytes;
    private final int valueBytes;
    private final long length;

    /** {@code valueBytes} is 0 without values. */
    public Sort(Kernels kernels, Queue scope, int keyBytes, int valueBytes, long length) {
        this.kernels = kernels;
        this.scope = scope;
        this.keyBytes = keyBytes;
        this.valueBytes = valueBytes;
        this.length = length;
    }

    /** Either the two are the same object, or the source has no values and the target no keys. */
    public void run(Columns source, Columns target) {
        if (length > MOST_MERGED) {
            byRadix(source, target, MOST_IN_PORTION);
        } else if (length > RUN) {
            byMerging(source, target);
        } else if (length > 0) {
            Work work = new Work(scope);
            sortRuns(work, source, target);
            work.submit();
        }
    }

    private void sortRuns(Work work, Columns source, Columns target) {
        source.movedTo(target).value(length).addTo(work, kernels.get("sortRuns"), covering(length, RUN), RUN);
    }

    private void byMerging(Columns source, Columns target) {
        try (Scratch scratch = new Scratch(scope)) {
            Memory[] parts = Parts.of(scratch::take, length * keyBytes, length * valueBytes);
            Columns runs = new Columns(parts[0], parts[1]);
            Work work = new Work(scope);
            sortRuns(work, source, runs);
            runs.movedTo(target).value(length)
                    .addTo(work, kernels.get("mergeRuns"), covering(length, 32), MERGE_BLOCK);
            work.submit();
        }
    }

    /** Open to tests, which need small portions. */
    public void byRadix(Columns source, Columns target, int mostInPortion) {
        int passes = keyBytes;
        boolean inPlace = source == target;
        try (Scratch scratch = new Scratch(scope)) {
            // Passes alternate between two places. Keys that stay as they are cannot be one of them.
            Memory[] parts = Parts.of(scratch::take, inPlace || passes > 1 ? length * keyBytes : 0,
                    inPlace || passes > 1 ? length * valueBytes : 0, inPlace || passes <= 2 ? 0 : length * keyBytes);
            Columns spare = new Columns(parts[0], parts[1]);
            Columns other = inPlace ? target : new Columns(parts[2], target.values);
            Work work = new Work(scope);
            Sweeps sweeps = new Sweeps(work, scratch, mostInPortion);
            sweeps.findStarts(source.keys);

            Columns from = source;
            if (inPlace && passes == 1) {
                Fills.copy(spare.keys, source.keys, work);
                if (valueBytes != 0) {
                    Fills.copy(spare.values, source.values, work);
                }
                from = spare;
            }
            for (int pass = 0; pass < passes; pass++) {
                Columns to = pass == passes - 1 ? target : pass % 2 == 0 ? spare : other;
                sweeps.sweep(from, to, pass);
                from = to;
            }
            work.submit();
        }
    }

    /** What the blocks of a radix sort tell each other. */
    private final class Sweeps {
        private final Work work;
        private final long tiles;
        private final int tilesInPortion;
        private final Memory starts;
        private final Memory tickets;
        private final Memory statuses;

        Sweeps(Work work, Scratch scratch, int mostInPortion) {
            this.work = work;
            int tile = tile(keyBytes, valueBytes);
            tiles = covering(length, tile);
            tilesInPortion = mostInPortion / tile;
            long portions = covering(tiles, tilesInPortion);
            // Each portion writes the next one's starts, and so does the last.
            Memory[] parts = Parts.of(scratch::zeros, (portions + 1) * keyBytes * DIGITS * Long.BYTES,
                    portions * keyBytes * Integer.BYTES, tiles * DIGITS * Integer.BYTES);
            starts = parts[0];
            tickets = parts[1];
            statuses = parts[2];
        }

        void findStarts(Memory keys) {
            Launcher count = kernels.get("countDigits");
            new Call().reads(keys).value(length).writes(starts)
                    .addTo(work, count, wideBlocks(count, length), WIDE_BLOCK);
            new Call().writes(starts).addTo(work, kernels.get("findStarts"), keyBytes, DIGITS);
        }

        void sweep(Columns from, Columns to, int pass) {
            for (long first = 0; first < tiles; first += tilesInPortion) {
                from.movedTo(to).value(length).value(pass).value(first / tilesInPortion).value(first)
                        .writes(starts).writes(tickets).writes(statuses)
                        .addTo(work, kernels.get("sweep"), Math.min(tilesInPortion, tiles - first), DIGITS);
            }
        }
    }

    /** The grid for a kernel that loops over the keys. A block counts in 32 bits. */
    static long wideBlocks(Launcher kernel, long length) {
        return Math.max(covering(length, Integer.MAX_VALUE),
                Math.min(covering(length, WIDE_BLOCK * LOADS), kernel.residentBlocks(WIDE_BLOCK, 0)));
    }
}
