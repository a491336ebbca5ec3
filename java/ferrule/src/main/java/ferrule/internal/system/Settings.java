package ferrule.internal.system;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Ferrule's settings: the property {@code ferrule.cuda.home}, or else the variable {@code FERRULE_CUDA_HOME}. */
public final class Settings {
    private Settings() {
    }

    /** Returns the value of a setting named like its property, or null if it is unset or empty. */
    public static String get(String property) {
        String value = clean(System.getProperty(property));
        return value != null ? value : environment(variable(property));
    }

    /** Returns a setting that is {@code true} or {@code false}. */
    public static boolean flag(String property, boolean fallback) {
        String value = get(property);
        if (value != null && !value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException(source(property) + " must be true or false, but is \"" + value + "\"");
        }
        return value == null ? fallback : value.equalsIgnoreCase("true");
    }

    /** Returns how the user gave a setting: {@code -Dferrule.driver} or {@code FERRULE_DRIVER}. */
    public static String source(String property) {
        return clean(System.getProperty(property)) != null ? "-D" + property : variable(property);
    }

    public static String environment(String variable) {
        return clean(System.getenv(variable));
    }

    /** Returns the folders of a search path such as {@code LD_LIBRARY_PATH}'s value; none for null. */
    public static List<File> folders(String searchPath) {
        List<File> folders = new ArrayList<>();
        int start = 0;
        while (searchPath != null && start < searchPath.length()) {
            int separator = searchPath.indexOf(File.pathSeparatorChar, start);
            int end = separator < 0 ? searchPath.length() : separator;
            String folder = clean(searchPath.substring(start, end));
            if (folder != null) {
                folders.add(new File(folder).getAbsoluteFile());
            }
            start = end + 1;
        }
        return folders;
    }

    private static String variable(String property) {
        return property.replace('.', '_').toUpperCase(Locale.ROOT);
    }

    /** Drops what scripts leave around a value: the CR of a CRLF file, and the quotes that cmd.exe keeps. */
    private static String clean(String value) {
        String text = value == null ? "" : value.trim();
        if (text.length() >= 2 && text.startsWith("\"") && text.endsWith("\"")) {
            text = text.substring(1, text.length() - 1);
        }
        return text.isEmpty() ? null : text;
    }
}
