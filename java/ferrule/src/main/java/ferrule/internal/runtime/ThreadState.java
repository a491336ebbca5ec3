package ferrule.internal.runtime;

/**
 * What the runtime API remembers for a thread, beside the context that the driver does. The values are of the JDK's
 * classes, so a server's threads do not keep Ferrule's class loader.
 */
final class ThreadState {
    static final ThreadLocal<Integer> LAST_ERROR = ThreadLocal.withInitial(() -> 0);
    /** The devices to try, in order, when the thread has no context; null for all of them. */
    static final ThreadLocal<int[]> CANDIDATES = new ThreadLocal<>();

    private ThreadState() {
    }
}
