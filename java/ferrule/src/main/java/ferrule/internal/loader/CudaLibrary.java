package ferrule.internal.loader;

import java.util.Locale;

/**
 * The table of NVIDIA's libraries. Each is searched for and opened at its first use, and fails alone. The order is
 * that of {@code Library} in rust/bridge/src/library.rs.
 *
 * <p>File names are given for CUDA 12 and then 13, first for Linux and then for Windows. After a {@code +} comes the
 * start of the name of a companion, which the library needs from its own folder.
 */
public enum CudaLibrary {
    DRIVER("NVIDIA driver", "cuInit", "cuDriverGetVersion", null,
            "libcuda.so.1", "libcuda.so.1", "nvcuda.dll", "nvcuda.dll"),
    NVRTC("NVRTC", "nvrtcCreateProgram", "nvrtcVersion", "cuda-nvrtc",
            "libnvrtc.so.12+libnvrtc-builtins.so.12.", "libnvrtc.so.13+libnvrtc-builtins.so.13.",
            "nvrtc64_120_0.dll+nvrtc-builtins64_12", "nvrtc64_130_0.dll+nvrtc-builtins64_13"),
    NVJITLINK("nvJitLink", "nvJitLinkCreate|__nvJitLinkCreate_12_0", "nvJitLinkVersion", "nvjitlink",
            "libnvJitLink.so.12", "libnvJitLink.so.13", "nvJitLink_120_0.dll", "nvJitLink_130_0.dll"),
    CUBLAS("cuBLAS", "cublasCreate_v2", "cublasGetProperty", "cublas",
            "libcublas.so.12+libcublasLt.so.12", "libcublas.so.13+libcublasLt.so.13",
            "cublas64_12.dll+cublasLt64_12", "cublas64_13.dll+cublasLt64_13"),
    CURAND("cuRAND", "curandCreateGenerator", "curandGetProperty", "curand",
            "libcurand.so.10", "libcurand.so.10", "curand64_10.dll", "curand64_10.dll"),
    CUFFT("cuFFT", "cufftPlan1d", "cufftGetProperty", "cufft",
            "libcufft.so.11", "libcufft.so.12", "cufft64_11.dll", "cufft64_12.dll");

    static final int OLDEST_MAJOR = 12;
    static final int NEWEST_MAJOR = 13;
    private static final int FIRST_CURAND_OF_13 = 10040;

    /** A function that every version exports, and that tells this library from any other; or several, with |. */
    final String marker;
    /** The name of NVIDIA's pip wheel, without {@code nvidia-} and {@code -cu12}. */
    final String wheel;

    private final String title;
    private final String versionFunction;
    private final String[] files;
    private volatile Outcome outcome;

    CudaLibrary(String title, String marker, String versionFunction, String wheel, String... files) {
        this.title = title;
        this.marker = marker;
        this.versionFunction = versionFunction;
        this.wheel = wheel;
        this.files = files;
    }

    /** A constant for the JIT, so that the check before each driver call compiles to nothing. */
    private static final class Driver {
        static final boolean OPEN = DRIVER.outcome().isLoaded();
    }

    /** Throws an {@link UnsatisfiedLinkError}, with the same text each time, unless bridge and library are loaded. */
    public void require() {
        if (!isAvailable()) {
            outcome().require();
        }
    }

    public boolean isAvailable() {
        return this == DRIVER ? Driver.OPEN : outcome().isLoaded();
    }

    /** Returns whether the library is available and exports this exact name. */
    public boolean hasSymbol(String name) {
        return isAvailable() && LoaderNative.hasSymbol(ordinal(), name);
    }

    /** Throws an {@link UnsupportedOperationException} if a function is missing. Since is 12040 for 12.4, or 0. */
    void requireSymbol(String name, int since) {
        require();
        if (!hasSymbol(name)) {
            throw new UnsupportedOperationException(DriverProblems.missingFunction(this, name, since).toString());
        }
    }

    /** Returns the file that was opened (the resource, for the simulator), or null if the library is unavailable. */
    public String path() {
        return outcome().path();
    }

    /** Returns the version that the library reports, 12040 for 12.4, or 0 if it does not. */
    public int version() {
        return isAvailable() ? LoaderNative.version(ordinal(), versionFunction) : 0;
    }

    /**
     * Returns the CUDA version that a file asks of the driver beyond what its name says, or 0. NVRTC writes PTX of its
     * own minor version, and cuRAND has one name in CUDA 12 (10.3) and 13 (10.4).
     */
    int driverNeededBy(String path) {
        int version = this == NVRTC || this == CURAND ? LoaderNative.versionOfFile(path, versionFunction) : 0;
        return this == NVRTC ? version : version >= FIRST_CURAND_OF_13 ? 13000 : 0;
    }

    public boolean isSimulated() {
        return this == DRIVER && "sim".equals(Settings.get(setting()));
    }

    public String title() {
        return title;
    }

    /** Returns the property that names this library's file, such as {@code ferrule.nvrtc}. */
    public String setting() {
        return "ferrule." + name().toLowerCase(Locale.ROOT);
    }

    public Outcome outcome() {
        Outcome known = outcome;
        return known != null ? known : search();
    }

    /** Returns {@code 12.4} for 12040. */
    public static String versionText(int version) {
        return version / 1000 + "." + version % 1000 / 10;
    }

    String fileName(int major) {
        String entry = entry(major);
        return entry.indexOf('+') < 0 ? entry : entry.substring(0, entry.indexOf('+'));
    }

    boolean hasCompanion() {
        return companionPrefix(NEWEST_MAJOR) != null;
    }

    /** Returns how the companion's file name starts, or null if there is none. */
    String companionPrefix(int major) {
        String entry = entry(major);
        return entry.indexOf('+') < 0 ? null : entry.substring(entry.indexOf('+') + 1);
    }

    private String entry(int major) {
        return files[(Platform.isWindows() ? files.length / 2 : 0) + major - OLDEST_MAJOR];
    }

    private synchronized Outcome search() {
        if (outcome == null) {
            outcome = Bridge.outcome().isLoaded() ? new LibrarySearch(this).run() : Bridge.outcome();
        }
        return outcome;
    }
}
