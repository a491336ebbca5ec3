package ferrule.internal.core;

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
        return allocation != null ? allocation.size : Internals.OF.buffer(pointer).capacity();
    }

    public static ByteBuffer window(Pointer pointer, long offset, long size) {
        Handles.optional(pointer, FUNCTION, "the memory");
        Check.extent(offset, size, viewableBytes(pointer), FUNCTION, "the view");
        if (size > Integer.MAX_VALUE) {
            throw Check.wrong(FUNCTION, "the view", "would have " + size + " bytes, but a ByteBuffer holds less than"
                    + " 2 GiB; take windows with getByteBuffer(byteOffset, byteSize)");
        }
        Lifetime allocation = allocationOf(pointer);
        if (allocation != null) {
            return NativeMemory.view(allocation.value + offset, (int) size);
        }
        ByteBuffer window = ((ByteBuffer) Internals.OF.buffer(pointer)).duplicate();
        ((Buffer) window).clear().position((int) offset).limit((int) (offset + size));
        return window.slice().order(ByteOrder.nativeOrder());
    }

    private static Lifetime allocationOf(Pointer pointer) {
        return Internals.OF.value(pointer) == 0 ? null : Internals.OF.lifetime(pointer);
    }
}
