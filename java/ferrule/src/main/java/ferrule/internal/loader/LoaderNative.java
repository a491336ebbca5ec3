package ferrule.internal.loader;

/** The loader's calls into the bridge (rust/bridge/src/loader.rs), and the bridge's calls back. */
final class LoaderNative {
    /** From {@link #open}: the file is a library, but lacks the marker function. */
    static final String NO_MARKER = "no marker";
    /** From {@link #open}: the file is the toolkit's stub of the driver. */
    static final String STUB = "stub";

    private LoaderNative() {
    }

    static native long modelHash();

    /** Opens a library for good. Returns null, or the system's error text, {@link #NO_MARKER} or {@link #STUB}. */
    static native String open(int slot, String path, String marker, boolean refuseStub);

    /** Opens a library that another will ask for by name. Returns null, or the system's error text. */
    static native String openCompanion(String path);

    /** For a file that {@link #openCompanion} has opened. */
    static native boolean companionExports(String path, String name);

    /** Returns 0 if the library lacks the symbol. */
    static native long address(int slot, String name);

    /** Calls the library's version function. Returns 12040 for 12.4, or 0 if the function is missing or fails. */
    static native int version(int slot);

    /** The same for a file that may not be chosen. It stays open, but does not take the slot. */
    static native int versionOfFile(int slot, String path);

    /** Lets tests show that a panic in the shipped library arrives as an exception. */
    static native void panicOnPurpose(String message);

    /** Lets tests show that a record from a thread unknown to the JVM arrives. */
    static native void warnFromNativeThread(String message);

    /** Called by the bridge when it has no address for a function. */
    static void requireSymbol(int slot, String name, int since) {
        CudaLibrary.ALL[slot].requireSymbol(name, since, null);
    }
}
