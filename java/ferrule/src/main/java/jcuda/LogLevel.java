package jcuda;

/** How much Ferrule writes to the {@code java.util.logging} logger named {@code ferrule}. */
public enum LogLevel {
    /** Nothing. */
    LOG_QUIET,
    /** Errors. */
    LOG_ERROR,
    /** Errors and warnings. This is the default. */
    LOG_WARNING,
    /** Also notes on normal operation. */
    LOG_INFO,
    /** Also each library that was opened or skipped. */
    LOG_DEBUG,
    /** Everything. */
    LOG_TRACE,
    /** The same as {@link #LOG_TRACE}. */
    LOG_DEBUGTRACE
}
