package ferrule.internal.cusolversp;

import ferrule.internal.core.Frame;
import ferrule.internal.math.MemoryPlace;
import jcuda.Pointer;

/** The host workspace of {@code cusolverSpXcsrpermHost}, whose size is no parameter of the call. */
final class Permutations {
    private Permutations() {
    }

    /** Arguments that the query refuses need no workspace, since the call refuses them too. */
    static long workspace(Frame frame, long handle, int rows, int columns, int entries, long descriptor,
            long startsAt, long indicesAt, long rowOrderAt, long columnOrderAt, Pointer workspace) {
        long bytesAt = frame.slot();
        int status = CusolverSpNative.cusolverSpXcsrperm_bufferSizeHost(handle, rows, columns, entries, descriptor,
                startsAt, indicesAt, rowOrderAt, columnOrderAt, bytesAt);
        return MemoryPlace.HOST.destination(frame, workspace, "pBuffer", status == 0 ? frame.getWord(bytesAt) : 0);
    }
}
