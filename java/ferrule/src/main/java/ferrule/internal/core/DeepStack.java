package ferrule.internal.core;

import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/**
 * NVIDIA's compilers recurse once for each level of nesting in the source, with kilobytes of stack for each. The stack
 * of a Java thread holds some 200 levels, and an overflow in native code ends the JVM without a word.
 */
public final class DeepStack {
    /** Only address space, until it is used. */
    private static final long BYTES = Abi.WORD == 8 ? 1L << 30 : 64L << 20;

    private DeepStack() {
    }

    /** A daemon thread that has not been started. */
    public static Thread newThread(Runnable work) {
        Thread thread = new Thread(null, work, "Ferrule compiler", BYTES);
        thread.setDaemon(true);
        return thread;
    }

    /** Makes the call on a new thread and waits. */
    public static <T> T call(Supplier<T> compilation) {
        return call(task -> newThread(task).start(), compilation);
    }

    /** The same on a given thread. A virtual caller keeps its carrier, and with it its context. */
    public static <T> T call(Executor deepThread, Supplier<T> compilation) {
        FutureTask<T> task = new FutureTask<>(compilation::get);
        Waits.onThisCarrier(() -> {
            deepThread.execute(task);
            Waits.forEndOf(task, Long.MAX_VALUE);
        });
        return Waits.outcomeOf(task);
    }
}
