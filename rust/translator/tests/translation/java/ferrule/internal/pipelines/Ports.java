package ferrule.internal.pipelines;

/** The translator knows these methods by name, so the library need not be built. */
public final class Ports {
    public static native boolean isCombining();

    public static native int key();

    public static native int takeInt(int port);

    public static native long takeLong(int port);

    public static native float takeFloat(int port);

    public static native double takeDouble(int port);

    public static native void give(int value);

    public static native void give(long value);

    public static native void give(float value);

    public static native void give(double value);
}
