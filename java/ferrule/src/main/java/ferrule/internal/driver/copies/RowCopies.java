package ferrule.internal.driver.copies;

import static ferrule.internal.staging.StagedCopy.NOT_STAGED;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import ferrule.internal.memory.Rows;
import ferrule.internal.staging.StagedCopy;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;

/**
 * The staged way for blocking 2D and 3D copies between a Java array without gaps and evenly pitched device memory.
 * Each method returns the status, or {@link StagedCopy#NOT_STAGED} for any other copy, and for one that looks wrong:
 * the ordinary way then has the error for it.
 */
public final class RowCopies {
    private RowCopies() {
    }

    static int staged(CUDA_MEMCPY2D c) {
        return c == null ? NOT_STAGED : staged(
                end(c.dstMemoryType, c.dstHost, c.dstDevice),
                rectangle(c.dstXInBytes, c.dstY, c.dstPitch, c.WidthInBytes, c.Height),
                end(c.srcMemoryType, c.srcHost, c.srcDevice),
                rectangle(c.srcXInBytes, c.srcY, c.srcPitch, c.WidthInBytes, c.Height));
    }

    static int staged(CUDA_MEMCPY3D c) {
        return c == null || c.srcLOD != 0 || c.dstLOD != 0 ? NOT_STAGED : staged(
                end(c.dstMemoryType, c.dstHost, c.dstDevice),
                box(c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch, c.dstHeight, c.WidthInBytes, c.Height, c.Depth),
                end(c.srcMemoryType, c.srcHost, c.srcDevice),
                box(c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch, c.srcHeight, c.WidthInBytes, c.Height, c.Depth));
    }

    /** Null unless it is a Java array or device memory, and the memory type says so. */
    private static Pointer end(int memoryType, Pointer host, Pointer device) {
        if (memoryType == CU_MEMORYTYPE_HOST) {
            return MemoryKind.ARRAY.is(host) ? host : null;
        }
        return memoryType == CU_MEMORYTYPE_DEVICE && MemoryKind.DEVICE.is(device) ? device : null;
    }

    /** Null if it is empty or overhangs its rows. */
    public static Rows rectangle(long x, long y, long pitch, long width, long height) {
        return box(x, y, 0, pitch, Check.plus(y, height), width, height, 1);
    }

    /** Null if it is empty or overhangs its rows or slices. */
    public static Rows box(long x, long y, long z, long pitch, long sliceHeight, long width, long height, long depth) {
        boolean fits = (x | y | z) >= 0 && width > 0 && height > 0 && depth > 0 && Check.plus(x, width) <= pitch
                && Check.plus(y, height) <= sliceHeight;
        return fits ? PitchedCopies.rows(x, y, z, pitch, sliceHeight, width, height, depth) : null;
    }

    /** Any argument may be null. */
    public static int staged(Pointer to, Rows toRows, Pointer from, Rows fromRows) {
        if (to == null || toRows == null || from == null || fromRows == null) {
            return NOT_STAGED;
        }
        return MemoryKind.DEVICE.is(to) ? staged(true, from, fromRows, to, toRows)
                : MemoryKind.DEVICE.is(from) ? staged(false, to, toRows, from, fromRows) : NOT_STAGED;
    }

    private static int staged(boolean toDevice, Pointer host, Rows onHost, Pointer device, Rows onDevice) {
        Object array = Pointers.array(host);
        long offset = Internals.OF.offset(host);
        long address = Check.plus(Internals.OF.value(device) + Internals.OF.offset(device), onDevice.start());
        if (array == null || onHost.evenPitch() != onHost.width() || onDevice.evenPitch() < 0
                || offset < 0 || onHost.end() > Internals.OF.capacity(host) - offset
                || address <= 0 || Abi.WORD == 4 && address >>> 32 != 0) {
            return NOT_STAGED;
        }
        return StagedCopy.inRows(toDevice, address, array, offset + onHost.start(), onHost.bytes(), onHost.width(),
                onDevice.evenPitch());
    }
}
