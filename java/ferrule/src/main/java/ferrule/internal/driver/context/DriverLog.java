package ferrule.internal.driver.context;

import ferrule.internal.core.Texts;
import ferrule.internal.loader.CudaLibrary;

/**
 * Reads the error log that drivers keep since CUDA 12.9. A failed call logs its reason, if it has one, and then
 * {@code Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuFoo}. Each line starts with fields in square brackets.
 */
final class DriverLog {
    private static final int BYTES = 25600;
    private static final String RETURNING = "Returning ";

    private DriverLog() {
    }

    /** The reason that the driver gave for the call that has just failed, or null. */
    static String reasonFor(int status, String function) {
        String[] messages = messages();
        if (messages.length < 2) {
            return null;
        }
        String last = messages[messages.length - 1];
        String reason = messages[messages.length - 2];
        boolean sameCall = last.startsWith(RETURNING + status + " ")
                && (!last.contains(" from ") || last.contains(" from " + function));
        return sameCall && !reason.startsWith(RETURNING) ? "Driver log: " + reason : null;
    }

    /** The latest message about a kernel, on a line of its own, or nothing. */
    static String kernelReport() {
        String report = "";
        for (String message : messages()) {
            report = message.contains("kernel") ? "\nDriver log: " + message : report;
        }
        return report;
    }

    private static String[] messages() {
        byte[] log = new byte[BYTES];
        if (!CudaLibrary.DRIVER.hasSymbol("cuLogsDumpToMemory")
                || ToolCalls.cuLogsDumpToMemory(null, log, new long[] {log.length}, 0) != 0) {
            return new String[0];
        }
        return Texts.ofCString(log).replaceAll("(?m)^(\\[[^]]*])+ *", "").split("\\s*\n");
    }
}
