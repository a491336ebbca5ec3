package ferrule.internal.core;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The entries of the bridge's {@code memory} module. They check no address or extent: their callers do. */
public final class NativeMemory {
    private NativeMemory() {
    }

    /** Returns zeroed memory, or throws {@link OutOfMemoryError}. */
    static native long allocate(long bytes);

    static native void free(long address, long bytes);

    /** Frees what a library got from C's {@code malloc}. Not on Windows, where each library may have its own heap. */
    public static native void freeForeign(long address);

    public static native void copy(long to, long from, long bytes);

    public static native long stringLength(long address);

    public static native long addressOf(Buffer direct);

    /** Returns the file's content, or null if it cannot be read. */
    public static native byte[] readFile(String path);

    private static native ByteBuffer wrap(long address, int bytes);

    private static native void transfer(boolean intoArray, Object array, int element, long byteOffset, long address,
            long bytes);

    public static ByteBuffer view(long address, int bytes) {
        return wrap(address, bytes).order(ByteOrder.nativeOrder());
    }

    public static void fromArray(long address, Object array, long byteOffset, long bytes) {
        transfer(false, array, ElementType.of(array).ordinal(), byteOffset, address, bytes);
    }

    public static void toArray(Object array, long byteOffset, long address, long bytes) {
        transfer(true, array, ElementType.of(array).ordinal(), byteOffset, address, bytes);
    }

    public static byte[] bytesAt(long address, int count) {
        byte[] bytes = new byte[count];
        toArray(bytes, 0, address, count);
        return bytes;
    }
}
