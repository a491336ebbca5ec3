package ferrule.internal.cufft;

import static jcuda.jcufft.cufftResult.*;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.math.LibraryContext;
import jcuda.CudaException;

/** Turns a failed {@code cufftResult} into an exception. */
public final class CufftErrors {
    /** The codes after the last that JCuda names. cuFFT has no function that gives names. */
    private static final String[] NEWER = {
        "CUFFT_MISSING_DEPENDENCY", "CUFFT_NVRTC_FAILURE", "CUFFT_NVJITLINK_FAILURE", "CUFFT_NVSHMEM_FAILURE",
    };

    private CufftErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        if (throwing) {
            int newer = status - CUFFT_NOT_SUPPORTED - 1;
            String name = newer >= 0 && newer < NEWER.length ? NEWER[newer] : stringFor(status);
            throw BareMessages.ifRecoverable(new CudaException(status,
                    Causes.message(name, function, null, cause(status))));
        }
        Causes.forget();
        return status;
    }

    private static String cause(int status) {
        String noted = Causes.take(status);
        if (noted != null || status == CUFFT_INVALID_SIZE || status == CUFFT_INVALID_TYPE) {
            return noted;
        }
        return status == CUFFT_INVALID_PLAN ? "The plan must have been made by a cufftPlan or cufftMakePlan function."
                : LibraryContext.explain(CudaLibrary.CUFFT, status == CUFFT_ALLOC_FAILED);
    }
}
