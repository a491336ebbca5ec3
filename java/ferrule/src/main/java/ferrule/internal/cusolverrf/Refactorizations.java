package ferrule.internal.cusolverrf;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.cusolver.SolverStandIns;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.math.DeviceExtents;
import ferrule.internal.math.HandleState;
import ferrule.internal.math.MemoryPlace;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import java.util.function.LongSupplier;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.jcusolver.cusolverRfHandle;

/** The sizes that a handle was set up with, which its later calls do not repeat. */
final class Refactorizations {
    /** A handle has no stream of its own. */
    private static final LongSupplier DEFAULT_STREAM = () -> 0;
    private static final Refactorizations UNKNOWN = new Refactorizations(0, 0);

    private final int order;
    private final int batchSize;

    private Refactorizations(int order, int batchSize) {
        this.order = order;
        this.batchSize = batchSize;
    }

    static void created(cusolverRfHandle handle) {
        SolverStandIns.attach(handle, DEFAULT_STREAM);
    }

    static MemoryPlace standIns(cusolverRfHandle handle) {
        return SolverStandIns.of(handle, DEFAULT_STREAM);
    }

    static void setUp(cusolverRfHandle handle, int order, int batchSize) {
        HandleState.ofOrNew(handle).detail = new Refactorizations(order, batchSize);
    }

    static void requireSetUp(cusolverRfHandle handle, String function) {
        if (Check.ENABLED && Handles.known(handle) != null && of(handle) == UNKNOWN) {
            throw new IllegalStateException(function + ": handle has no batch; call cusolverRfBatchSetupHost first");
        }
    }

    /** 0 if the handle was not set up through Ferrule. */
    static int order(cusolverRfHandle handle) {
        return of(handle).order;
    }

    static long batchWorkspace(cusolverRfHandle handle, int columns) {
        return Check.times(Check.times(2L * of(handle).batchSize, order(handle)), columns);
    }

    /** The length of an array with an element for each matrix. If the batch's size is not known, all that there is. */
    static long batchSize(cusolverRfHandle handle, Pointer array, int elementSize) {
        Refactorizations sizes = of(handle);
        return sizes != UNKNOWN ? sizes.batchSize : Math.max(1, HostPointers.remaining(array) / elementSize);
    }

    /** Only a Java list of pointers shows its members. Its length has been checked. */
    static void checkHostBatch(Frame frame, Pointer array, int batchSize, int entries) {
        for (int i = 0; i < batchSize && entries > 0 && DeviceExtents.isList(array); i++) {
            NativePointerObject member = Pointers.list(array)[(int) (Internals.OF.offset(array) / Abi.WORD) + i];
            String name = "h_csrValA_array[" + i + "]";
            if (Check.required(member, frame.function(), name) instanceof Pointer) {
                Pointer values = (Pointer) member;
                HostPointers.refuseDeviceMemory(frame, values, name);
                long bytes = (long) entries * Double.BYTES;
                if (MemoryKind.isNative(values)) {
                    HostPointers.ofNative(values, frame.function(), name, bytes);
                } else {
                    Check.extent(Internals.OF.offset(values), bytes, Internals.OF.capacity(values), frame.function(),
                            name);
                }
            }
        }
    }

    private static Refactorizations of(cusolverRfHandle handle) {
        HandleState state = HandleState.of(handle);
        return state == null || state.detail == null ? UNKNOWN : (Refactorizations) state.detail;
    }
}
