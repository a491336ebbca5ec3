package ferrule.internal.core;

import java.util.function.Supplier;
import jcuda.CudaException;

/** Carries what a failed call knows of its cause to the code that may throw for it, on the same thread. */
public final class Causes {
    private static final ThreadLocal<Causes> LAST = new ThreadLocal<>();

    private final int status;
    private final Supplier<String> text;

    private Causes(int status, Supplier<String> text) {
        this.status = status;
        this.text = text;
    }

    /** The text is only worked out if an exception is thrown. */
    public static void note(int status, Supplier<String> text) {
        LAST.set(new Causes(status, text));
    }

    /** Returns and forgets the cause noted for this status, or null. */
    public static String take(int status) {
        Causes last = LAST.get();
        forget();
        return last != null && last.status == status ? last.text.get() : null;
    }

    public static void forget() {
        LAST.remove();
    }

    /** Returns or throws a failed status, for a library that has no more to say than its name and the noted cause. */
    public static int failed(int status, String name, String function, boolean throwing) {
        String cause = take(status);
        if (throwing) {
            throw BareMessages.ifRecoverable(new CudaException(status, message(name, function, null, cause)));
        }
        return status;
    }

    /** The message of a {@code CudaException}; the description and the cause may be null. */
    public static String message(String name, String function, String description, String cause) {
        return name + " in " + function + (description == null ? "" : ": " + description)
                + (cause == null || cause.isEmpty() ? "" : "\n" + cause);
    }
}
