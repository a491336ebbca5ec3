package ferrule;

/** The translator knows these methods by name, so the library need not be built. */
public final class Block {
    public static native int threadX();

    public static native int sizeX();

    public static native int indexX();

    public static native void barrier();

    public static native float[] sharedFloats(int length);
}
