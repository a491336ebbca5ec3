package ferrule.internal.copy;

import java.lang.reflect.Array;

/**
 * {@code cuMemcpyHtoD} and {@code cuMemcpyDtoH} for Java arrays and pageable memory, in the current context.
 *
 * <p>Each method returns the {@code CUresult}, and has the driver function's order against streams. Large copies go
 * through pinned memory on several threads. No array is ever pinned. The driver must have been loaded.
 */
public final class StagedCopy {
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
     * To be called before {@code context} is destroyed, reset or released. It may have pinned memory that a copy in
     * another context is using; this waits for that copy to let go.
     */
    public static void contextEnding(long context) {
        if (CopySettings.areApplied()) {
            StagingNative.contextEnding(context);
        }
    }

    /** How much memory the pool holds. */
    public static long poolBytes() {
        return CopySettings.areApplied() ? StagingNative.poolSize() : 0;
    }

    private static int copyArray(boolean toDevice, long device, Object array, long byteOffset, long bytes) {
        ElementType element = ElementType.of(array);
        long size = (long) Array.getLength(array) * element.size;
        if (byteOffset < 0 || bytes < 0 || bytes > size - byteOffset) {
            throw new IllegalArgumentException(
                    bytes + " bytes at offset " + byteOffset + " do not fit in an array of " + size + " bytes");
        }
        return StagingNative.copy(toDevice, device, array, element.ordinal(), byteOffset, bytes,
                CopySettings.threads());
    }
}
