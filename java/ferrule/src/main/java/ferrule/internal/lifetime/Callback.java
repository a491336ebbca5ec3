package ferrule.internal.lifetime;

/** Java code that CUDA can call by {@link #id()}, for as long as something else keeps this object reachable. */
public abstract class Callback {
    private int id;

    /** Registers the callback, which must be fully constructed by now. */
    public final int id() {
        Lifetimes.LOCK.lock();
        try {
            if (id == 0) {
                id = Callbacks.register(this);
            }
            return id;
        } finally {
            Lifetimes.LOCK.unlock();
        }
    }

    /** The meaning of the numbers depends on the {@link Callbacks.Kind}. */
    protected abstract long run(long first, long second, long third);
}
