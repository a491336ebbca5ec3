package ferrule.internal.driver.copies;

import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;

import ferrule.internal.core.Frame;
import ferrule.internal.driver.copies.codecs.CUDA_MEMCPY2DCodec;
import ferrule.internal.driver.copies.codecs.CUDA_MEMCPY3DCodec;
import ferrule.internal.driver.copies.codecs.CUDA_MEMCPY3D_PEERCodec;
import ferrule.internal.memory.MemoryKind;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMCPY3D_PEER;

/**
 * Moves the host pointer of a lowered 2D or 3D copy to the first byte of its box, if the memory is a Java array.
 *
 * <p>Only the box is staged, so the array's start would lie in other memory. The driver looks that address up before it
 * adds the offsets, and refuses the copy if it finds one of its own allocations there.
 */
public final class StagedBoxes {
    private StagedBoxes() {
    }

    static void rebase(Frame frame, CUDA_MEMCPY2D c, long at) {
        if (c.srcMemoryType == CU_MEMORYTYPE_HOST) {
            move(frame, at, skipped(c.srcHost, c.srcXInBytes, c.srcY, 0, c.srcPitch, 0, c.WidthInBytes,
                    c.Height), CUDA_MEMCPY2DCodec.AT_srcHost,
                    CUDA_MEMCPY2DCodec.AT_srcXInBytes, CUDA_MEMCPY2DCodec.AT_srcY);
        }
        if (c.dstMemoryType == CU_MEMORYTYPE_HOST) {
            move(frame, at, skipped(c.dstHost, c.dstXInBytes, c.dstY, 0, c.dstPitch, 0, c.WidthInBytes,
                    c.Height), CUDA_MEMCPY2DCodec.AT_dstHost,
                    CUDA_MEMCPY2DCodec.AT_dstXInBytes, CUDA_MEMCPY2DCodec.AT_dstY);
        }
    }

    static void rebase(Frame frame, CUDA_MEMCPY3D c, long at) {
        if (c.srcMemoryType == CU_MEMORYTYPE_HOST) {
            move(frame, at, skipped(c.srcHost, c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch, c.srcHeight, c.WidthInBytes,
                    c.Height), CUDA_MEMCPY3DCodec.AT_srcHost,
                    CUDA_MEMCPY3DCodec.AT_srcXInBytes, CUDA_MEMCPY3DCodec.AT_srcY,
                    CUDA_MEMCPY3DCodec.AT_srcZ);
        }
        if (c.dstMemoryType == CU_MEMORYTYPE_HOST) {
            move(frame, at, skipped(c.dstHost, c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch, c.dstHeight, c.WidthInBytes,
                    c.Height), CUDA_MEMCPY3DCodec.AT_dstHost,
                    CUDA_MEMCPY3DCodec.AT_dstXInBytes, CUDA_MEMCPY3DCodec.AT_dstY,
                    CUDA_MEMCPY3DCodec.AT_dstZ);
        }
    }

    static void rebase(Frame frame, CUDA_MEMCPY3D_PEER c, long at) {
        if (c.srcMemoryType == CU_MEMORYTYPE_HOST) {
            move(frame, at, skipped(c.srcHost, c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch, c.srcHeight, c.WidthInBytes,
                    c.Height), CUDA_MEMCPY3D_PEERCodec.AT_srcHost,
                    CUDA_MEMCPY3D_PEERCodec.AT_srcXInBytes, CUDA_MEMCPY3D_PEERCodec.AT_srcY,
                    CUDA_MEMCPY3D_PEERCodec.AT_srcZ);
        }
        if (c.dstMemoryType == CU_MEMORYTYPE_HOST) {
            move(frame, at, skipped(c.dstHost, c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch, c.dstHeight, c.WidthInBytes,
                    c.Height), CUDA_MEMCPY3D_PEERCodec.AT_dstHost,
                    CUDA_MEMCPY3D_PEERCodec.AT_dstXInBytes, CUDA_MEMCPY3D_PEERCodec.AT_dstY,
                    CUDA_MEMCPY3D_PEERCodec.AT_dstZ);
        }
    }

    /** How far to move a pointer whose extent was checked. A box that overhangs its rows is left for the driver. */
    public static long skipped(Pointer host, long x, long y, long z, long pitch, long sliceHeight, long width,
            long height) {
        boolean fits = (pitch == 0 || x + width <= pitch) && (sliceHeight == 0 || y + height <= sliceHeight);
        return fits && MemoryKind.ARRAY.is(host)
                ? PitchedCopies.rows(x, y, z, pitch, sliceHeight, width, height, 1).start() : 0;
    }

    private static void move(Frame frame, long at, long bytes, int pointer, int... offsets) {
        if (bytes != 0) {
            frame.putWord(at + pointer, frame.getWord(at + pointer) + bytes);
            for (int offset : offsets) {
                frame.putWord(at + offset, 0);
            }
        }
    }
}
