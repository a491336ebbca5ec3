package ferrule.internal.cusolverrf;

import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.Pointer;
import jcuda.jcusolver.cusolverRfHandle;

/** The library hands out factors in memory that its caller must {@code free}. Java gets them in direct buffers. */
final class ExtractedFactors {
    private ExtractedFactors() {
    }

    /** The pointers keep their bare addresses if the handle's order is not known. */
    static void adopt(Frame frame, cusolverRfHandle handle, long entriesAt, Pointer starts, Pointer indices,
            Pointer values) {
        int order = Refactorizations.order(handle);
        if (order > 0) {
            long entries = frame.getInt(frame.copyOf(entriesAt, Integer.BYTES));
            moveToBuffer(starts, (order + 1L) * Integer.BYTES);
            moveToBuffer(indices, entries * Integer.BYTES);
            moveToBuffer(values, entries * Double.BYTES);
        }
    }

    private static void moveToBuffer(Pointer pointer, long bytes) {
        long address = Handles.value(pointer);
        if (address != 0 && bytes >= 0 && bytes <= Integer.MAX_VALUE) {
            ByteBuffer buffer = ByteBuffer.allocateDirect((int) bytes).order(ByteOrder.nativeOrder());
            buffer.duplicate().put(NativeMemory.view(address, (int) bytes));
            Internals.OF.copy(Pointer.to(buffer), pointer);
            NativeMemory.freeForeign(address);
        }
    }
}
