package ferrule.examples;

import ferrule.Device;
import ferrule.FloatArray;
import ferrule.FloatValues;
import ferrule.IntArray;
import ferrule.Scope;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Reports on the large sales in a table with the number of rows given, or 20 million: filter, sort and group-by. */
public final class ColumnAnalytics {
    static final int STORES = 1000;
    static final float LARGE = 50;

    /** What is known of the sales above {@link #LARGE}. Without any, the statistics are NaN. */
    static final class Report {
        long count;
        double mean;
        double deviation;
        double greatest;
        double median;
        double[] totalByStore;
    }

    private ColumnAnalytics() {
    }

    public static void main(String[] args) {
        int rows = args.length > 0 ? Integer.parseInt(args[0]) : 20_000_000;
        SplittableRandom random = new SplittableRandom(1);
        int[] stores = random.ints(rows, 0, STORES).toArray();
        float[] amounts = new float[rows];
        for (int row = 0; row < rows; row++) {
            amounts[row] = (float) (-40 * Math.log(1 - random.nextDouble()));
        }
        Report report;
        try (Device gpu = Device.open()) {
            report = analyze(gpu, amounts, stores);
        }
        check(report, amounts, stores);
        int best = IntStream.range(0, STORES)
                .reduce(0, (one, other) -> report.totalByStore[other] > report.totalByStore[one] ? other : one);
        System.out.printf(Locale.ROOT, "%d of %d sales are large: mean %.2f, deviation %.2f, median %.2f, greatest"
                + " %.2f%nStore %d leads with %.2f%nThe CPU agrees%n", report.count, rows, report.mean,
                report.deviation, report.median, report.greatest, best, report.totalByStore[best]);
    }

    static Report analyze(Device gpu, float[] amounts, int[] stores) {
        Report report = new Report();
        try (Scope scope = gpu.scope()) {
            IntArray store = scope.copyOf(stores);
            FloatValues large = scope.values(scope.copyOf(amounts)).filter(amount -> amount > LARGE);
            double mean = large.average().orElse(Double.NaN);
            report.mean = mean;
            report.deviation = Math.sqrt(large.mapToDouble(x -> (x - mean) * (x - mean)).average().orElse(Double.NaN));
            report.greatest = large.max().orElse(Double.NaN);
            report.totalByStore = large.sumsByKey(store, STORES).toArray();
            FloatArray sorted = large.toDevice();
            scope.sort(sorted);
            report.count = sorted.length();
            report.median = report.count == 0 ? Double.NaN : sorted.get(report.count / 2);
        }
        return report;
    }

    static void check(Report report, float[] amounts, int[] stores) {
        double[] large = IntStream.range(0, amounts.length).mapToDouble(row -> amounts[row]).filter(x -> x > LARGE)
                .sorted().toArray();
        double mean = Arrays.stream(large).sum() / large.length;
        compare("count", large.length, report.count, 0);
        compare("mean", mean, report.mean, 1e-9);
        compare("deviation", Math.sqrt(Arrays.stream(large).map(x -> (x - mean) * (x - mean)).sum() / large.length),
                report.deviation, 1e-9);
        compare("greatest", Arrays.stream(large).max().orElse(Double.NaN), report.greatest, 0);
        compare("median", large.length == 0 ? Double.NaN : large[large.length / 2], report.median, 0);
        double[] totals = new double[STORES];
        for (int row = 0; row < amounts.length; row++) {
            totals[stores[row]] += amounts[row] > LARGE ? amounts[row] : 0;
        }
        for (int store = 0; store < STORES; store++) {
            compare("total of store " + store, totals[store], report.totalByStore[store], 1e-9);
        }
    }

    /** Sums differ in their last digits, because the GPU adds in another order. */
    private static void compare(String what, double onCpu, double onGpu, double relativeError) {
        if (Double.compare(onCpu, onGpu) != 0 && !(Math.abs(onCpu - onGpu) <= relativeError * onCpu)) {
            throw new IllegalStateException("The " + what + " is " + onGpu + ", but the CPU finds " + onCpu);
        }
    }
}
