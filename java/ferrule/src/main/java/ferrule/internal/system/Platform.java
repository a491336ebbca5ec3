package ferrule.internal.system;

import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Properties;

/** The system and architecture of this JVM, named as in the jar. */
public final class Platform {
    private Platform() {
    }

    /** Returns {@code linux}, {@code windows}, {@code macos}, or another system's own name in lower case. */
    public static String os() {
        String name = System.getProperty("os.name", "unknown").toLowerCase(Locale.ROOT);
        if (name.startsWith("windows")) {
            return "windows";
        }
        return name.startsWith("mac") || name.equals("darwin") ? "macos" : name.replace(' ', '_');
    }

    /** Returns {@code x86}, {@code x86_64}, {@code aarch64}, or another architecture's own name in lower case. */
    public static String arch() {
        String name = System.getProperty("os.arch", "unknown").toLowerCase(Locale.ROOT);
        if (name.equals("amd64") || name.equals("x64")) {
            return "x86_64";
        }
        if (name.startsWith("i") && name.endsWith("86")) {
            return "x86";
        }
        return name.equals("arm64") ? "aarch64" : name;
    }

    /** Returns a name such as {@code linux-x86_64}. */
    public static String name() {
        return os() + "-" + arch();
    }

    public static int bits() {
        return Integer.getInteger("sun.arch.data.model", arch().contains("64") ? 64 : 32);
    }

    public static boolean isWindows() {
        return os().equals("windows");
    }

    public static String libraryFileName(String name) {
        return isWindows() ? name + ".dll" : "lib" + name + (os().equals("macos") ? ".dylib" : ".so");
    }

    /** Returns the version that Maven recorded in the jar. */
    public static String ferruleVersion() {
        Properties recorded = new Properties();
        try (InputStream in = Resource.open("META-INF/maven/io.ferrule/ferrule/pom.properties")) {
            if (in != null) {
                recorded.load(in);
            }
        } catch (IOException e) {
            Logging.debug("Cannot read Ferrule's version: " + e);
        }
        return recorded.getProperty("version", "(version not recorded)");
    }

    /** Returns the platform line of an error. */
    public static String describe() {
        return name() + ", " + bits() + "-bit Java " + System.getProperty("java.version") + " at "
                + System.getProperty("java.home") + ", Ferrule " + ferruleVersion();
    }
}
