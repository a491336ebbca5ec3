package ferrule.internal.runtime.copies;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.copies.codecs.CUDA_MEMCPY2DCodec;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.runtime.Arguments;
import ferrule.internal.runtime.CurrentDevice;
import ferrule.internal.staging.StagedCopy;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaStream_t;

/** The 2D copies. */
public final class RectangleCopies {
    private RectangleCopies() {
    }

    public static int cudaMemcpy2D(Pointer dst, long dpitch, Pointer src, long spitch, long width, long height,
            int kind) {
        String function = "cudaMemcpy2D";
        return copy(Order.blocking(function), CopyEnd.of(dst, dpitch, 0, function, "dst"),
                CopyEnd.of(src, spitch, 0, function, "src"), width, height, kind);
    }

    public static int cudaMemcpy2DAsync(Pointer dst, long dpitch, Pointer src, long spitch, long width, long height,
            int kind, cudaStream_t stream) {
        String function = "cudaMemcpy2DAsync";
        return copy(Order.in(stream, function), CopyEnd.of(dst, dpitch, 0, function, "dst"),
                CopyEnd.of(src, spitch, 0, function, "src"), width, height, kind);
    }

    public static int cudaMemcpy2DToArray(cudaArray dst, long x, long y, Pointer src, long spitch, long width,
            long height, int kind) {
        String function = "cudaMemcpy2DToArray";
        return copy(Order.blocking(function), CopyEnd.of(dst, function, "dst").at(x, y, 0, function),
                CopyEnd.of(src, spitch, 0, function, "src"), width, height, kind);
    }

    public static int cudaMemcpy2DToArrayAsync(cudaArray dst, long x, long y, Pointer src, long spitch, long width,
            long height, int kind, cudaStream_t stream) {
        String function = "cudaMemcpy2DToArrayAsync";
        return copy(Order.in(stream, function), CopyEnd.of(dst, function, "dst").at(x, y, 0, function),
                CopyEnd.of(src, spitch, 0, function, "src"), width, height, kind);
    }

    public static int cudaMemcpy2DFromArray(Pointer dst, long dpitch, cudaArray src, long x, long y, long width,
            long height, int kind) {
        String function = "cudaMemcpy2DFromArray";
        return copy(Order.blocking(function), CopyEnd.of(dst, dpitch, 0, function, "dst"),
                CopyEnd.of(src, function, "src").at(x, y, 0, function), width, height, kind);
    }

    public static int cudaMemcpy2DFromArrayAsync(Pointer dst, long dpitch, cudaArray src, long x, long y, long width,
            long height, int kind, cudaStream_t stream) {
        String function = "cudaMemcpy2DFromArrayAsync";
        return copy(Order.in(stream, function), CopyEnd.of(dst, dpitch, 0, function, "dst"),
                CopyEnd.of(src, function, "src").at(x, y, 0, function), width, height, kind);
    }

    public static int cudaMemcpy2DArrayToArray(cudaArray dst, long dstX, long dstY, cudaArray src, long srcX,
            long srcY, long width, long height, int kind) {
        String function = "cudaMemcpy2DArrayToArray";
        return copy(Order.blocking(function), CopyEnd.of(dst, function, "dst").at(dstX, dstY, 0, function),
                CopyEnd.of(src, function, "src").at(srcX, srcY, 0, function), width, height, kind);
    }

    static int copy(Order order, CopyEnd dst, CopyEnd src, long width, long height, int kind) {
        if (Check.size(width, order.function, "width") == 0 || Check.size(height, order.function, "height") == 0) {
            return CurrentDevice.enter();
        }
        if (height > 1 && (dst.isNarrowerThan(width) || src.isNarrowerThan(width))) {
            return (dst.isNarrowerThan(width) ? dst : src).refusePitch(width);
        }
        if (!dst.suits(kind, true) || !src.suits(kind, false)) {
            return Kinds.refuse(kind);
        }
        for (CopyEnd end : new CopyEnd[] {src, dst}) {
            if (end.array != null && Handles.value(end.array) == 0) {
                return Arguments.refuseNullHandle(end.name);
            }
        }
        int staged = CopyEnd.staged(order, dst, src, kind, width, height, 1);
        if (staged != StagedCopy.NOT_STAGED) {
            return staged;
        }
        try (Frame frame = order.open()) {
            dst.lower(frame, kind, true, width, height, 1);
            src.lower(frame, kind, false, width, height, 1);
            long at = CUDA_MEMCPY2DCodec.lower(frame, describe(dst, src, width, height));
            return order.submit(frame, () -> order.blocks ? DriverNative.cuMemcpy2DUnaligned_v2(at)
                    : DriverNative.cuMemcpy2DAsync_v2(at, order.stream));
        }
    }

    private static CUDA_MEMCPY2D describe(CopyEnd dst, CopyEnd src, long width, long height) {
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcMemoryType = src.memoryType;
        copy.srcHost = src.address;
        copy.srcDevice = src.address;
        copy.srcArray = src.array;
        copy.srcXInBytes = src.x;
        copy.srcY = src.y;
        copy.srcPitch = src.pitch;
        copy.dstMemoryType = dst.memoryType;
        copy.dstHost = dst.address;
        copy.dstDevice = dst.address;
        copy.dstArray = dst.array;
        copy.dstXInBytes = dst.x;
        copy.dstY = dst.y;
        copy.dstPitch = dst.pitch;
        copy.WidthInBytes = width;
        copy.Height = height;
        return copy;
    }
}
