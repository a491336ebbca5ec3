package ferrule.internal.runtime;

/** What the runtime API remembers for a thread, beside the context that the driver does. */
final class ThreadState {
    private static final ThreadLocal<ThreadState> OF_THREAD = ThreadLocal.withInitial(ThreadState::new);

    int lastError;
    /** The devices to try, in order, when the thread has no context; null for all of them. */
    int[] candidates;

    private ThreadState() {
    }

    static ThreadState get() {
        return OF_THREAD.get();
    }
}
