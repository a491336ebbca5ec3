package ferrule.internal.transfer;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.memory.Buffers;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The remaining elements of a buffer. */
public final class BufferData {
    private static final List<Kind<?>> KINDS = Arrays.asList(
            new Kind<>(ByteBuffer.class, byte[].class, bytes -> bytes, ByteBuffer::duplicate, ByteBuffer::order,
                    ByteBuffer::put),
            new Kind<>(FloatBuffer.class, float[].class, ByteBuffer::asFloatBuffer, FloatBuffer::duplicate,
                    FloatBuffer::order, FloatBuffer::put),
            new Kind<>(IntBuffer.class, int[].class, ByteBuffer::asIntBuffer, IntBuffer::duplicate,
                    IntBuffer::order, IntBuffer::put),
            new Kind<>(DoubleBuffer.class, double[].class, ByteBuffer::asDoubleBuffer, DoubleBuffer::duplicate,
                    DoubleBuffer::order, DoubleBuffer::put),
            new Kind<>(LongBuffer.class, long[].class, ByteBuffer::asLongBuffer, LongBuffer::duplicate,
                    LongBuffer::order, LongBuffer::put),
            new Kind<>(ShortBuffer.class, short[].class, ByteBuffer::asShortBuffer, ShortBuffer::duplicate,
                    ShortBuffer::order, ShortBuffer::put),
            new Kind<>(CharBuffer.class, char[].class, ByteBuffer::asCharBuffer, CharBuffer::duplicate,
                    CharBuffer::order, CharBuffer::put));

    private BufferData() {
    }

    /** The class of the Java array whose elements the buffer has. */
    public static Class<?> arrayType(Buffer buffer) {
        return kindOf(buffer).arrayType;
    }

    /** The buffer's own methods do the copying, so they put its bytes in order, and notice if its memory is gone. */
    public static HostData of(Buffer buffer) {
        int size = Buffers.elementSize(buffer);
        int first = buffer.position();
        if (buffer.hasArray()) {
            return HostData.ofArray(buffer.array(), (long) (buffer.arrayOffset() + first) * size);
        }
        // Only the caller may use a confined buffer, or close it. Other threads get a view of its memory.
        boolean confined = SegmentData.isConfined(buffer);
        long base = confined ? NativeMemory.addressOf(buffer) + (long) first * size : 0;
        Kind<?> kind = kindOf(buffer);
        return (toNative, offset, address, bytes) -> {
            Buffer own = confined ? kind.view.apply(NativeMemory.view(base + offset, bytes).order(kind.order(buffer)))
                    : kind.duplicate(buffer);
            int start = confined ? 0 : first + (int) (offset / size);
            own.limit(start + bytes / size).position(start);
            Buffer other = kind.view.apply(NativeMemory.view(address, bytes));
            kind.put(toNative ? other : own, toNative ? own : other);
        };
    }

    private static Kind<?> kindOf(Buffer buffer) {
        return KINDS.stream().filter(kind -> kind.type.isInstance(buffer)).findAny().get();
    }

    /** What the classes of buffers have in common, but do not declare in {@link Buffer}. */
    private static final class Kind<B extends Buffer> {
        final Class<B> type;
        final Class<?> arrayType;
        final Function<ByteBuffer, B> view;
        final Function<B, B> duplicate;
        final Function<B, ByteOrder> order;
        final BiConsumer<B, B> put;

        Kind(Class<B> type, Class<?> arrayType, Function<ByteBuffer, B> view, Function<B, B> duplicate,
                Function<B, ByteOrder> order, BiConsumer<B, B> put) {
            this.type = type;
            this.arrayType = arrayType;
            this.view = view;
            this.duplicate = duplicate;
            this.order = order;
            this.put = put;
        }

        Buffer duplicate(Buffer buffer) {
            return duplicate.apply(type.cast(buffer));
        }

        ByteOrder order(Buffer buffer) {
            return order.apply(type.cast(buffer));
        }

        void put(Buffer to, Buffer from) {
            put.accept(type.cast(to), type.cast(from));
        }
    }
}
