package ferrule;

import ferrule.internal.objects.Elements;
import ferrule.internal.objects.Fills;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Transfers;
import ferrule.internal.transfer.Half;
import ferrule.internal.transfer.HostData;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import jcuda.Pointer;

/**
 * Numbers in memory that a GPU can use: a {@link DeviceArray} or a {@link PinnedArray}.
 *
 * <p>A method without a stream behaves as if it were done when it returns: it sees the effect of earlier work, and
 * later work sees its effect. It works in the array's {@link Scope}, or else in the default stream. A method with a
 * stream only adds work to that stream.
 *
 * @param <A> the matching Java array, such as {@code float[]}
 */
public abstract class CudaArray<A> implements AutoCloseable {
    /** A JVM keeps the last few indexes to itself. */
    private static final int LONGEST_JAVA_ARRAY = Integer.MAX_VALUE - 8;

    final Class<A> type;
    final Memory memory;
    final int elementSize;

    CudaArray(Class<A> type, Memory memory) {
        this.type = type;
        this.memory = memory;
        this.elementSize = Elements.size(type);
    }

    /** Returns null for a kernel argument that is no array. */
    static Memory memoryOf(Object argument) {
        return argument instanceof CudaArray ? ((CudaArray<?>) argument).memory : null;
    }

    /** Returns the number of elements. */
    public final long length() {
        return memory.bytes >> Integer.numberOfTrailingZeros(elementSize);
    }

    /**
     * Returns a view of the elements from index {@code from} up to but not including {@code to}. It closes with the
     * whole array and need not be closed itself; closing it frees nothing.
     */
    public abstract CudaArray<A> slice(long from, long to);

    final Memory sliceOfMemory(long from, long to) {
        if (from < 0 || from > to || to > length()) {
            throw new IndexOutOfBoundsException("The slice from " + from + " to " + to + " is not within an array of "
                    + length() + " elements");
        }
        return memory.slice(from * elementSize, (to - from) * elementSize);
    }

    /** Returns the content as a new Java array. Read an array that is too long for one in slices. */
    public final A toArray() {
        Object values = Array.newInstance(type.getComponentType(), javaLength());
        Transfers.copy(memory, HostData.ofArray(values, 0), false);
        return presented(values);
    }

    A presented(Object values) {
        return type.cast(values);
    }

    final int javaLength() {
        memory.resource.requireOpen();
        if (length() > LONGEST_JAVA_ARRAY) {
            throw new IllegalStateException(length() + " elements do not fit in a Java array; read them in slices");
        }
        return (int) length();
    }

    /** Copies the content to a Java array of the same length. */
    public final void copyTo(A destination) {
        Transfers.copy(memory, HostEnds.whole(this, destination, true), false);
    }

    /** Copies the whole content to a Java array, starting at index {@code offset} there. */
    public final void copyTo(A destination, int offset) {
        Transfers.copy(memory, HostEnds.from(this, destination, offset, true), false);
    }

    /** Copies the content to a buffer, as {@link #copyFrom(Buffer)} does from one. */
    public final void copyTo(Buffer destination) {
        Transfers.copy(memory, HostEnds.buffer(this, destination, true), false);
    }

    /** Writes the content's bytes to a file from a position on. The file is created if need be, and never shortened. */
    public final void copyTo(Path file, long position) {
        HostEnds.copyFile(this, file, position, false);
    }

    /** Copies the content's bytes to a {@code java.lang.foreign.MemorySegment} of the same size. */
    public final void copyToSegment(Object segment) {
        Transfers.copy(memory, HostEnds.segment(this, segment, true), false);
    }

    /** Replaces the content with that of a Java array of the same length. */
    public final void copyFrom(A source) {
        Transfers.copy(memory, HostEnds.whole(this, source, false), true);
    }

    /** Replaces the whole content with the elements of a Java array from index {@code offset} on. */
    public final void copyFrom(A source, int offset) {
        Transfers.copy(memory, HostEnds.from(this, source, offset, false), true);
    }

    /**
     * Replaces the content with the remaining elements of a buffer, whose position stays. It has this array's element
     * type and length, or is a {@code ByteBuffer} in native order with the array's bytes.
     */
    public final void copyFrom(Buffer source) {
        Transfers.copy(memory, HostEnds.buffer(this, source, false), true);
    }

    /**
     * Replaces the content with a file's bytes from a position on, which are in little-endian order.
     *
     * @throws java.io.UncheckedIOException if the file cannot be read, or is too short
     */
    public final void copyFrom(Path file, long position) {
        HostEnds.copyFile(this, file, position, true);
    }

    /** Replaces the content with the bytes of a {@code java.lang.foreign.MemorySegment} of the same size. */
    public final void copyFromSegment(Object segment) {
        Transfers.copy(memory, HostEnds.segment(this, segment, false), true);
    }

    /** The format of a {@link Float16Array} or a {@link BFloat16Array}; otherwise null. */
    Half half() {
        return null;
    }

    final void copyFloats(float[] values, boolean toDevice) {
        requireLength(Objects.requireNonNull(values, "array").length);
        Transfers.copy(memory, half().converting(values), toDevice);
    }

    /** Replaces the content with that of an array of the same length, on any GPU. The two must not overlap. */
    public final void copyFrom(CudaArray<A> source) {
        Fills.copy(memory, matching(source));
    }

    /** Adds a copy to the stream. Both arrays have the same length and the stream's GPU, and do not overlap. */
    public final void copyFrom(DeviceStream stream, CudaArray<A> source) {
        Fills.copy(memory, matching(source), Objects.requireNonNull(stream, "stream").queue);
    }

    /** Sets every element. An integer type takes any whole number in its signed or unsigned range. */
    public final void fill(Number value) {
        Fills.fill(memory, bits(value), elementSize);
    }

    /** Adds {@link #fill(Number)} to the stream. */
    public final void fill(DeviceStream stream, Number value) {
        Fills.fill(memory, Objects.requireNonNull(stream, "stream").queue, bits(value), elementSize);
    }

    private long bits(Number value) {
        return half() == null ? Elements.bits(type, value)
                : half().toBits(Objects.requireNonNull(value, "value").floatValue());
    }

    /** Returns the first element's address, to put in a struct or a table of pointers. */
    public final long address() {
        return memory.expose();
    }

    /** Returns a pointer to the first element, for {@code jcuda.*} calls. Do not free it or use it after closing. */
    public abstract Pointer pointer();

    /** Gives the memory back, for reuse once no work in flight and no {@link Graph} uses it. This does not wait. */
    @Override
    public final void close() {
        memory.resource.close();
    }

    /** Returns text such as {@code DeviceArray[1024 x float]}. */
    @Override
    public final String toString() {
        return getClass().getSimpleName() + "[" + length() + " x " + elementName() + "]";
    }

    private String elementName() {
        return half() == null ? type.getComponentType().getName() : half().name().toLowerCase(Locale.ROOT);
    }

    private Memory matching(CudaArray<A> source) {
        requireType(Objects.requireNonNull(source, "source").type);
        if (half() != null && source.half() != null && half() != source.half()) {
            throw new IllegalArgumentException("Cannot copy between " + this + " and " + source);
        }
        requireLength(source.length());
        return source.memory;
    }

    final void requireType(Class<?> other) {
        if (other != type) {
            throw new IllegalArgumentException("Cannot copy between " + this + " and a " + other.getSimpleName());
        }
    }

    final void requireLength(long other) {
        if (other != length()) {
            throw new IllegalArgumentException("Cannot copy between " + this + " and " + other + " elements; take a"
                    + " slice of the longer one");
        }
    }
}
