package ferrule.internal.runtime;

import ferrule.internal.core.Causes;
import jcuda.CudaException;
import jcuda.runtime.cudaError;

/** Turns a failed {@code cudaError} into an exception. */
public final class RuntimeErrors {
    private RuntimeErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        if (throwing) {
            throw new CudaException(status, Causes.message(cudaError.stringFor(status), function, null, null));
        }
        return status;
    }
}
