package ferrule.internal.cublas;

import ferrule.internal.core.Check;
import ferrule.internal.driver.copies.LinearCopies;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.DeviceExtents;
import ferrule.internal.math.LibraryContext;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import ferrule.internal.memory.Rows;
import ferrule.internal.staging.StagedCopy;
import jcuda.Pointer;
import jcuda.jcublas.cublasStatus;
import jcuda.runtime.cudaStream_t;

/** The host end of cuBLAS's vector and matrix copies. A vector is a matrix of one row. */
final class Transfers {
    private static final int NO_SHORTCUT = -1;
    private static final long SMALLEST_SHORTCUT = 64 * 1024;

    private Transfers() {
    }

    static Rows vector(long n, long elementSize, long stride) {
        return matrix(1, n, elementSize, stride);
    }

    static Rows matrix(long rows, long columns, long elementSize, long leading) {
        return new Rows(0, Check.times(rows, elementSize), columns, 1, Check.times(leading, elementSize), 0);
    }

    /** A large array without gaps takes the driver's staged copy, which spares it a copy to native memory. */
    static int toDevice(String function, long rows, long columns, long elementSize, Pointer host, String name,
            long hostLeading, Pointer device, long deviceLeading) {
        long bytes = solidBytes(rows, columns, elementSize, hostLeading, deviceLeading);
        return !takesShortcut(host, device, bytes) ? NO_SHORTCUT
                : status(LinearCopies.toDevice(function, Pointers.device(device, function, name), host, name, bytes));
    }

    static int toHost(String function, long rows, long columns, long elementSize, Pointer host, String name,
            long hostLeading, Pointer device, long deviceLeading) {
        long bytes = solidBytes(rows, columns, elementSize, hostLeading, deviceLeading);
        return !takesShortcut(host, device, bytes) ? NO_SHORTCUT
                : status(LinearCopies.toHost(function, host, name, Pointers.device(device, function, name), bytes));
    }

    static int inStream(String function, boolean toDevice, long rows, long columns, long elementSize, Pointer host,
            String name, long hostLeading, Pointer device, long deviceLeading, cudaStream_t stream) {
        long bytes = solidBytes(rows, columns, elementSize, hostLeading, deviceLeading);
        int staged = !takesShortcut(host, device, bytes) ? StagedCopy.NOT_STAGED
                : LinearCopies.stagedInStream(function, toDevice, Pointers.device(device, function, name), host, name,
                        bytes, Handles.optional(stream, function, "stream"));
        return staged == StagedCopy.NOT_STAGED ? NO_SHORTCUT : status(staged);
    }

    private static long solidBytes(long rows, long columns, long elementSize, long hostLeading, long deviceLeading) {
        return rows == hostLeading && rows == deviceLeading ? Check.times(Check.times(rows, columns), elementSize) : 0;
    }

    private static boolean takesShortcut(Pointer host, Pointer device, long bytes) {
        if (bytes < SMALLEST_SHORTCUT || host == null || device == null || !MemoryKind.ARRAY.is(host)
                || !MemoryKind.DEVICE.is(device) || Check.ENABLED && !DeviceExtents.holds(device, bytes)) {
            return false;
        }
        LibraryContext.ensure();
        return true;
    }

    private static int status(int ofDriver) {
        return ofDriver == 0 ? 0 : LibraryContext.failedInDriver(cublasStatus.CUBLAS_STATUS_MAPPING_ERROR, ofDriver);
    }
}
