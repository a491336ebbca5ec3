package ferrule.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** As a {@link Contest}, for contenders that time themselves: in another process or thread, or beside other work. */
final class Rounds {
    private final Map<String, Callable<Double>> contenders = new LinkedHashMap<>();

    /** {@code turn} returns the nanoseconds for doing the work once. */
    Rounds add(String name, Callable<Double> turn) {
        contenders.put(name, turn);
        return this;
    }

    static double nanosEach(int count, Runnable work) {
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            work.run();
        }
        return (System.nanoTime() - start) / (double) count;
    }

    Map<String, Double> medians(int warmUpRounds, int rounds) throws Exception {
        Map<String, double[]> samples = new LinkedHashMap<>();
        for (int round = -warmUpRounds; round < rounds; round++) {
            for (Map.Entry<String, Callable<Double>> contender : contenders.entrySet()) {
                samples.computeIfAbsent(contender.getKey(), name -> new double[rounds])[Math.max(round, 0)] =
                        contender.getValue().call();
            }
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        samples.forEach((name, times) -> medians.put(name, Contest.median(times)));
        return medians;
    }
}
