package ferrule.internal.staging;

import ferrule.internal.core.ElementType;
import java.lang.reflect.Array;

/**
 * {@code cuMemcpyHtoD} and {@code cuMemcpyDtoH} for Java arrays and pageable memory, in the current context.
 *
 * <p>Each method returns the {@code CUresult}, and has the driver function's order against streams. Large copies go
 * through pinned memory on several threads. No array is pinned while CUDA runs. The driver must have been loaded.
 */
public final class StagedCopy {
    /** In place of a status: nothing was copied, and the caller is to use the driver's function. */
    public static final int NOT_STAGED = -1;

    private static final long SMALLEST_IN_ROWS = 256 << 10;

    private StagedCopy() {
    }

    public static int arrayToDevice(long device, Object primitiveArray, long byteOffset, long bytes) {
        return copyArray(true, device, primitiveArray, byteOffset, bytes);
    }

    public static int deviceToArray(Object primitiveArray, long byteOffset, long device, long bytes) {
        return copyArray(false, device, primitiveArray, byteOffset, bytes);
    }

    /** The caller has checked the extent of the host memory, and keeps its owner reachable. */
    public static int pageableToDevice(long device, long address, long bytes) {
        return StagingNative.copy(true, device, null, 0, address, bytes, CopySettings.threads());
    }

    /** The caller has checked the extent of the host memory, and keeps its owner reachable. */
    public static int deviceToPageable(long address, long device, long bytes) {
        return StagingNative.copy(false, device, null, 0, address, bytes, CopySettings.threads());
    }

    /**
     * The asynchronous copy of an array, which waits for the stream only where the driver's would. Returns the status
     * once the array has been read or filled, or {@link #NOT_STAGED}.
     */
    public static int inStream(boolean toDevice, long device, Object array, long byteOffset, long bytes, long stream) {
        if (bytes == 0) {
            return NOT_STAGED;
        }
        return StagingNative.copyInStream(toDevice, device, array, checkedElement(array, byteOffset, bytes),
                byteOffset, bytes, CopySettings.threads(), stream);
    }

    /**
     * A blocking copy between an array and rows of {@code width} bytes that lie {@code pitch} apart on the device.
     * {@code bytes} is a whole number of rows. Returns the status, or {@link #NOT_STAGED}.
     */
    public static int inRows(boolean toDevice, long device, Object array, long byteOffset, long bytes, long width,
            long pitch) {
        // Two threads must not share an element, and a pitch past CUDA's limit is for the driver to refuse.
        if (bytes < SMALLEST_IN_ROWS || (byteOffset | width) % ElementType.of(array).size != 0
                || pitch > Integer.MAX_VALUE) {
            return NOT_STAGED;
        }
        return StagingNative.copyRows(toDevice, device, array, checkedElement(array, byteOffset, bytes), byteOffset,
                bytes, CopySettings.threads(), (int) width, (int) pitch);
    }

    /**
     * To be called before {@code context} is destroyed, reset or released. It may have pinned memory that a copy in
     * another context is using; this waits for that copy to let go.
     */
    public static void contextEnding(long context) {
        if (CopySettings.areApplied()) {
            StagingNative.contextEnding(context);
        }
    }

    /** Frees the unused blocks whose context has ended and, if asked, those that the current context has pinned. */
    public static void releaseIdleBlocks(boolean alsoOfCurrentContext) {
        if (CopySettings.areApplied()) {
            StagingNative.releaseIdleBlocks(alsoOfCurrentContext);
        }
    }

    /** Asks up to this many more threads to run a task that shares out a copy. */
    public static void recruit(long most, Runnable task) {
        for (long left = Math.min(most, CopySettings.threads() - 1); left > 0 && CopyThreads.offer(task);) {
            left--;
        }
    }

    /** How much memory the pool holds. */
    public static long poolBytes() {
        return CopySettings.areApplied() ? StagingNative.poolSize() : 0;
    }

    private static int copyArray(boolean toDevice, long device, Object array, long byteOffset, long bytes) {
        return StagingNative.copy(toDevice, device, array, checkedElement(array, byteOffset, bytes), byteOffset, bytes,
                CopySettings.threads());
    }

    private static int checkedElement(Object array, long byteOffset, long bytes) {
        ElementType element = ElementType.of(array);
        long size = (long) Array.getLength(array) * element.size;
        if (byteOffset < 0 || bytes < 0 || bytes > size - byteOffset) {
            throw new IllegalArgumentException(
                    bytes + " bytes at offset " + byteOffset + " do not fit in an array of " + size + " bytes");
        }
        return element.ordinal();
    }
}
