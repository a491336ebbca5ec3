package ferrule.internal.driver;

/** The entries of the bridge's {@code shortcuts} module. */
public final class ShortcutNative {
    private ShortcutNative() {
    }

    /** The current context, or the negated status of a failure. No context lies at a negative address. */
    public static native long currentContext();

    /** The driver's version, or the negated status of a failure. */
    public static native long driverVersion();

    /** Launches with {@code context} current, and leaves the thread as it was. */
    public static native int launchIn(long context, long kernel, int x, int y, int z, int threadsX, int threadsY,
            int threadsZ, int sharedBytes, boolean cooperative, long stream, long arguments);

    /** Pushes the context and relaxes the capture mode. Returns the former mode, or the negated status of a failure. */
    public static native int enter(long context);

    public static native int leave(int formerMode);

    /** Only the simulator has this function. */
    public static native int forgetSimulatedFaults();
}
