package ferrule.bench;

/** The small driver calls, through one binding. Each method makes {@code count} of them. */
public interface Calls {
    void getVersion(int count);

    void getContext(int count);

    void recordEvent(int count);

    void launch4(int count);

    void launch12(int count);

    /** The calls that only the JCuda API has here, because the other bindings do not take Java arrays. */
    interface WithArrays extends Calls {
        void toDevice(int count, float[] array);

        void fromDevice(int count, float[] array);

        /** {@code cudaMemcpyAsync} in a stream, and one wait for it after the last copy. */
        void copyInStream(int count, float[] array, boolean toDevice);

        void synchronize();
    }
}
