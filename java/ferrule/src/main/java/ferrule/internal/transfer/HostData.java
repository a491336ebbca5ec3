package ferrule.internal.transfer;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.staging.StagedCopy;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Data on the host that has the size of the array at the copy's other end. Several threads may use it at once. */
public interface HostData {
    /** Moves whole elements, from {@code offset} bytes into the data on, to native memory or from it. */
    void move(boolean toNative, long offset, long address, int bytes);

    /** Does a whole large copy in a way of its own. Returns the status, or {@link StagedCopy#NOT_STAGED}. */
    default int stage(boolean toDevice, long device, long bytes, long stream) {
        return StagedCopy.NOT_STAGED;
    }

    /** The caller has checked the range. */
    static HostData ofArray(Object array, long start) {
        return new HostData() {
            @Override
            public void move(boolean toNative, long offset, long address, int bytes) {
                if (toNative) {
                    NativeMemory.fromArray(address, array, start + offset, bytes);
                } else {
                    NativeMemory.toArray(array, start + offset, address, bytes);
                }
            }

            @Override
            public int stage(boolean toDevice, long device, long bytes, long stream) {
                return StagedCopy.inStream(toDevice, device, array, start, bytes, stream);
            }
        };
    }

    /** Reads and writes go straight to pinned memory. A mapping would crash the JVM if the file shrank. */
    static HostData ofFile(FileChannel file, long start) {
        return (toNative, offset, address, bytes) -> {
            try {
                for (ByteBuffer piece = NativeMemory.view(address, bytes); piece.hasRemaining();) {
                    long at = start + offset + piece.position();
                    if ((toNative ? file.read(piece, at) : file.write(piece, at)) < 0) {
                        throw new EOFException("The file has shrunk to " + file.size() + " bytes");
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }
}
