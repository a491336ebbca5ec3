package ferrule.internal.staging;

import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The daemon threads that help with large copies. They start on first need, and end when idle. */
final class CopyThreads implements ThreadFactory {
    private static final int IDLE_SECONDS = 2;
    private static final int BACKLOG = 64;
    private static final ThreadPoolExecutor EXECUTOR = newExecutor(CopySettings.threads() - 1);

    private final AtomicInteger started = new AtomicInteger();

    private CopyThreads() {
    }

    /** Whether a thread will run {@code task}. */
    static boolean offer(Runnable task) {
        if (EXECUTOR.getQueue().size() >= BACKLOG) {
            return false;
        }
        EXECUTOR.execute(task);
        return true;
    }

    private static ThreadPoolExecutor newExecutor(int helpers) {
        // This queue wakes each thread directly. Behind a lock they wake one another, which takes a millisecond.
        ThreadPoolExecutor executor = new ThreadPoolExecutor(helpers, helpers, IDLE_SECONDS, TimeUnit.SECONDS,
                new LinkedTransferQueue<>(), new CopyThreads());
        executor.allowCoreThreadTimeOut(true);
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
