package ferrule.internal.cusolvermg;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.HandleState;
import ferrule.internal.math.MemoryPlace;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.jcusolver.cusolverMgHandle;

/** The devices of a handle, and the arrays that have a pointer for each. */
final class SelectedDevices {
    private static final int[] UNKNOWN = {};

    private SelectedDevices() {
    }

    static void select(cusolverMgHandle handle, int count, int[] devices) {
        HandleState.ofOrNew(handle).detail = count == 0 ? UNKNOWN : Arrays.copyOf(devices, count);
    }

    /** Empty if they were not selected through Ferrule. */
    static int[] of(cusolverMgHandle handle) {
        HandleState state = HandleState.of(handle);
        return state == null || state.detail == null ? UNKNOWN : (int[]) state.detail;
    }

    /** A null member is the null pointer, which suits a device that holds no column. */
    static long lower(Frame frame, cusolverMgHandle handle, Pointer[] pointers, String name) {
        if (Check.ENABLED && Handles.known(handle) != null && of(handle) == UNKNOWN) {
            throw new IllegalStateException(frame.function() + ": handle has no devices; call cusolverMgDeviceSelect"
                    + " first");
        }
        if (pointers == null) {
            return 0;
        }
        int count = of(handle) == UNKNOWN ? pointers.length : of(handle).length;
        Check.length(pointers.length, Math.max(1, count), frame.function(), name);
        long at = frame.reserve((long) count * Abi.WORD);
        for (int i = 0; i < count; i++) {
            frame.putWord(at + (long) i * Abi.WORD,
                    MemoryPlace.onDevice(pointers[i], frame.function(), name + "[" + i + "]"));
        }
        return at;
    }
}
