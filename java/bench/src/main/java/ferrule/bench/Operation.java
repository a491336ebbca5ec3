package ferrule.bench;

import java.util.Locale;

/** The array operations that are compared. Each contender knows them by their names in lower case. */
enum Operation {
    SUM_INTS("sum of ints", Target.times(1.1), 0),
    SUM_FLOATS("sum of floats", Target.times(1.1), 1e-4),
    SUM_TO_HOST("sum of floats, read by the host", null, 1e-4),
    CHAIN("filter, map and sum", Target.none(), 1e-4),
    MIN("min of floats", Target.none(), 0),
    INDEX_OF_MIN("indexOfMin of floats", Target.none(), 0),
    SCAN_INTS("prefix sums of ints", Target.times(1.1), 0),
    SCAN_FLOATS("prefix sums of floats", Target.times(1.1), 2e-3),
    FILTER("filter, half kept", Target.times(1.1), 0),
    FILTER_TO_NEW("filter to a new array", null, 0),
    HISTOGRAM_INTS("histogram of ints, 256 bins", Target.times(1.1), 0),
    HISTOGRAM_FLOATS("histogram of floats, 256 bins", Target.times(1.1), 0),
    SORT_INTS("sort of ints", Target.times(1.25), 0),
    SORT_FLOATS("sort of floats", Target.times(1.25), 0),
    SORT_LONGS("sort of longs", Target.times(1.25), 0),
    SORT_PAIRS("sort of ints with floats", Target.times(1.25), 0),
    SORTED_INDEXES("sorted indexes of ints", Target.times(1.25), 0),
    TOP_10("top 10 of floats", null, 0),
    TOP_1000("top 1,000 of floats", null, 0),
    SUMS_BY_FEW_KEYS("sums by key, 16 keys", null, 1e-6),
    SUMS_BY_MANY_KEYS("sums by key, 25 values a key", null, 1e-6),
    // The generators differ, so only the mean and the mean square can agree.
    UNIFORM("uniform floats", null, 0.1),
    NORMAL("normal floats", null, 0.1),
    MATRIX_VECTOR("matrix times vector, float", null, 1e-4),
    PRODUCT_FLOAT("matrix product, float", null, 1e-4),
    PRODUCT_HALF("matrix product, float16", null, 1e-2),
    FFT("complex FFTs of 1,000 points, float", null, 1e-4),
    SOLVE("solve, float", null, 1e-3);

    final String title;
    /** Null if CUB has no such operation. */
    final Target againstCub;

    /** As a part of the result's greatest element. */
    private final double tolerance;

    Operation(String title, Target againstCub, double tolerance) {
        this.title = title;
        this.againstCub = againstCub;
        this.tolerance = tolerance;
    }

    /** Compares two results, each given as its length and then samples. Returns null if they agree. */
    String difference(double[] own, double[] other) {
        if (own[0] != other[0] || own.length != other.length) {
            return "the lengths are " + (long) own[0] + " and " + (long) other[0];
        }
        double greatest = 0;
        for (int i = 1; i < other.length; i++) {
            greatest = Math.max(greatest, Math.abs(other[i]));
        }
        for (int i = 1; i < own.length; i++) {
            if (!(Math.abs(own[i] - other[i]) <= tolerance * greatest)) {
                return "sample " + (i - 1) + " is " + own[i] + " and " + other[i];
            }
        }
        return null;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
