package ferrule.runtime;

import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Runs test code on a thread that has made no CUDA call. */
final class Threads {
    interface Work {
        void run() throws Exception;
    }

    private Threads() {
    }

    /** Waits for the work, and throws what it threw. */
    static void onNew(Work work) throws Exception {
        FutureTask<Void> task = new FutureTask<>(() -> {
            work.run();
            return null;
        });
        new Thread(task).start();
        task.get(1, TimeUnit.MINUTES);
    }
}
