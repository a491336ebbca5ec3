package ferrule.internal.cublas;

import ferrule.internal.math.MemoryPlace;
import ferrule.internal.math.PointerModes;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasStatus;

/** Where a cuBLAS handle expects its scalars and its small device arrays. */
final class CublasHandles {
    static final PointerModes MODES = new PointerModes(CublasNative::cublasGetPointerMode_v2,
            CublasNative::cublasGetStream_v2, cublasStatus.CUBLAS_STATUS_EXECUTION_FAILED);

    private CublasHandles() {
    }

    static MemoryPlace scalars(cublasHandle handle) {
        return MODES.scalars(handle);
    }

    static MemoryPlace device(cublasHandle handle) {
        return MODES.device(handle);
    }
}
