package ferrule.internal.driver.context;

/**
 * Keeps the driver API right for a virtual thread that runs the user's code with a context current, and may wake on
 * another carrier at any time. Until one has done so, a call pays a single load for this. Every
 * start loads this class, so it has no more than that.
 */
public final class Following {
    static volatile boolean needed;

    private Following() {
    }

    /** Makes the calling virtual thread's own context current on its carrier. */
    public static void callerToItsCarrier() {
        if (needed && VirtualThreadContexts.apply()) {
            VirtualThreadContexts.bindOwn();
        }
    }
}
