package ferrule.internal.system;

import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** The only class that touches {@code java.util.logging}. */
final class LogSink {
    private static final Level[] LEVELS = {Level.OFF, Level.SEVERE, Level.WARNING, Level.INFO, Level.FINE, Level.FINER};
    private static final Logger LOGGER = Logger.getLogger("ferrule");

    private LogSink() {
    }

    /** A record that the user asked for with {@code setLogLevel} gets past the JDK's default of INFO. */
    static void publish(int level, String message, Throwable thrown, boolean askedFor) {
        LogRecord record = new LogRecord(LEVELS[level], message);
        record.setLoggerName(LOGGER.getName());
        record.setSourceClassName(null);
        record.setThrown(thrown);
        if (askedFor && !LOGGER.isLoggable(record.getLevel())) {
            LOGGER.setLevel(record.getLevel());
        }
        if (askedFor && !anyHandlerTakes(record)) {
            Handler console = new ConsoleHandler();
            console.setLevel(Level.ALL);
            console.publish(record);
        } else {
            LOGGER.log(record);
        }
    }

    private static boolean anyHandlerTakes(LogRecord record) {
        for (Logger logger = LOGGER; logger != null; logger = logger.getParent()) {
            for (Handler handler : logger.getHandlers()) {
                if (handler.getLevel().intValue() <= record.getLevel().intValue()) {
                    return true;
                }
            }
            if (!logger.getUseParentHandlers()) {
                break;
            }
        }
        return false;
    }
}
