package ferrule.internal.core;

/** While a thread runs the user's code for a scope, every {@code jcuda.*} class throws for a failed status. */
public final class Strictness {
    private static final ThreadLocal<Boolean> APPLIES = new ThreadLocal<>();

    private Strictness() {
    }

    public static boolean applies() {
        return APPLIES.get() != null;
    }

    public static void during(Runnable action) {
        Boolean outer = APPLIES.get();
        APPLIES.set(true);
        try {
            action.run();
        } finally {
            APPLIES.set(outer);
        }
    }
}
