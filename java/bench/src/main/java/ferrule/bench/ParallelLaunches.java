package ferrule.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import org.openjdk.jmh.runner.RunnerException;

/** Launches from several threads at once, each on a stream of its own. */
final class ParallelLaunches {
    private static final int THREADS = 8;
    private static final int BURSTS_PER_THREAD = 5;

    private ParallelLaunches() {
    }

    static void measure(Results results) throws RunnerException {
        List<Runnable> floor = new ArrayList<>();
        List<Runnable> ferrule = new ArrayList<>();
        List<Runnable> jcuda = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            JCudaApiCalls calls = new JCudaApiCalls(Gpu.ptx(), 256);
            floor.add(burst(new NativeCalls(new Handles(calls)), calls));
            ferrule.add(burst(calls, calls));
            Optional<Calls.WithArrays> peer = Peers.jcuda(results, 256);
            peer.ifPresent(present -> jcuda.add(burst(present, present)));
        }
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            Contest contest = new Contest(THREADS * BURSTS_PER_THREAD * SmallCalls.LAUNCH_BURST, 10, 31)
                    .add(Row.NATIVE, sharedOut(threads, floor))
                    .add(Row.FERRULE, sharedOut(threads, ferrule));
            if (!jcuda.isEmpty()) {
                contest.add(Row.JCUDA, sharedOut(threads, jcuda));
            }
            results.add(new Row("launches, 8 threads on 8 streams", Row.NATIVE, Target.rate(0.9), contest.medians()));
        } finally {
            threads.shutdown();
        }
    }

    private static Runnable burst(Calls launcher, Calls.WithArrays streamOwner) {
        return () -> {
            launcher.launch4(SmallCalls.LAUNCH_BURST);
            streamOwner.synchronize();
        };
    }

    private static IntConsumer sharedOut(ExecutorService threads, List<Runnable> bursts) {
        return launches -> CompletableFuture.allOf(bursts.stream().map(burst -> CompletableFuture.runAsync(() -> {
            Gpu.makeCurrent();
            for (int done = 0; done < launches / THREADS; done += SmallCalls.LAUNCH_BURST) {
                burst.run();
            }
        }, threads)).toArray(CompletableFuture<?>[]::new)).join();
    }
}
