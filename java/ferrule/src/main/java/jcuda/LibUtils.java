package jcuda;

import ferrule.internal.loader.ClientLibraries;
import ferrule.internal.system.Platform;
import java.util.Locale;

/** Names and loads a program's own JNI libraries. Ferrule's library needs no call to this class. */
public final class LibUtils {
    /** Operating systems; in lower case, the middle part of a platform library's name. */
    public enum OSType {
        ANDROID, APPLE, LINUX, SUN, WINDOWS, UNKNOWN
    }

    /** Processor architectures; in lower case, the last part of a platform library's name. */
    public enum ArchType {
        PPC, PPC_64, SPARC, X86, X86_64, ARM, ARM64, AARCH64, MIPS, MIPS64, RISC, UNKNOWN
    }

    private LibUtils() {
    }

    /**
     * Loads a JNI library from {@code java.library.path}, or else from the resource {@code /lib/<file name>}. A library
     * that is loaded already is left alone.
     *
     * @param libraryName the name without prefix and extension
     * @param dependentLibraryNames libraries that it needs, loaded first from the resources
     *     {@code /lib/<os>/<arch>/<file name>} or {@code /lib/<file name>} when the library itself is a resource
     * @throws UnsatisfiedLinkError with the cause, the remedy and each place tried
     */
    public static void loadLibrary(String libraryName, String... dependentLibraryNames) {
        ClientLibraries.load(libraryName, dependentLibraryNames);
    }

    /** Returns this system's file name for a library: {@code libX.so}, {@code X.dll} or {@code libX.dylib}. */
    public static String createLibraryFileName(String libraryName) {
        return Platform.libraryFileName(libraryName);
    }

    /** Returns the name followed by system and architecture, such as {@code X-linux-x86_64}. */
    public static String createPlatformLibraryName(String baseName) {
        return baseName + ("-" + calculateOS() + "-" + calculateArch()).toLowerCase(Locale.ROOT);
    }

    /** Returns the operating system that this JVM runs on. */
    public static OSType calculateOS() {
        if (System.getProperty("java.vendor", "").contains("Android")) {
            return OSType.ANDROID;
        }
        switch (Platform.os()) {
            case "linux":
                return OSType.LINUX;
            case "windows":
                return OSType.WINDOWS;
            case "macos":
                return OSType.APPLE;
            case "sunos":
                return OSType.SUN;
            default:
                return OSType.UNKNOWN;
        }
    }

    /** Returns the architecture of this JVM, which is 32-bit for a 32-bit JVM on a 64-bit system. */
    public static ArchType calculateArch() {
        String arch = Platform.arch();
        switch (arch) {
            case "x86":
                return ArchType.X86;
            case "x86_64":
                return ArchType.X86_64;
            case "aarch64":
                return "arm64".equals(System.getProperty("os.arch")) ? ArchType.ARM64 : ArchType.AARCH64;
            default:
                break;
        }
        if (arch.startsWith("arm")) {
            return ArchType.ARM;
        }
        if (arch.startsWith("ppc")) {
            return arch.startsWith("ppc64") ? ArchType.PPC_64 : ArchType.PPC;
        }
        if (arch.startsWith("mips")) {
            return arch.startsWith("mips64") ? ArchType.MIPS64 : ArchType.MIPS;
        }
        if (arch.startsWith("sparc")) {
            return ArchType.SPARC;
        }
        return arch.contains("risc") ? ArchType.RISC : ArchType.UNKNOWN;
    }
}
