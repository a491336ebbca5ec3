package ferrule.internal.cusolvermg;

import static jcuda.jcusolver.cusolverStatus.CUSOLVER_STATUS_ALLOC_FAILED;
import static jcuda.jcusolver.cusolverStatus.CUSOLVER_STATUS_EXECUTION_FAILED;

import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.LibraryContext;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import jcuda.Pointer;
import jcuda.jcusolver.cudaLibMgMatrixDesc;
import jcuda.jcusolver.cusolverMgHandle;

/** JCuda's forms of LU, which have a Java array for the pivots that are on each device. */
public final class StagedPivots {
    private static final String NAME = "array_d_IPIV";

    private StagedPivots() {
    }

    public static int cusolverMgGetrf(cusolverMgHandle handle, int m, int n, Pointer[] a, int rowOfA, int columnOfA,
            cudaLibMgMatrixDesc descrA, int[][] pivots, int computeType, Pointer[] work, long lwork, Pointer info) {
        return staged("cusolverMgGetrf", handle, descrA, pivots, columnOfA, Math.min(m, n), true,
                copies -> MgSolverCalls.cusolverMgGetrf(handle, m, n, a, rowOfA, columnOfA, descrA, copies,
                        computeType, work, lwork, info));
    }

    public static int cusolverMgGetrs(cusolverMgHandle handle, int trans, int n, int nrhs, Pointer[] a, int rowOfA,
            int columnOfA, cudaLibMgMatrixDesc descrA, int[][] pivots, Pointer[] b, int rowOfB, int columnOfB,
            cudaLibMgMatrixDesc descrB, int computeType, Pointer[] work, long lwork, Pointer info) {
        return staged("cusolverMgGetrs", handle, descrA, pivots, columnOfA, n, false,
                copies -> MgSolverCalls.cusolverMgGetrs(handle, trans, n, nrhs, a, rowOfA, columnOfA, descrA, copies,
                        b, rowOfB, columnOfB, descrB, computeType, work, lwork, info));
    }

    /** For a size query, which may ask whether there are pivots but reads none. */
    static Pointer[] placeholders(int[][] pivots) {
        return pivots == null ? null : new Pointer[pivots.length];
    }

    private static int staged(String function, cusolverMgHandle handle, cudaLibMgMatrixDesc descriptor, int[][] pivots,
            int column, int count, boolean written, ToIntFunction<Pointer[]> call) {
        if (pivots == null || Handles.required(handle, function, "handle") == 0
                || Handles.required(descriptor, function, "descrA") == 0) {
            return call.applyAsInt(null);
        }
        int[] devices = SelectedDevices.of(handle);
        ColumnBlocks blocks = ColumnBlocks.of(descriptor);
        if (devices.length == 0 || blocks == null) {
            throw Check.wrong(function, NAME, "is Java arrays, which need a handle from cusolverMgDeviceSelect and a"
                    + " descriptor from cusolverMgCreateMatrixDesc");
        }
        Check.length(pivots.length, devices.length, function, NAME);
        DeviceCopy[] copies = new DeviceCopy[devices.length];
        for (int i = 0; i < devices.length; i++) {
            long needed = blocks.reach(column, count, i, devices.length);
            String name = NAME + "[" + i + "]";
            int[] share = needed == 0 ? new int[0] : Check.required(pivots[i], function, name);
            Check.length(share.length, needed, function, name);
            // The library may work on whole blocks.
            copies[i] = new DeviceCopy(devices[i], share, (int) needed, Check.plus(needed, blocks.width));
        }
        try {
            return run(copies, written, call);
        } finally {
            Arrays.stream(copies).forEach(DeviceCopy::free);
        }
    }

    private static int run(DeviceCopy[] copies, boolean written, ToIntFunction<Pointer[]> call) {
        for (DeviceCopy copy : copies) {
            int failure = copy.upload();
            if (failure != 0) {
                return LibraryContext.failedInDriver(CUSOLVER_STATUS_ALLOC_FAILED, failure);
            }
        }
        int status = call.applyAsInt(Arrays.stream(copies).map(DeviceCopy::pointer).toArray(Pointer[]::new));
        for (int i = 0; status == 0 && i < copies.length; i++) {
            int failure = copies[i].finish(written);
            status = failure == 0 ? 0 : LibraryContext.failedInDriver(CUSOLVER_STATUS_EXECUTION_FAILED, failure);
        }
        return status;
    }
}
