package jcuda;

import ferrule.internal.core.Abi;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.memory.Buffers;
import ferrule.internal.memory.HostMemory;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * A native address, a Java array, a direct buffer or a list of other pointers, plus an offset in bytes.
 *
 * <p>A pointer refers to its array or buffer and does not copy it: CUDA sees what it holds at the time of the call.
 */
public class Pointer extends NativePointerObject {
    // Clients read these three fields by reflection and from JNI: their names, types and meaning are fixed.
    // There are no others, because allocating these objects is most of what Java adds to a launch.
    private long byteOffset;
    private Buffer buffer;
    private NativePointerObject[] pointers;

    /** Creates the null pointer. */
    public Pointer() {
    }

    /** Wraps an address that came from elsewhere. Ferrule cannot check what is done with it. */
    protected Pointer(long nativePointerValue) {
        super(nativePointerValue);
    }

    /** Points where {@code other} points. */
    protected Pointer(Pointer other) {
        this(other, 0);
    }

    /** Points {@code byteOffset} bytes past where {@code other} points. */
    protected Pointer(Pointer other, long byteOffset) {
        super(other);
        this.byteOffset = other.byteOffset + byteOffset;
        this.buffer = other.buffer;
        this.pointers = other.pointers;
    }

    private Pointer(Buffer buffer, NativePointerObject[] pointers) {
        this.buffer = buffer;
        this.pointers = pointers;
    }

    /**
     * With the buffer made before the pointer, the JIT stores it without the collector's barriers. It takes any object,
     * or verifying this class would load every class of buffer at each start.
     */
    private static Pointer over(Object buffer) {
        return new Pointer((Buffer) buffer, null);
    }

    public static Pointer to(byte[] values) {
        return over(ByteBuffer.wrap(values));
    }

    public static Pointer to(char[] values) {
        return over(CharBuffer.wrap(values));
    }

    public static Pointer to(short[] values) {
        return over(ShortBuffer.wrap(values));
    }

    public static Pointer to(int[] values) {
        return over(IntBuffer.wrap(values));
    }

    public static Pointer to(float[] values) {
        return over(FloatBuffer.wrap(values));
    }

    public static Pointer to(long[] values) {
        return over(LongBuffer.wrap(values));
    }

    public static Pointer to(double[] values) {
        return over(DoubleBuffer.wrap(values));
    }

    /**
     * Points to the start of a direct buffer, or of the array behind a heap buffer. The position does not count.
     *
     * @throws IllegalArgumentException if the buffer is null, or is neither direct nor backed by a writable array
     */
    public static Pointer to(Buffer buffer) {
        if (buffer == null || !buffer.isDirect() && !buffer.hasArray()) {
            throw new IllegalArgumentException("Pointer.to: the buffer must be direct or have a writable array");
        }
        Pointer pointer = new Pointer(buffer, null);
        if (buffer.isDirect()) {
            pointer.ferruleAssign(0, HostMemory.allocationBehind(buffer));
        }
        return pointer;
    }

    /** Points to the buffer's position; otherwise as {@link #to(Buffer)}. */
    public static Pointer toBuffer(Buffer buffer) {
        Pointer pointer = to(buffer);
        long index = (long) buffer.position() + (buffer.isDirect() ? 0 : buffer.arrayOffset());
        pointer.byteOffset = index * Buffers.elementSize(buffer);
        if (buffer instanceof ByteBuffer && !buffer.isDirect()) {
            // Views count from where the offset does.
            pointer.buffer = ByteBuffer.wrap(((ByteBuffer) buffer).array());
        }
        return pointer;
    }

    /** Points to a C array of the given addresses or handles. What CUDA writes to it goes back to its elements. */
    public static Pointer to(NativePointerObject... pointers) {
        if (pointers == null) {
            throw new IllegalArgumentException("Pointer.to: pointers is null");
        }
        return new Pointer(null, pointers);
    }

    /** Returns a pointer {@code byteOffset} bytes further on. */
    public Pointer withByteOffset(long byteOffset) {
        return new Pointer(this, byteOffset);
    }

    /**
     * Returns a view, in native byte order, of pinned or managed memory or of this pointer's {@code ByteBuffer} or
     * {@code byte[]}. The view must not be used once the memory is freed.
     *
     * @param byteOffset counted from the start of the allocation, not from this pointer's offset
     * @param byteSize less than 2 GiB
     * @return the view, or null for any other kind of pointer
     * @throws ArithmeticException if the size is 2 GiB or more, or the view ends past both the memory and 2 GiB
     */
    public ByteBuffer getByteBuffer(long byteOffset, long byteSize) {
        return buffer instanceof ByteBuffer ? Buffers.window(this, byteOffset, byteSize) : null;
    }

    /** Returns a view of the whole allocation, which must be under 2 GiB; see {@link #getByteBuffer(long, long)}. */
    public ByteBuffer getByteBuffer() {
        return buffer instanceof ByteBuffer ? Buffers.window(this, 0, Buffers.viewableBytes(this)) : null;
    }

    /** Returns how far this pointer lies past the start of its memory. */
    protected long getByteOffset() {
        return byteOffset;
    }

    @Override
    public String toString() {
        String target = pointers != null ? "pointers=" + pointers.length
                : buffer != null && ferruleValue() == 0 ? "buffer=" + buffer.getClass().getSimpleName()
                : "nativePointer=0x" + Long.toHexString(ferruleValue());
        return "Pointer[" + target + ",byteOffset=" + byteOffset + "]";
    }

    /** Shows the private state to Ferrule's other packages, without adding to the public API. */
    private static final class Access extends ferrule.internal.lifetime.Internals {
        @Override
        public long value(NativePointerObject handle) {
            return handle.ferruleValue();
        }

        @Override
        public Lifetime lifetime(NativePointerObject handle) {
            return handle.ferruleLifetime();
        }

        @Override
        public void assign(NativePointerObject handle, long value, Lifetime lifetime, ByteBuffer view) {
            handle.ferruleAssign(value, lifetime);
            if (handle instanceof Pointer) {
                Pointer pointer = (Pointer) handle;
                pointer.byteOffset = 0;
                pointer.buffer = view;
                pointer.pointers = null;
            }
        }

        @Override
        public void copy(Pointer from, Pointer to) {
            to.ferruleAssign(from.ferruleValue(), from.ferruleLifetime());
            to.byteOffset = from.byteOffset;
            to.buffer = from.buffer;
            to.pointers = from.pointers;
        }

        @Override
        public long offset(Pointer pointer) {
            return pointer.byteOffset;
        }

        @Override
        public Buffer buffer(Pointer pointer) {
            return pointer.buffer;
        }

        @Override
        public Object array(Pointer pointer) {
            return pointer.buffer == null || pointer.buffer.isDirect() ? null : pointer.buffer.array();
        }

        @Override
        public NativePointerObject[] list(Pointer pointer) {
            return pointer.pointers;
        }

        @Override
        public long capacity(Pointer pointer) {
            if (pointer.pointers != null) {
                return (long) pointer.pointers.length * Abi.WORD;
            }
            return pointer.buffer == null || pointer.ferruleValue() != 0 ? 0 : Buffers.bytesBehind(pointer.buffer);
        }
    }
}
