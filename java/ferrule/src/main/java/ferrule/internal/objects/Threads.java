package ferrule.internal.objects;

import ferrule.internal.driver.context.VirtualThreadContexts;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Platform threads that work for others. CUDA keeps the current context with the operating system's thread, and a
 * virtual thread may change that at any lock or wait, so it hands its calls over.
 */
final class Threads {
    private static final int MOST_CALLERS = 64;
    private static final int IDLE_SECONDS = 10;

    /** For driver calls, which never wait for one another's turn here. */
    static final Executor CALLERS = callers();
    /** For the user's code. It may wait for anything, so there is no bound. */
    static final Executor ACTIONS = Executors.newCachedThreadPool(task -> daemon(task, "Ferrule action"));
    /** For continuations and disposals. The driver's thread hands them in, and must not queue for a lock. */
    static final Executor COMPLETIONS = Executors.newCachedThreadPool(task -> daemon(task, "Ferrule completion"));

    private Threads() {
    }

    /** Runs the work here, or on the pool if this is a virtual thread. An interrupt is kept, and does not end it. */
    static <T> T onPlatform(Executor pool, Supplier<T> work) {
        if (!VirtualThreadContexts.apply()) {
            return work.get();
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        CompletableFuture<Supplier<T>> outcome = new CompletableFuture<>();
        pool.execute(() -> outcome.complete(attempt(work, loader)));
        return outcome.join().get();
    }

    /** Returns what gives the result, or throws what the work threw. */
    private static <T> Supplier<T> attempt(Supplier<T> work, ClassLoader loader) {
        Thread.currentThread().setContextClassLoader(loader);
        try {
            T result = work.get();
            return () -> result;
        } catch (Throwable failure) {
            return () -> {
                failure.addSuppressed(new Throwable("called from this virtual thread"));
                throw Threads.<RuntimeException>unchecked(failure);
            };
        } finally {
            Thread.currentThread().setContextClassLoader(Threads.class.getClassLoader());
        }
    }

    /** Other JVM languages throw checked exceptions from any lambda. */
    @SuppressWarnings("unchecked")
    private static <E extends Throwable> E unchecked(Throwable failure) throws E {
        throw (E) failure;
    }

    private static Executor callers() {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(MOST_CALLERS, MOST_CALLERS, IDLE_SECONDS, TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(), task -> daemon(task, "Ferrule caller"));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static Thread daemon(Runnable task, String name) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.setContextClassLoader(Threads.class.getClassLoader());
        return thread;
    }
}
