package ferrule;

import ferrule.internal.objects.Capture;
import ferrule.internal.objects.Elements;
import ferrule.internal.objects.Memory;
import java.lang.reflect.Array;
import java.util.Objects;
import jcuda.Pointer;

/**
 * Numbers in memory that a GPU can use: a {@link DeviceArray} or a {@link PinnedArray}.
 *
 * <p>A method without a stream behaves as if it were done when it returns: it sees the effect of earlier work, and
 * later work sees its effect. A method with a stream only adds work to that stream.
 *
 * @param <A> the matching Java array, such as {@code float[]}
 */
public abstract class CudaArray<A> implements AutoCloseable {
    /** A JVM keeps the last few indexes to itself. */
    private static final int LONGEST_JAVA_ARRAY = Integer.MAX_VALUE - 8;

    final Class<A> type;
    final Memory memory;
    private final int elementSize;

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
        return memory.bytes / elementSize;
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
        memory.resource.requireOpen();
        if (length() > LONGEST_JAVA_ARRAY) {
            throw new IllegalStateException(length() + " elements do not fit in a Java array; read them in slices");
        }
        A values = type.cast(Array.newInstance(type.getComponentType(), (int) length()));
        memory.download(values, 0);
        return values;
    }

    /** Copies the content to a Java array of the same length. */
    public final void copyTo(A destination) {
        requireLength(javaLength(destination));
        memory.download(destination, 0);
    }

    /** Copies the whole content to a Java array, starting at index {@code offset} there. */
    public final void copyTo(A destination, int offset) {
        memory.download(destination, byteOffset(destination, offset));
    }

    /** Replaces the content with that of a Java array of the same length. */
    public final void copyFrom(A source) {
        requireLength(javaLength(source));
        memory.upload(source, 0);
    }

    /** Replaces the whole content with the elements of a Java array from index {@code offset} on. */
    public final void copyFrom(A source, int offset) {
        memory.upload(source, byteOffset(source, offset));
    }

    /** Replaces the content with that of an array of the same length, on any GPU. The two must not overlap. */
    public final void copyFrom(CudaArray<A> source) {
        memory.copyFrom(matching(source));
    }

    /** Adds a copy to the stream. Both arrays have the same length and the stream's GPU, and do not overlap. */
    public final void copyFrom(DeviceStream stream, CudaArray<A> source) {
        memory.copyFrom(Objects.requireNonNull(stream, "stream").queue, matching(source));
    }

    /** Sets every element. An integer type takes any whole number in its signed or unsigned range. */
    public final void fill(Number value) {
        memory.fill(type, value);
    }

    /** Adds {@link #fill(Number)} to the stream. */
    public final void fill(DeviceStream stream, Number value) {
        memory.fill(Objects.requireNonNull(stream, "stream").queue, type, value);
    }

    /** Returns the first element's address, to put in a struct or a table of pointers. */
    public final long address() {
        Capture.exposed(memory.resource);
        return memory.address;
    }

    /** Returns a pointer to the first element, for {@code jcuda.*} calls. Do not free it or use it after closing. */
    public abstract Pointer pointer();

    /** Waits for work in flight and frees the memory. If a {@link Graph} uses it, that happens with the graph. */
    @Override
    public final void close() {
        memory.resource.close();
    }

    /** Returns text such as {@code DeviceArray[1024 x float]}. */
    @Override
    public final String toString() {
        return getClass().getSimpleName() + "[" + length() + " x " + type.getComponentType() + "]";
    }

    private Memory matching(CudaArray<A> source) {
        requireType(Objects.requireNonNull(source, "source").type);
        requireLength(source.length());
        return source.memory;
    }

    private long byteOffset(A array, int offset) {
        int available = javaLength(array);
        if (offset < 0 || length() > available - offset) {
            throw new IndexOutOfBoundsException(length() + " elements from index " + offset + " are not within a Java"
                    + " array of " + available);
        }
        return (long) offset * elementSize;
    }

    private int javaLength(A array) {
        requireType(Objects.requireNonNull(array, "array").getClass());
        return Array.getLength(array);
    }

    private void requireType(Class<?> other) {
        if (other != type) {
            throw new IllegalArgumentException("Cannot copy between " + this + " and a " + other.getSimpleName());
        }
    }

    private void requireLength(long other) {
        if (other != length()) {
            throw new IllegalArgumentException("Cannot copy between " + this + " and " + other + " elements; take a"
                    + " slice of the longer one");
        }
    }
}
