package ferrule;

/** The translator knows these methods by name, so the library need not be built. */
public final class Atomics {
    public static native float add(float[] array, int index, float value);

    public static native int compareAndExchange(int[] array, int index, int expected, int value);
}
