package ferrule.bench;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The longest time that an allocating thread stands still, with and without copies of 1 GiB on another thread.
 * Unlike the collector's own log, this includes the wait for a pinned array.
 */
final class CollectorPauses {
    private static final String IDLE = "without copies";
    private static final int ROUNDS = 3;
    private static final long WINDOW = TimeUnit.MILLISECONDS.toNanos(300);

    /** Keeps the JIT compiler from removing the allocations. */
    static volatile Object garbage;

    private CollectorPauses() {
    }

    static void measure(Results results) {
        float[] array = Copies.randomArray(Copies.LARGEST);
        Map<String, Runnable> loads = new LinkedHashMap<>();
        loads.put(IDLE, CollectorPauses::sleep);
        loads.put(Row.FERRULE, roundTrip(new JCudaApiCalls(Gpu.ptx(), Copies.LARGEST), array));
        Optional<Calls.WithArrays> jcuda = Peers.jcuda(results, Copies.LARGEST);
        jcuda.ifPresent(peer -> loads.put(Row.JCUDA, roundTrip(peer, array)));

        longestPause(loads.get(Row.FERRULE));
        Map<String, double[]> pauses = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            for (Map.Entry<String, Runnable> load : loads.entrySet()) {
                pauses.computeIfAbsent(load.getKey(), key -> new double[ROUNDS])[round] = longestPause(load.getValue());
            }
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        pauses.forEach((name, samples) -> medians.put(name, Contest.median(samples)));
        results.add(new Row("longest collector pause, 1 GiB copies", IDLE, Target.plus(10e6), medians));
    }

    private static Runnable roundTrip(Calls.WithArrays binding, float[] array) {
        return () -> {
            binding.toDevice(1, array);
            binding.fromDevice(1, array);
        };
    }

    private static double longestPause(Runnable load) {
        long collections = collections();
        long last = System.nanoTime();
        long end = last + WINDOW;
        CompletableFuture<Void> background = CompletableFuture.runAsync(() -> {
            Gpu.makeCurrent();
            while (System.nanoTime() < end) {
                load.run();
            }
        });
        long longest = 0;
        while (!background.isDone()) {
            garbage = new byte[4096];
            long now = System.nanoTime();
            longest = Math.max(longest, now - last);
            last = now;
        }
        background.join();
        if (collections() == collections) {
            throw new IllegalStateException("the collector did not run, so no pause was measured");
        }
        return longest;
    }

    private static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    private static void sleep() {
        LockSupport.parkNanos(WINDOW / 10);
    }
}
