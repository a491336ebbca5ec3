package ferrule.internal.algebra;

import ferrule.internal.core.Frame;
import ferrule.internal.cusolver.CusolverErrors;
import ferrule.internal.cusolverdn.CusolverDnNative;
import ferrule.internal.loader.CudaLibrary;

/** A dense cuSOLVER handle with its options. Every method needs the context to be current. */
final class Solver {
    /** The library's device code writes an {@code int} for each of the two steps. */
    static final int INFO_BYTES = 8;

    private final long handle;
    private final long options;

    Solver() {
        CudaLibrary.CUSOLVER.require();
        try (Frame frame = Frame.open("cusolverDnCreate")) {
            long at = frame.slot();
            check(CusolverDnNative.cusolverDnCreate(at), "cusolverDnCreate");
            handle = frame.getWord(at);
            int status = CusolverDnNative.cusolverDnCreateParams(at);
            if (status != 0) {
                CusolverDnNative.cusolverDnDestroy(handle);
            }
            check(status, "cusolverDnCreateParams");
            options = frame.getWord(at);
        }
    }

    /** Returns the bytes that factorising needs on the device, and then on the host. */
    long[] workspaceBytes(Operand a) {
        long n = a.layout.rows;
        try (Frame frame = Frame.open("cusolverDnXgetrf_bufferSize")) {
            long onDevice = frame.slot();
            long onHost = frame.slot();
            check(CusolverDnNative.cusolverDnXgetrf_bufferSize(handle, options, n, n, a.dataType(), a.memory.address, n,
                    a.dataType(), onDevice, onHost), frame.function());
            return new long[] {frame.getWord(onDevice), frame.getWord(onHost)};
        }
    }

    /**
     * Replaces {@code a} with its factors, and {@code b}, which is by columns, with the solution. The factors of a
     * matrix by rows are those of its transpose, which the second step undoes.
     */
    void solve(long stream, Operand a, Operand b, long pivots, long info, long[] workspaces, long[] workspaceBytes) {
        long n = a.layout.rows;
        int type = a.dataType();
        check(CusolverDnNative.cusolverDnSetStream(handle, stream), "cusolverDnSetStream");
        check(CusolverDnNative.cusolverDnXgetrf(handle, options, n, n, type, a.memory.address, n, pivots, type,
                workspaces[0], workspaceBytes[0], workspaces[1], workspaceBytes[1], info), "cusolverDnXgetrf");
        check(CusolverDnNative.cusolverDnXgetrs(handle, options, Gemm.operation(a.layout), n, b.layout.columns, type,
                a.memory.address, n, pivots, type, b.memory.address, n, info + Integer.BYTES), "cusolverDnXgetrs");
    }

    void destroy() {
        CusolverDnNative.cusolverDnDestroyParams(options);
        CusolverDnNative.cusolverDnDestroy(handle);
    }

    private static void check(int status, String function) {
        if (status != 0) {
            CusolverErrors.failed(status, function, true);
        }
    }
}
