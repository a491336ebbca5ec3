package ferrule.internal.runtime;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.driver.context.InitCalls;
import jcuda.CudaException;
import jcuda.runtime.cudaError;

/** Keeps each thread's last error, and turns a failed {@code cudaError} into an exception. */
public final class RuntimeErrors {
    private static final String UNKNOWN = "unrecognized error code";

    private RuntimeErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        boolean repeated = function.equals("cudaGetLastError") || function.equals("cudaPeekAtLastError");
        if (!repeated && status != cudaError.cudaErrorNotReady) {
            ThreadState.LAST_ERROR.set(status);
        }
        if (throwing) {
            throw BareMessages.ifRecoverable(exception(status, function));
        }
        Causes.forget();
        return status;
    }

    /** Must be called on the failing thread, before its next call. */
    private static CudaException exception(int status, String function) {
        String cause = DriverErrors.causeOrLogged(status, "cu");
        RuntimeStatuses.Entry known = RuntimeStatuses.find(status);
        if (known != null) {
            return new CudaException(status, Causes.message(known.name, function, known.description, cause));
        }
        String[] name = {cudaError.stringFor(status)};
        String[] description = new String[1];
        if (InitCalls.cuGetErrorString(status, description) == 0) {
            InitCalls.cuGetErrorName(status, name);
        }
        return new CudaException(status, Causes.message(name[0], function, description[0], cause));
    }

    public static int cudaGetLastError() {
        int status = cudaPeekAtLastError();
        ThreadState.LAST_ERROR.set(0);
        return status;
    }

    /** A driver that cannot start is an error that never goes away. */
    public static int cudaPeekAtLastError() {
        int status = CurrentDevice.initialize();
        return status != 0 ? status : ThreadState.LAST_ERROR.get();
    }

    public static String cudaGetErrorName(int error) {
        RuntimeStatuses.Entry known = RuntimeStatuses.find(error);
        return known == null ? UNKNOWN : known.name;
    }

    public static String cudaGetErrorString(int error) {
        RuntimeStatuses.Entry known = RuntimeStatuses.find(error);
        return known == null ? UNKNOWN : known.description;
    }
}
