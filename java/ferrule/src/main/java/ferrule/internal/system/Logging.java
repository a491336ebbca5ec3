package ferrule.internal.system;

import java.util.Arrays;
import java.util.Locale;
import jcuda.LogLevel;

/** The log of both halves of Ferrule. {@code java.util.logging} is slow to start, so it waits for the first record. */
public final class Logging {
    // The ordinals of LogLevel, which are also the numbers of Rust's log levels.
    private static final int ERROR = 1;
    private static final int WARNING = 2;
    private static final int INFO = 3;
    private static final int DEBUG = 4;

    private static volatile int threshold = WARNING;
    private static volatile boolean chosenByUser;
    private static boolean bridgeLoaded;

    static {
        String setting = Settings.get("ferrule.log");
        if (setting != null) {
            applySetting(setting);
        }
    }

    private Logging() {
    }

    /** Takes the ordinal of a {@code LogLevel}. */
    private static native void setBridgeLevel(int level);

    /** Called by the bridge for each record. */
    private static void log(int level, String message) {
        log(level, message, null);
    }

    /** Sets the level for all of Ferrule. Loads nothing. */
    public static synchronized void setLevel(LogLevel level) {
        if (level == null) {
            throw new NullPointerException("Parameter 'logLevel' is null for setLogLevel");
        }
        threshold = level.ordinal();
        chosenByUser = true;
        if (bridgeLoaded) {
            setBridgeLevel(threshold);
        }
    }

    /** The exception may be null. */
    public static void error(String message, Throwable thrown) {
        log(ERROR, message, thrown);
    }

    /** The exception may be null. */
    public static void warning(String message, Throwable thrown) {
        log(WARNING, message, thrown);
    }

    public static void info(String message) {
        log(INFO, message, null);
    }

    public static void debug(String message) {
        log(DEBUG, message, null);
    }

    static void log(int level, String message, Throwable thrown) {
        if (level > threshold) {
            return;
        }
        try {
            LogSink.publish(level, message, thrown, chosenByUser);
        } catch (NoClassDefFoundError e) {
            // A runtime linked without the module java.logging.
            System.err.println("ferrule: " + message + (thrown == null ? "" : ": " + thrown));
        }
    }

    public static synchronized void connectBridge() {
        setBridgeLevel(threshold);
        bridgeLoaded = true;
    }

    private static void applySetting(String setting) {
        int level = Arrays.asList("quiet", "error", "warning", "info", "debug", "trace")
                .indexOf(setting.toLowerCase(Locale.ROOT));
        if (level < 0) {
            warning(Settings.source("ferrule.log") + " is \"" + setting
                    + "\", but must be quiet, error, warning, info, debug or trace.", null);
        } else {
            setLevel(LogLevel.values()[level]);
        }
    }
}
