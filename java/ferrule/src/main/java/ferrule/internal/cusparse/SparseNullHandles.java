package ferrule.internal.cusparse;

import static jcuda.jcusparse.cusparseStatus.*;

import ferrule.internal.core.Causes;
import jcuda.NativePointerObject;
import jcuda.jcusparse.cusparseHandle;

/** Many of cuSPARSE's older functions crash on a null handle, so every function answers with a status here. */
final class SparseNullHandles {
    private SparseNullHandles() {
    }

    static int status(NativePointerObject handle, String name) {
        int status = handle instanceof cusparseHandle ? CUSPARSE_STATUS_NOT_INITIALIZED : CUSPARSE_STATUS_INVALID_VALUE;
        Causes.note(status, () -> name + " is the null handle: it was never created, or its create function failed.");
        return status;
    }
}
