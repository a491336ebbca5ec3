package ferrule.internal.objects;

import ferrule.internal.core.Daemons;
import ferrule.internal.driver.context.VirtualThreadContexts;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Platform threads for the work that blocks in the driver, where a virtual thread would keep its carrier. */
final class Threads {
    private static final int MOST_COPIERS = 16;
    private static final int IDLE_SECONDS = 2;

    /** For large copies whose turn has come, and so wait for no kernel. */
    static final Executor COPIERS = copiers();
    /** For all that may wait for anything, so there is no bound: loading, freeing, and the user's continuations. */
    static final Executor HELPERS = new ThreadPoolExecutor(0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS,
            new SynchronousQueue<>(), task -> Daemons.create(task, "Ferrule helper"));

    private Threads() {
    }

    /** Runs the work here, or on the pool if this is a virtual thread. An interrupt is kept, and does not end it. */
    static <T> T onPlatform(Executor pool, Supplier<T> work) {
        if (!VirtualThreadContexts.apply()) {
            return work.get();
        }
        CompletableFuture<Supplier<T>> outcome = new CompletableFuture<>();
        pool.execute(() -> outcome.complete(attempt(work)));
        return outcome.join().get();
    }

    /** Returns what gives the result, or throws what the work threw. */
    private static <T> Supplier<T> attempt(Supplier<T> work) {
        try {
            T result = work.get();
            return () -> result;
        } catch (RuntimeException | Error failure) {
            return () -> {
                failure.addSuppressed(new Throwable("called from this virtual thread"));
                throw failure;
            };
        }
    }

    private static Executor copiers() {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(MOST_COPIERS, MOST_COPIERS, IDLE_SECONDS, TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(), task -> Daemons.create(task, "Ferrule copier"));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
