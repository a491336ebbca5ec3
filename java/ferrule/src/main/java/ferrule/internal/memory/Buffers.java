package ferrule.internal.memory;

import ferrule.internal.core.Check;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.lifetime.Lifetime;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import jcuda.Pointer;

/** Sizes of NIO buffers, and the views that a pointer answers. */
public final class Buffers {
    private static final String FUNCTION = "Pointer.getByteBuffer";

    private Buffers() {
    }

    public static int elementSize(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return 1;
        }
        if (buffer instanceof ShortBuffer || buffer instanceof CharBuffer) {
            return 2;
        }
        return buffer instanceof LongBuffer || buffer instanceof DoubleBuffer ? 8 : 4;
    }

    /** The size of a direct buffer, or of the whole array behind a heap buffer. */
    public static long bytesBehind(Buffer buffer) {
        return (long) elementSize(buffer) * (buffer.isDirect() ? buffer.capacity() : Array.getLength(buffer.array()));
    }

    public static long viewableBytes(Pointer pointer) {
        Lifetime allocation = allocationOf(pointer);
        return allocation != null ? allocation.size : Pointers.buffer(pointer).capacity();
    }

    public static ByteBuffer window(Pointer pointer, long offset, long size) {
        Handles.optional(pointer, FUNCTION, "the memory");
        long available = viewableBytes(pointer);
        boolean inside = (offset | size) >= 0 && size <= available - offset;
        if (size != (int) size || !inside && (offset != (int) offset || offset + size != (int) (offset + size))) {
            // Where JCuda's conversions to int overflow.
            throw new ArithmeticException(FUNCTION + ": cannot view " + size + " bytes at offset " + offset + " of "
                    + available + ". A ByteBuffer holds less than 2 GiB; view larger memory in windows, with"
                    + " getByteBuffer(byteOffset, byteSize)");
        }
        Check.extent(offset, size, available, FUNCTION, "the view");
        Lifetime allocation = allocationOf(pointer);
        if (allocation != null) {
            return NativeMemory.view(allocation.value + offset, (int) size);
        }
        ByteBuffer window = ((ByteBuffer) Pointers.buffer(pointer)).duplicate();
        ((Buffer) window).clear().position((int) offset).limit((int) (offset + size));
        return window.slice().order(ByteOrder.nativeOrder());
    }

    private static Lifetime allocationOf(Pointer pointer) {
        return Internals.OF.value(pointer) == 0 ? null : Internals.OF.lifetime(pointer);
    }
}
