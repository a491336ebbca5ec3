package ferrule.internal.curand;

import static jcuda.jcurand.curandStatus.*;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.math.LibraryContext;
import jcuda.CudaException;

/** Turns a failed {@code curandStatus} into an exception. */
public final class CurandErrors {
    private CurandErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        if (throwing) {
            throw BareMessages.ifRecoverable(new CudaException(status,
                    Causes.message(stringFor(status), function, null, cause(status))));
        }
        Causes.forget();
        return status;
    }

    private static String cause(int status) {
        switch (status) {
            case CURAND_STATUS_NOT_INITIALIZED:
                return "The generator must come from curandCreateGenerator or curandCreateGeneratorHost.";
            case CURAND_STATUS_TYPE_ERROR:
                return "The generator's type does not exist, or does not offer this function.";
            case CURAND_STATUS_LENGTH_NOT_MULTIPLE:
                return "A pseudorandom generator makes normal numbers in pairs, and a quasirandom one makes a multiple"
                        + " of its dimensions.";
            case CURAND_STATUS_OUT_OF_RANGE:
                return null;
            default:
                return LibraryContext.explain(CudaLibrary.CURAND, status == CURAND_STATUS_ALLOCATION_FAILED);
        }
    }
}
