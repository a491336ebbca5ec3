package ferrule.examples;

import ferrule.Device;
import ferrule.FastMath;
import ferrule.RandomStream;
import ferrule.Scope;
import java.util.Locale;
import java.util.stream.LongStream;

/**
 * Prices a call on a share's average over a year, by simulating the number of paths given, or a million. The GPU and
 * the CPU run the same method, and draw the same random numbers.
 */
public final class AsianOption {
    static final float SPOT = 100;
    static final float STRIKE = 100;
    static final float RATE = 0.05f;
    static final float VOLATILITY = 0.2f;
    static final int WEEKS = 52;

    private static final float DRIFT = (RATE - VOLATILITY * VOLATILITY / 2) / WEEKS;
    private static final float SHOCK = VOLATILITY / (float) Math.sqrt(WEEKS);
    private static final float DISCOUNT = (float) Math.exp(-RATE);
    private static final long SEED = 2024;

    private AsianOption() {
    }

    public static void main(String[] args) {
        long paths = args.length > 0 ? Long.parseLong(args[0]) : 1_000_000;
        if (paths < 1) {
            throw new IllegalArgumentException("A price needs at least one path, not " + paths);
        }
        double price;
        try (Device gpu = Device.open()) {
            price = price(gpu, SEED, paths);
        }
        double onCpu = LongStream.range(0, paths).parallel().mapToDouble(path -> payoff(SEED, path)).sum() / paths;
        // The GPU's quick functions round differently.
        if (!(Math.abs(price - onCpu) < 1e-3)) {
            throw new IllegalStateException("The price is " + price + ", but the CPU finds " + onCpu);
        }
        System.out.printf(Locale.ROOT, "The option is worth %.3f, from %d paths%nThe CPU agrees%n", price, paths);
    }

    /** One kernel simulates and sums, so no path is ever in memory. */
    static double price(Device gpu, long seed, long paths) {
        try (Scope scope = gpu.scope()) {
            return scope.range(0, paths).mapToDouble(path -> payoff(seed, path)).sum() / paths;
        }
    }

    /** What the option pays on one path of a geometric Brownian motion, in today's money. */
    private static float payoff(long seed, long path) {
        RandomStream random = new RandomStream(seed, path);
        float logGrowth = 0;
        float total = 0;
        for (int week = 0; week < WEEKS; week++) {
            logGrowth += DRIFT + SHOCK * random.nextFloatGaussian();
            total += SPOT * FastMath.exp(logGrowth);
        }
        return DISCOUNT * Math.max(total / WEEKS - STRIKE, 0);
    }
}
