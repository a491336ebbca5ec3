package ferrule.internal.cublas;

import static jcuda.jcublas.cublasStatus.*;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.math.LibraryContext;
import jcuda.CudaException;

/** Turns a failed {@code cublasStatus} into an exception. */
public final class CublasErrors {
    private CublasErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        if (throwing) {
            String name = stringFor(status);
            if (name.startsWith("INVALID ")) {
                name = HandleCalls.cublasGetStatusName(status) + " (" + status + ")";
            }
            String description = HandleCalls.cublasGetStatusString(status);
            throw BareMessages.ifRecoverable(new CudaException(status,
                    Causes.message(name, function, description, cause(status, function))));
        }
        Causes.forget();
        return status;
    }

    private static String cause(int status, String function) {
        String noted = Causes.take(status);
        if (noted != null || status == CUBLAS_STATUS_INVALID_VALUE || status == CUBLAS_STATUS_NOT_SUPPORTED) {
            return noted;
        }
        String cause = LibraryContext.explain(CudaLibrary.CUBLAS, status == CUBLAS_STATUS_ALLOC_FAILED);
        return cause == null && status == CUBLAS_STATUS_NOT_INITIALIZED && !function.matches("cublas(Create|Init)")
                ? "The handle must come from cublasCreate." : cause;
    }
}
