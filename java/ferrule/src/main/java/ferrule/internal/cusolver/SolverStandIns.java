package ferrule.internal.cusolver;

import ferrule.internal.math.HandleState;
import ferrule.internal.math.MemoryPlace;
import ferrule.internal.math.StandIns;
import java.util.function.LongSupplier;
import jcuda.NativePointerObject;
import jcuda.jcusolver.cusolverStatus;

/** The pinned memory that stands in for pivots and lists of pointers. It is the place in a handle's state. */
public final class SolverStandIns {
    private static final int FAILURE = cusolverStatus.CUSOLVER_STATUS_EXECUTION_FAILED;

    private SolverStandIns() {
    }

    public static void attach(NativePointerObject handle, LongSupplier stream) {
        HandleState.attach(handle, new StandIns(stream, FAILURE, true));
    }

    /** A handle from elsewhere keeps no blocks, since Ferrule may not see its end. */
    public static StandIns of(NativePointerObject handle, LongSupplier stream) {
        MemoryPlace place = HandleState.place(handle);
        return place instanceof StandIns ? (StandIns) place : new StandIns(stream, FAILURE, false);
    }

    /** Takes the place of a handle that has been destroyed. */
    public static void free(MemoryPlace place) {
        if (place instanceof StandIns) {
            ((StandIns) place).free();
        }
    }
}
