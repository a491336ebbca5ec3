package ferrule.internal.cublas;

import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.HandleState;
import ferrule.internal.math.LibraryContext;
import ferrule.internal.math.MemoryPlace;
import ferrule.internal.math.StandIns;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasPointerMode;
import jcuda.jcublas.cublasStatus;

/** Where a cuBLAS handle expects its scalars, which its pointer mode decides, and its small device arrays. */
final class CublasHandles {
    private CublasHandles() {
    }

    static void created(cublasHandle handle) {
        HandleState.attach(handle, MemoryPlace.HOST).detail = standIns(Handles.value(handle), true);
    }

    static HandleState beforeDestroying(cublasHandle handle) {
        LibraryContext.follow();
        return HandleState.of(handle);
    }

    static void destroyed(HandleState state) {
        if (state != null) {
            ((StandIns) state.detail).free();
        }
    }

    static void setPointerMode(cublasHandle handle, int mode) {
        HandleState state = HandleState.of(handle);
        if (state != null) {
            state.place = placeIn(mode, handle);
        }
    }

    /** Asking cuBLAS would cost a call and a line in its log, so only a handle from elsewhere is asked about. */
    static MemoryPlace scalars(cublasHandle handle) {
        HandleState state = HandleState.of(handle);
        if (state != null) {
            return state.place;
        }
        int[] mode = new int[1];
        HandleCalls.cublasGetPointerMode(handle, mode);
        return placeIn(mode[0], handle);
    }

    static MemoryPlace device(cublasHandle handle) {
        HandleState state = HandleState.of(handle);
        return state != null ? (StandIns) state.detail : standIns(Handles.value(handle), false);
    }

    private static MemoryPlace placeIn(int mode, cublasHandle handle) {
        return mode == cublasPointerMode.CUBLAS_POINTER_MODE_HOST ? MemoryPlace.HOST : device(handle);
    }

    private static StandIns standIns(long handle, boolean keepsBlocks) {
        return new StandIns(() -> streamOf(handle), cublasStatus.CUBLAS_STATUS_EXECUTION_FAILED, keepsBlocks);
    }

    private static long streamOf(long handle) {
        try (Frame frame = Frame.open("cublasGetStream")) {
            long at = frame.slot();
            CublasNative.cublasGetStream_v2(handle, at);
            return frame.getWord(at);
        }
    }
}
