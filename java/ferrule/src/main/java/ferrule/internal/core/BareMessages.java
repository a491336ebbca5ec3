package ferrule.internal.core;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.CudaException;

/** JCuda programs tell the failures that they recover from by an exception's whole message, the status's name. */
public final class BareMessages {
    private static final Pattern RECOVERABLE = Pattern.compile(
            "(\\w+_(OUT_OF_MEMORY|ALLOC_FAILED|ALLOCATION_FAILED)|CUDA_ERROR_NOT_READY"
            + "|cudaError(MemoryAllocation|NotReady))(?= in )");

    /** What the message leaves out. Stack traces and loggers show it as suppressed. */
    private static final class Explanation extends Exception {
        private static final long serialVersionUID = 1L;

        Explanation(String text) {
            super(text, null, false, false);
        }
    }

    private BareMessages() {
    }

    /** Returns what a {@code jcuda.*} class throws in place of an exception with a {@link Causes#message}. */
    public static CudaException ifRecoverable(CudaException explained) {
        Matcher name = RECOVERABLE.matcher(explained.getMessage());
        if (!name.lookingAt()) {
            return explained;
        }
        CudaException bare = new CudaException(explained.getCode(), name.group());
        bare.addSuppressed(new Explanation(explained.getMessage()));
        return bare;
    }
}
