package ferrule.internal.cusolver;

import static jcuda.jcusolver.cusolverStatus.*;

import ferrule.internal.core.Causes;
import jcuda.NativePointerObject;
import jcuda.jcusolver.cusolverDnIRSInfos;
import jcuda.jcusolver.cusolverDnIRSParams;

/** Many of cuSOLVER's functions crash on a null handle. All get the status that the others answer with. */
public final class NullHandles {
    private NullHandles() {
    }

    public static int status(NativePointerObject handle, String name) {
        int status = handle instanceof cusolverDnIRSParams ? CUSOLVER_STATUS_IRS_PARAMS_NOT_INITIALIZED
                : handle instanceof cusolverDnIRSInfos ? CUSOLVER_STATUS_IRS_INFOS_NOT_INITIALIZED
                : CUSOLVER_STATUS_NOT_INITIALIZED;
        Causes.note(status, () -> name + " is the null handle: it was never created, or its create function failed.");
        return status;
    }
}
