package ferrule.internal.nvptxcompiler;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import jcuda.CudaException;
import jcuda.nvptxcompiler.nvPTXCompileResult;

/** Turns a failed {@code nvPTXCompileResult} into an exception. That of a failed compilation carries the log. */
public final class PtxCompilerErrors {
    private PtxCompilerErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        String cause = Causes.take(status);
        if (throwing) {
            throw BareMessages.ifRecoverable(new CudaException(status,
                    Causes.message(nvPTXCompileResult.stringFor(status), function, null, cause)));
        }
        return status;
    }
}
