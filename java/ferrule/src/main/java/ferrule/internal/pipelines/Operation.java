package ferrule.internal.pipelines;

import ferrule.internal.templates.Template;

/** What can end a pipeline: each is a template, and for some the fold that it takes from {@code folds.cuh}. */
public enum Operation {
    SUM(Family.REDUCE, "Sum"),
    COUNT(Family.REDUCE, "Count"),
    AVERAGE(Family.REDUCE, "Average"),
    MIN(Family.REDUCE, "Min"),
    MAX(Family.REDUCE, "Max"),
    INDEX_OF_MIN(Family.REDUCE, "IndexOfMin"),
    INDEX_OF_MAX(Family.REDUCE, "IndexOfMax"),
    REDUCE(Family.REDUCE, null),
    PREFIX_SUMS(Family.SCAN, "PrefixSum"),
    SCAN(Family.SCAN, null),
    COMPACT(Family.COMPACT, null),
    COPY(Family.COPY, null),
    HISTOGRAM(Family.HISTOGRAM, null),
    INTEGERS_BY_KEY(Family.INTEGERS_BY_KEY, null),
    REALS_BY_KEY(Family.REALS_BY_KEY, null);

    final Family family;
    /** Null if it has none, or the user's operator. */
    final String fold;

    Operation(Family family, String fold) {
        this.family = family;
        this.fold = fold;
    }

    /** A template, with the threads of a block and the bytes that each of them handles at once. */
    enum Family {
        REDUCE(256, 64, false, "reduce.cuh"),
        SCAN(256, 128, true, "lookback.cuh", "scan.cuh"),
        COMPACT(256, 128, true, "lookback.cuh", "compact.cuh"),
        COPY(256, 64, true, "copy.cuh"),
        HISTOGRAM(512, 64, false, "tally.cuh", "histogram.cuh"),
        INTEGERS_BY_KEY(512, 32, false, "tally.cuh", "integers_by_key.cuh"),
        REALS_BY_KEY(512, 32, false, "tally.cuh", "reals_by_key.cuh");

        final int threads;
        final int bytesInThread;
        final boolean writesValues;
        final Template template;

        Family(int threads, int bytesInThread, boolean writesValues, String... files) {
            this.threads = threads;
            this.bytesInThread = bytesInThread;
            this.writesValues = writesValues;
            template = new Template("numbers.cuh", "warps.cuh", "chain.cuh", "folds.cuh").and(files);
        }
    }
}
