package ferrule.internal.cusolverdn;

import static jcuda.jcusolver.cusolverPrecType.*;

import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.math.HandleState;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcusolver.cusolverDnIRSInfos;
import jcuda.jcusolver.cusolverDnIRSParams;

/** The precision of iterative refinement, which sizes its operands and its history, and which no getter tells. */
final class Refinements {
    private static final int UNKNOWN = 0;
    /** The iteration's number, and its residual. */
    private static final int HISTORY_COLUMNS = 2;

    private Refinements() {
    }

    static void setPrecision(NativePointerObject object, int precision) {
        HandleState.ofOrNew(object).detail = precision;
    }

    static void solved(cusolverDnIRSParams params, cusolverDnIRSInfos infos) {
        setPrecision(infos, precision(params));
    }

    /** 1 if it is not known. */
    static int elementSize(cusolverDnIRSParams params) {
        int precision = precision(params);
        return Math.max(1, realSize(precision) * (precision == CUSOLVER_C_32F || precision == CUSOLVER_C_64F ? 2 : 1));
    }

    /** Gives the address that the library has written its extent, its end and a view. */
    static void foundHistory(Frame frame, cusolverDnIRSInfos infos, Pointer history) {
        long address = Handles.value(history);
        int size = realSize(precision(infos));
        long mostAt = frame.slot();
        if (address == 0 || size == 0
                || CusolverDnNative.cusolverDnIRSInfosGetMaxIters(Handles.value(infos), mostAt) != 0) {
            return;
        }
        long bytes = (Math.max(0, frame.getInt(mostAt)) + 1L) * HISTORY_COLUMNS * size;
        Internals.OF.assign(history, address, Lifetimes.startUnlisted(address, bytes, Handles.known(infos)),
                NativeMemory.view(address, (int) Math.min(bytes, Integer.MAX_VALUE)));
    }

    private static int precision(NativePointerObject object) {
        HandleState state = HandleState.of(object);
        return state == null || state.detail == null ? UNKNOWN : (Integer) state.detail;
    }

    private static int realSize(int precision) {
        if (precision == CUSOLVER_R_64F || precision == CUSOLVER_C_64F) {
            return Double.BYTES;
        }
        return precision == CUSOLVER_R_32F || precision == CUSOLVER_C_32F ? Float.BYTES : 0;
    }
}
