package ferrule.internal.loader;

/** The addresses of a library's functions, for the entries that many share. Each is resolved at its first use. */
public final class Exports {
    private final CudaLibrary library;
    /** Threads may race to write the same value. A 32-bit JVM may write it in halves, but one of them is zero. */
    private final long[] addresses;

    public Exports(CudaLibrary library, int count) {
        this.library = library;
        this.addresses = new long[count];
    }

    /** Throws if the library or the function is missing. Since is 12040 for CUDA 12.4, or 0. */
    public long address(int index, String name, int since) {
        return address(index, name, since, null);
    }

    /** For a function that some version has dropped, or will: the exception says what to use instead. */
    public long address(int index, String name, int since, String successor) {
        long address = addresses[index];
        return address != 0 ? address : resolve(index, name, since, successor);
    }

    private long resolve(int index, String name, int since, String successor) {
        library.requireSymbol(name, since, successor);
        long address = LoaderNative.address(library.slot, name);
        addresses[index] = address;
        return address;
    }
}
