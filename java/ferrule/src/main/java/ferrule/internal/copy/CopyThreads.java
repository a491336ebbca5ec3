package ferrule.internal.copy;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The daemon threads that help with large copies. They start on first need, and end when idle. */
final class CopyThreads implements ThreadFactory {
    private static final int IDLE_SECONDS = 10;
    private static final int BACKLOG = 64;

    private static ThreadPoolExecutor executor;

    private final AtomicInteger started = new AtomicInteger();

    private CopyThreads() {
    }

    /** Whether a thread will run {@code task}. */
    static boolean offer(Runnable task) {
        try {
            executor().execute(task);
            return true;
        } catch (RejectedExecutionException busy) {
            return false;
        }
    }

    private static synchronized ThreadPoolExecutor executor() {
        if (executor == null) {
            int helpers = CopySettings.threads() - 1;
            executor = new ThreadPoolExecutor(helpers, helpers, IDLE_SECONDS, TimeUnit.SECONDS,
                    new ArrayBlockingQueue<>(BACKLOG), new CopyThreads());
            executor.allowCoreThreadTimeOut(true);
        }
        return executor;
    }

    @Override
    public Thread newThread(Runnable work) {
        Thread thread = new Thread(work, "ferrule-copy-" + started.incrementAndGet());
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        return thread;
    }
}
