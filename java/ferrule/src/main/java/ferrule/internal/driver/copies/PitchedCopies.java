package ferrule.internal.driver.copies;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.Pointers;
import ferrule.internal.memory.Rows;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMCPY3D_PEER;

/** The host side of the structs that describe 2D and 3D copies. */
public final class PitchedCopies {
    private PitchedCopies() {
    }

    public static long writeSrcHost(Frame frame, CUDA_MEMCPY2D c) {
        return source(frame, c.srcHost,
                rows(c.srcXInBytes, c.srcY, 0, c.srcPitch, 0, c.WidthInBytes, c.Height, 1));
    }

    public static void readSrcHost(Frame frame, CUDA_MEMCPY2D c, long address) {
        c.srcHost = Pointers.found(new Pointer(), address);
    }

    public static long writeDstHost(Frame frame, CUDA_MEMCPY2D c) {
        return destination(frame, c.dstHost,
                rows(c.dstXInBytes, c.dstY, 0, c.dstPitch, 0, c.WidthInBytes, c.Height, 1));
    }

    public static void readDstHost(Frame frame, CUDA_MEMCPY2D c, long address) {
        c.dstHost = Pointers.found(new Pointer(), address);
    }

    public static long writeSrcHost(Frame frame, CUDA_MEMCPY3D c) {
        return source(frame, c.srcHost,
                rows(c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch, c.srcHeight, c.WidthInBytes, c.Height, c.Depth));
    }

    public static void readSrcHost(Frame frame, CUDA_MEMCPY3D c, long address) {
        c.srcHost = Pointers.found(new Pointer(), address);
    }

    public static long writeDstHost(Frame frame, CUDA_MEMCPY3D c) {
        return destination(frame, c.dstHost,
                rows(c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch, c.dstHeight, c.WidthInBytes, c.Height, c.Depth));
    }

    public static void readDstHost(Frame frame, CUDA_MEMCPY3D c, long address) {
        c.dstHost = Pointers.found(new Pointer(), address);
    }

    public static long writeSrcHost(Frame frame, CUDA_MEMCPY3D_PEER c) {
        return source(frame, c.srcHost,
                rows(c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch, c.srcHeight, c.WidthInBytes, c.Height, c.Depth));
    }

    public static void readSrcHost(Frame frame, CUDA_MEMCPY3D_PEER c, long address) {
        c.srcHost = Pointers.found(new Pointer(), address);
    }

    public static long writeDstHost(Frame frame, CUDA_MEMCPY3D_PEER c) {
        return destination(frame, c.dstHost,
                rows(c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch, c.dstHeight, c.WidthInBytes, c.Height, c.Depth));
    }

    public static void readDstHost(Frame frame, CUDA_MEMCPY3D_PEER c, long address) {
        c.dstHost = Pointers.found(new Pointer(), address);
    }

    private static long source(Frame frame, Pointer host, Rows rows) {
        return HostPointers.copySource(frame, Check.required(host, frame.function(), "srcHost"), "srcHost", rows);
    }

    private static long destination(Frame frame, Pointer host, Rows rows) {
        return HostPointers.copyDestination(frame, Check.required(host, frame.function(), "dstHost"), "dstHost", rows);
    }

    /** A pitch or a slice height of 0 is taken as tightly packed, which is the most that the driver makes of it. */
    public static Rows rows(long x, long y, long z, long pitch, long sliceHeight, long width, long height, long depth) {
        long rowBytes = pitch == 0 ? width : pitch;
        long sliceBytes = Check.times(rowBytes, sliceHeight == 0 ? height : sliceHeight);
        long start = Check.plus(x, Check.plus(Check.times(y, rowBytes), Check.times(z, sliceBytes)));
        return new Rows(start, width, height, depth, rowBytes, sliceBytes);
    }
}
