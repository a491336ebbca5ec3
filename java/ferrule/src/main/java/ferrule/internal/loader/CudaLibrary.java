package ferrule.internal.loader;

import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import ferrule.internal.system.Settings;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One of NVIDIA's libraries. Each is searched for and opened at its first use, and fails alone. The constants, such as
 * {@code DRIVER}, are generated from the manifests in rust/codegen/libraries.
 */
public final class CudaLibrary implements CudaLibraries {
    static final int OLDEST_MAJOR = 12;
    static final int NEWEST_MAJOR = 13;
    /** In place of the first version that is of CUDA 13: the library's version is that of the CUDA that it needs. */
    static final int OWN_VERSION = -1;

    /** A function that every version exports, and that tells this library from any other; or several, with |. */
    final String marker;
    /** The name of NVIDIA's pip wheel, without {@code nvidia-} and {@code -cu12}. */
    final String wheel;
    /** Where the bridge keeps it open. */
    final int slot;
    /** Its files that are open, by name, for itself or for a library that is linked to it. */
    final Map<String, String> openFiles = new ConcurrentHashMap<>();

    private final String name;
    private final String title;
    /** The names of the libraries that it may be linked to, with | between them. */
    private final String needs;
    /** The first of its versions that is of CUDA 13, if only that tells; otherwise 0 or {@link #OWN_VERSION}. */
    private final int firstOf13;
    /** File names, with | between alternatives, and then companions: each for CUDA 12 and 13, Linux before Windows. */
    private final String[] files;
    private volatile Outcome outcome;

    CudaLibrary(int slot, String name, String title, String marker, String wheel, String needs, int firstOf13,
            String... files) {
        this.slot = slot;
        this.name = name;
        this.title = title;
        this.marker = marker;
        this.wheel = wheel;
        this.needs = needs;
        this.firstOf13 = firstOf13;
        this.files = files;
    }

    public static CudaLibrary[] values() {
        return ALL.clone();
    }

    public static CudaLibrary valueOf(String name) {
        for (CudaLibrary library : ALL) {
            if (library.name.equals(name)) {
                return library;
            }
        }
        throw new IllegalArgumentException("No library is called " + name);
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
        return isAvailable() && LoaderNative.address(slot, name) != 0;
    }

    /** Throws an {@link UnsupportedOperationException} if a function is missing. Since is 12040 for 12.4, or 0. */
    void requireSymbol(String name, int since, String successor) {
        require();
        if (!hasSymbol(name)) {
            Problem problem = DriverProblems.missingFunction(this, name, since, successor);
            throw new UnsupportedOperationException(problem.toString());
        }
        if (this == CUDNN) {
            CudnnFiles.openHomeOf(name);
        }
    }

    /** Returns the file that was opened (the resource, for the simulator), or null if the library is unavailable. */
    public String path() {
        return outcome().path();
    }

    /** Returns the version that the library reports, 12040 for 12.4, or 0 if it does not. */
    public int version() {
        return isAvailable() ? LoaderNative.version(slot) : 0;
    }

    /** Returns the CUDA version that a file asks of the driver beyond what its name says, or 0. */
    int driverNeededBy(String path) {
        if (this == CUDNN) {
            return CudnnFiles.cudaOfWheel(path);
        }
        if (firstOf13 == 0) {
            return hasNeeds() ? Dependencies.majorOf(this, new File(path)) * 1000 : 0;
        }
        int version = LoaderNative.versionOfFile(slot, path);
        return firstOf13 == OWN_VERSION ? version : version >= firstOf13 ? 13000 : 0;
    }

    boolean hasNeeds() {
        return !needs.isEmpty();
    }

    /** Returns the libraries that it may be linked to, in the order in which they are opened. */
    List<CudaLibrary> needs() {
        List<CudaLibrary> libraries = new ArrayList<>();
        for (String other : hasNeeds() ? needs.split("\\|") : new String[0]) {
            libraries.add(valueOf(other));
        }
        return libraries;
    }

    public boolean isSimulated() {
        return this == DRIVER && "sim".equals(Settings.get(setting()));
    }

    /** Returns the name of its constant. */
    public String name() {
        return name;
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

    /** As {@link #outcome}, but a library that is still to be loaded from a jar is only located. */
    public synchronized Outcome outcomeWithoutUnpacking() {
        if (outcome == null && Bridge.outcome().isLoaded()) {
            Outcome found = new LibrarySearch(this).runWithoutUnpacking();
            if (found.packedAt() != null) {
                return found;
            }
            outcome = found;
        }
        return outcome();
    }

    /** Returns {@code 12.4} for 12040. */
    public static String versionText(int version) {
        return version / 1000 + "." + version % 1000 / 10;
    }

    @Override
    public String toString() {
        return name;
    }

    /** Returns the names that its file has in the releases of a major version, the preferred one first. */
    String[] fileNames(int major) {
        return files[index(major)].split("\\|");
    }

    boolean hasCompanion() {
        return companionPrefix(NEWEST_MAJOR) != null;
    }

    /** Returns how the companion's file name starts, or null if there is none. */
    String companionPrefix(int major) {
        return files[files.length / 2 + index(major)];
    }

    private int index(int major) {
        return (Platform.isWindows() ? files.length / 4 : 0) + major - OLDEST_MAJOR;
    }

    private synchronized Outcome search() {
        if (outcome == null) {
            outcome = Bridge.outcome().isLoaded() ? new LibrarySearch(this).run() : Bridge.outcome();
        }
        return outcome;
    }
}
