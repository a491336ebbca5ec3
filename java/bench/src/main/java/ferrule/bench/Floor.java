package ferrule.bench;

/** The native floor, from {@code rust/bench}. Each method makes {@code count} calls and returns their first error. */
final class Floor {
    static {
        System.load(Layout.folder().resolve(System.mapLibraryName("ferrule_bench")).toString());
    }

    private Floor() {
    }

    static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("a measured call failed with status " + status);
        }
    }

    static native int getVersion(int count);

    static native int getContext(int count);

    static native int recordEvent(int count, long event, long stream);

    static native int launch4(int count, long function, long stream, long data);

    static native int launch12(int count, long function, long stream, long data);

    static native int toDevice(int count, long device, long host, long bytes);

    static native int fromDevice(int count, long host, long device, long bytes);

    static native int sgemm(int count, long handle, int n, long a, long b, long c);

    static native int spmv(int count, long handle, long a, long x, long y, long buffer);

    static native int convolve(int count, long handle, long images, long x, long filter, long w, long convolution,
            long y);

    /** {@code up} and {@code down} are pinned memory for the copies to go through, or 0. */
    static native int requests(int count, long function, long stream, long up, long down, boolean polling);

    static native long allocate(long bytes);
}
