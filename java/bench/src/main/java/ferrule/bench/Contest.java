package ferrule.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Times one piece of work in several ways. The contenders take turns, a burst each, on one thread, so that whatever
 * else the host is doing slows them alike.
 */
final class Contest {
    private static final int CALLS_TO_COMPILE = 12_000;

    final int burst;
    final List<IntConsumer> bodies = new ArrayList<>();

    private final List<String> names = new ArrayList<>();
    private final int warmUpRounds;
    private final int rounds;

    Contest(int burst, int warmUpRounds, int rounds) {
        this.burst = burst;
        this.warmUpRounds = warmUpRounds;
        this.rounds = rounds;
    }

    /** {@code body} does the work as many times as it is told. */
    Contest add(String name, IntConsumer body) {
        names.add(name);
        bodies.add(body);
        return this;
    }

    /**
     * Runs many tiny bursts. The JIT compiler counts a method's calls, so without them the loop of a burst would get
     * its final code only midway through the measurement.
     */
    Contest compiled() {
        for (int i = 1; i <= CALLS_TO_COMPILE; i++) {
            for (IntConsumer body : bodies) {
                body.accept(1 + i % 2);
            }
            if (i % 50 == 0) {
                Gpu.synchronize();
            }
        }
        return this;
    }

    /** Each contender's median, in nanoseconds for doing the work once. */
    Map<String, Double> medians() throws RunnerException {
        Turns.contest = this;
        Runner jmh = new Runner(new OptionsBuilder()
                .include(Turns.class.getName())
                // A fork would measure one contender after the other, each with a context of its own.
                .forks(0)
                .warmupIterations(warmUpRounds * names.size())
                .measurementIterations(rounds * names.size())
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build());
        double[][] samples = new double[names.size()][rounds];
        int turn = 0;
        for (IterationResult result : jmh.runSingle().getAggregatedResult().getIterationResults()) {
            samples[turn % names.size()][turn / names.size()] = result.getPrimaryResult().getScore() / burst;
            turn++;
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            medians.put(names.get(i), median(samples[i]));
        }
        return medians;
    }

    static double median(double[] samples) {
        double[] sorted = samples.clone();
        Arrays.sort(sorted);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
