package ferrule;

import ferrule.internal.memory.Buffers;
import ferrule.internal.objects.Allocations;
import ferrule.internal.objects.Elements;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.objects.Transfers;
import ferrule.internal.transfer.BufferData;
import ferrule.internal.transfer.HostData;
import ferrule.internal.transfer.SegmentData;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.function.Function;

/** Checks that the host's end of a copy fits an array. {@code written} says that the copy goes to the host. */
final class HostEnds {
    private HostEnds() {
    }

    static HostData whole(CudaArray<?> array, Object values, boolean written) {
        if (SegmentData.isSegment(Objects.requireNonNull(values, "array"))) {
            return segment(array, values, written);
        }
        array.requireType(values.getClass());
        array.requireLength(Array.getLength(values));
        return HostData.ofArray(values, 0);
    }

    static HostData from(CudaArray<?> array, Object values, int offset, boolean written) {
        boolean isSegment = SegmentData.isSegment(Objects.requireNonNull(values, "array"));
        array.requireType(isSegment ? byte[].class : values.getClass());
        long available = isSegment ? SegmentData.byteSize(values) : Array.getLength(values);
        if (offset < 0 || array.length() > available - offset) {
            throw new IndexOutOfBoundsException(array.length() + " elements from index " + offset + " are not within a"
                    + " Java array of " + available);
        }
        return isSegment ? SegmentData.of(values, offset, written)
                : HostData.ofArray(values, (long) offset * array.elementSize);
    }

    static HostData buffer(CudaArray<?> array, Buffer buffer, boolean written) {
        if (Objects.requireNonNull(buffer, "buffer") instanceof ByteBuffer) {
            requireBytes(array, buffer.remaining(), "buffer");
            if (array.elementSize > 1 && ((ByteBuffer) buffer).order() != ByteOrder.nativeOrder()) {
                throw new IllegalArgumentException("The ByteBuffer is big-endian, as Java's are by default and after"
                        + " slice or duplicate, but " + array + " is not. Call order(ByteOrder.nativeOrder()) if the"
                        + " bytes are meant as they are, or pass a view such as asFloatBuffer() to have them swapped");
            }
        } else {
            array.requireType(BufferData.arrayType(buffer));
            array.requireLength(buffer.remaining());
        }
        if (written && buffer.isReadOnly()) {
            throw new IllegalArgumentException("Cannot copy to a buffer that is read-only");
        }
        return BufferData.of(buffer);
    }

    static HostData segment(CudaArray<?> array, Object segment, boolean written) {
        requireBytes(array, SegmentData.byteSize(segment), "segment");
        return SegmentData.of(segment, 0, written);
    }

    private static void requireBytes(CudaArray<?> array, long bytes, String kind) {
        if (bytes != array.memory.bytes) {
            throw new IllegalArgumentException("Cannot copy between " + array + " of " + array.memory.bytes
                    + " bytes and"
                    + " a " + kind + " of " + bytes + "; take a slice of the longer one");
        }
    }

    static void copyFile(CudaArray<?> array, Path path, long position, boolean toDevice) {
        long bytes = array.memory.bytes;
        if (position < 0 || position > Long.MAX_VALUE - bytes) {
            throw new IllegalArgumentException("A file has no position " + position);
        }
        array.memory.resource.requireOpen();
        try (FileChannel file = toDevice ? FileChannel.open(Objects.requireNonNull(path, "file"))
                : FileChannel.open(Objects.requireNonNull(path, "file"), StandardOpenOption.WRITE,
                        StandardOpenOption.CREATE)) {
            if (toDevice && file.size() - position < bytes) {
                throw new EOFException(array + " needs " + bytes + " bytes from position " + position + ", but the file"
                        + " has " + file.size());
            }
            Transfers.copy(array.memory, HostData.ofFile(file, position), toDevice);
        } catch (IOException e) {
            throw failure(path, toDevice, e);
        } catch (UncheckedIOException e) {
            throw failure(path, toDevice, e.getCause());
        }
    }

    private static UncheckedIOException failure(Path path, boolean reading, IOException cause) {
        return new UncheckedIOException("Cannot " + (reading ? "read " : "write ") + path + ": " + cause, cause);
    }

    /** Makes an array with the content of a Java array or a buffer. */
    static <T extends DeviceArray<?>> T copyOf(Queue home, Object values, Function<Memory, T> maker) {
        Objects.requireNonNull(values, "values");
        long bytes = values instanceof Buffer
                ? (long) ((Buffer) values).remaining() * Buffers.elementSize((Buffer) values)
                : SegmentData.isSegment(values) ? SegmentData.byteSize(values)
                : Elements.size(values.getClass()) * (long) Array.getLength(values);
        T array = maker.apply(Allocations.onDevice(home, bytes, false));
        Allocations.initialized(array.memory, () -> Transfers.copy(array.memory,
                values instanceof Buffer ? buffer(array, (Buffer) values, false) : whole(array, values, false), true));
        return array;
    }
}
