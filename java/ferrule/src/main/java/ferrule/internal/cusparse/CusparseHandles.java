package ferrule.internal.cusparse;

import ferrule.internal.math.MemoryPlace;
import ferrule.internal.math.PointerModes;
import ferrule.internal.memory.MemoryKind;
import jcuda.Pointer;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseStatus;

/** Where a cuSPARSE handle expects its scalars and results. */
final class CusparseHandles {
    static final PointerModes MODES = new PointerModes(CusparseNative::cusparseGetPointerMode,
            CusparseNative::cusparseGetStream, cusparseStatus.CUSPARSE_STATUS_EXECUTION_FAILED);

    private CusparseHandles() {
    }

    static MemoryPlace scalars(cusparseHandle handle) {
        return MODES.scalars(handle);
    }

    /** Any address passes as it is: cuSPARSE fills a total in device memory even in host pointer mode. */
    static MemoryPlace anywhere(cusparseHandle handle, Pointer pointer) {
        return pointer == null || MemoryKind.isNative(pointer) ? MemoryPlace.DEVICE : scalars(handle);
    }
}
