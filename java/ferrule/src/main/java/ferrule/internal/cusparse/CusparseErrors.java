package ferrule.internal.cusparse;

import static jcuda.jcusparse.cusparseStatus.*;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.math.LibraryContext;
import jcuda.CudaException;

/** Turns a failed {@code cusparseStatus} into an exception. */
public final class CusparseErrors {
    private CusparseErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        if (throwing) {
            String description = SparseHandleCalls.cusparseGetErrorString(status);
            throw BareMessages.ifRecoverable(new CudaException(status,
                    Causes.message(stringFor(status), function, description, cause(status))));
        }
        Causes.forget();
        return status;
    }

    private static String cause(int status) {
        String noted = Causes.take(status);
        boolean mayBeTheDriver = status == CUSPARSE_STATUS_NOT_INITIALIZED || status == CUSPARSE_STATUS_ALLOC_FAILED
                || status == CUSPARSE_STATUS_EXECUTION_FAILED || status == CUSPARSE_STATUS_INTERNAL_ERROR;
        return noted != null || !mayBeTheDriver ? noted
                : LibraryContext.explain(CudaLibrary.CUSPARSE, status == CUSPARSE_STATUS_ALLOC_FAILED);
    }
}
