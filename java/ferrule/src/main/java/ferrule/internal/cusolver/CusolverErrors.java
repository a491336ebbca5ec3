package ferrule.internal.cusolver;

import static jcuda.jcusolver.cusolverStatus.*;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.math.LibraryContext;
import jcuda.CudaException;

/** Turns a failed {@code cusolverStatus} into an exception. The library has no texts of its own for them. */
public final class CusolverErrors {
    private CusolverErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        if (throwing) {
            String noted = Causes.take(status);
            throw BareMessages.ifRecoverable(new CudaException(status, Causes.message(stringFor(status), function,
                    description(status), noted != null ? noted : cause(status))));
        }
        Causes.forget();
        return status;
    }

    private static String description(int status) {
        switch (status) {
            case CUSOLVER_STATUS_INVALID_VALUE:
                return "a size, a leading dimension or an option is out of range";
            case CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED:
                return "the descriptor's type must be CUSPARSE_MATRIX_TYPE_GENERAL";
            case CUSOLVER_STATUS_NOT_SUPPORTED:
                return "cuSOLVER has no routine for these types, sizes or options";
            case CUSOLVER_STATUS_ZERO_PIVOT:
                return "the matrix is singular under its permutations";
            case CUSOLVER_STATUS_INVALID_WORKSPACE:
                return "the workspace is smaller than the function's size query asks for";
            default:
                return null;
        }
    }

    private static String cause(int status) {
        switch (status) {
            case CUSOLVER_STATUS_NOT_INITIALIZED:
            case CUSOLVER_STATUS_ALLOC_FAILED:
            case CUSOLVER_STATUS_MAPPING_ERROR:
            case CUSOLVER_STATUS_EXECUTION_FAILED:
            case CUSOLVER_STATUS_INTERNAL_ERROR:
                return LibraryContext.explain(CudaLibrary.CUSOLVER, status == CUSOLVER_STATUS_ALLOC_FAILED);
            default:
                return null;
        }
    }
}
