package ferrule.internal.runtime.copies;

import ferrule.internal.core.Causes;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.copies.codecs.CUDA_MEMCPY3DCodec;
import ferrule.internal.driver.copies.codecs.CUDA_MEMCPY3D_PEERCodec;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.Pointers;
import ferrule.internal.runtime.Arguments;
import ferrule.internal.runtime.CudaArrays;
import ferrule.internal.runtime.CurrentDevice;
import ferrule.internal.runtime.Devices;
import ferrule.internal.runtime.ElementFormat;
import ferrule.internal.staging.StagedCopy;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUDA_MEMCPY3D_PEER;
import jcuda.driver.CUcontext;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.cudaMemcpy3DPeerParms;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaPitchedPtr;
import jcuda.runtime.cudaPos;
import jcuda.runtime.cudaStream_t;

/** The 3D copies. The runtime counts the elements of a CUDA array where the driver counts bytes. */
public final class BoxCopies {
    private final Order order;
    private CopyEnd src;
    private CopyEnd dst;
    /** Of the arrays that take part; null if none does. */
    private ElementFormat format;
    private long width;
    private long height;
    private long depth;
    /** The first failure. */
    private int status;

    private BoxCopies(Order order) {
        this.order = order;
    }

    public static int cudaMemcpy3D(cudaMemcpy3DParms p) {
        return new BoxCopies(Order.blocking("cudaMemcpy3D")).copy(p);
    }

    public static int cudaMemcpy3DAsync(cudaMemcpy3DParms p, cudaStream_t stream) {
        return new BoxCopies(Order.in(stream, "cudaMemcpy3DAsync")).copy(p);
    }

    public static int cudaMemcpy3DPeer(cudaMemcpy3DPeerParms p) {
        return new BoxCopies(Order.blocking("cudaMemcpy3DPeer")).copyBetweenDevices(p);
    }

    public static int cudaMemcpy3DPeerAsync(cudaMemcpy3DPeerParms p, cudaStream_t stream) {
        return new BoxCopies(Order.in(stream, "cudaMemcpy3DPeerAsync")).copyBetweenDevices(p);
    }

    private int copy(cudaMemcpy3DParms p) {
        Check.required(p, order.function, "p");
        status = CurrentDevice.enter();
        src = end(p.srcArray, p.srcPtr, p.srcPos, "p.src");
        dst = end(p.dstArray, p.dstPtr, p.dstPos, "p.dst");
        if (!measure(p.extent, p.kind)) {
            return status;
        }
        int staged = CopyEnd.staged(order, dst, src, p.kind, width, height, depth);
        if (staged != StagedCopy.NOT_STAGED) {
            return staged;
        }
        try (Frame frame = order.open()) {
            lowerEnds(frame, p.kind);
            long at = CUDA_MEMCPY3DCodec.lower(frame, describe());
            return order.submit(frame, () -> order.blocks ? DriverNative.cuMemcpy3D_v2(at)
                    : DriverNative.cuMemcpy3DAsync_v2(at, order.stream));
        }
    }

    private int copyBetweenDevices(cudaMemcpy3DPeerParms p) {
        Check.required(p, order.function, "p");
        CUcontext srcContext = new CUcontext();
        CUcontext dstContext = new CUcontext();
        status = Devices.enterWithPeer(srcContext, p.srcDevice);
        status = status != 0 ? status : Devices.enterWithPeer(dstContext, p.dstDevice);
        src = end(p.srcArray, p.srcPtr, p.srcPos, "p.src");
        dst = end(p.dstArray, p.dstPtr, p.dstPos, "p.dst");
        if (!measure(p.extent, cudaMemcpyKind.cudaMemcpyDeviceToDevice)) {
            return status;
        }
        try (Frame frame = order.open()) {
            lowerEnds(frame, cudaMemcpyKind.cudaMemcpyDeviceToDevice);
            CUDA_MEMCPY3D_PEER copy = describeBetweenDevices();
            copy.srcContext = srcContext;
            copy.dstContext = dstContext;
            long at = CUDA_MEMCPY3D_PEERCodec.lower(frame, copy);
            return order.submit(frame, () -> order.blocks ? DriverNative.cuMemcpy3DPeer(at)
                    : DriverNative.cuMemcpy3DPeerAsync(at, order.stream));
        }
    }

    /** Null after a failure. */
    private CopyEnd end(cudaArray array, cudaPitchedPtr memory, cudaPos given, String prefix) {
        String function = order.function;
        cudaPos position = given == null ? new cudaPos() : given;
        boolean isArray = Handles.optional(array, function, prefix + "Array") != 0;
        if (status == 0 && isArray == (memory != null && !Pointers.isNull(memory.ptr))) {
            status = Arguments.refuse(cudaError.cudaErrorInvalidValue,
                    "Exactly one of " + prefix + "Array and " + prefix + "Ptr.ptr must be set.");
        }
        if (status != 0) {
            return null;
        }
        if (!isArray) {
            return CopyEnd.of(memory.ptr, memory.pitch, memory.ysize, function, prefix + "Ptr.ptr")
                    .at(position.x, position.y, position.z, function);
        }
        CopyEnd end = CopyEnd.of(array, function, prefix + "Array");
        CUDA_ARRAY3D_DESCRIPTOR descriptor = new CUDA_ARRAY3D_DESCRIPTOR();
        status = CudaArrays.describe(descriptor, end.array);
        if (status != 0) {
            return null;
        }
        ElementFormat own = ElementFormat.of(descriptor);
        if (format != null && format.bytes(1) != own.bytes(1)) {
            status = Arguments.refuse(cudaError.cudaErrorInvalidValue, "The arrays' elements differ in size.");
        }
        format = own;
        return end.at(own.bytes(position.x), own.rows(position.y), position.z, function);
    }

    /** Returns whether there is something to copy; if not, {@link #status} is the result. */
    private boolean measure(cudaExtent extent, int kind) {
        Arguments.extent(extent, order.function, "p.extent");
        if (extent.width == 0 || extent.height == 0 || extent.depth == 0) {
            Causes.forget();
            status = CurrentDevice.enter();
            return false;
        }
        if (status != 0) {
            return false;
        }
        width = Check.size(format == null ? extent.width : format.bytes(extent.width), order.function, "p.extent");
        height = format == null ? extent.height : format.rows(extent.height);
        depth = extent.depth;
        if (!dst.suits(kind, true) || !src.suits(kind, false)) {
            status = Kinds.exists(kind) ? Arguments.refuse(cudaError.cudaErrorInvalidValue, Kinds.objection(kind))
                    : Kinds.refuse(kind);
        }
        for (CopyEnd end : new CopyEnd[] {src, dst}) {
            if (format != null && end.array == null) {
                // Beside an array, libcudart counts a pointer's column in its elements, or compressed blocks.
                end.at(Check.times(end.x, format.bytes(1)), end.y, end.z, order.function);
            }
            if (status == 0 && (height > 1 || depth > 1) && end.isNarrowerThan(extent.width)) {
                status = end.refusePitch(width);
            }
            if (status == 0 && depth > 1 && end.array == null && end.sliceHeight < height) {
                status = Arguments.refuse(cudaError.cudaErrorInvalidPitchValue, "The ysize beside " + end.name + " is "
                        + end.sliceHeight + ", but a slice has " + height + " rows.");
            }
        }
        return status == 0;
    }

    private void lowerEnds(Frame frame, int kind) {
        dst.lower(frame, kind, true, width, height, depth);
        src.lower(frame, kind, false, width, height, depth);
    }

    private CUDA_MEMCPY3D describe() {
        CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
        copy.srcMemoryType = src.memoryType;
        copy.srcHost = src.address;
        copy.srcDevice = src.address;
        copy.srcArray = src.array;
        copy.srcXInBytes = src.x;
        copy.srcY = src.y;
        copy.srcZ = src.z;
        copy.srcPitch = src.pitch;
        copy.srcHeight = src.sliceHeight;
        copy.dstMemoryType = dst.memoryType;
        copy.dstHost = dst.address;
        copy.dstDevice = dst.address;
        copy.dstArray = dst.array;
        copy.dstXInBytes = dst.x;
        copy.dstY = dst.y;
        copy.dstZ = dst.z;
        copy.dstPitch = dst.pitch;
        copy.dstHeight = dst.sliceHeight;
        copy.WidthInBytes = width;
        copy.Height = height;
        copy.Depth = depth;
        return copy;
    }

    private CUDA_MEMCPY3D_PEER describeBetweenDevices() {
        CUDA_MEMCPY3D_PEER copy = new CUDA_MEMCPY3D_PEER();
        copy.srcMemoryType = src.memoryType;
        copy.srcHost = src.address;
        copy.srcDevice = src.address;
        copy.srcArray = src.array;
        copy.srcXInBytes = src.x;
        copy.srcY = src.y;
        copy.srcZ = src.z;
        copy.srcPitch = src.pitch;
        copy.srcHeight = src.sliceHeight;
        copy.dstMemoryType = dst.memoryType;
        copy.dstHost = dst.address;
        copy.dstDevice = dst.address;
        copy.dstArray = dst.array;
        copy.dstXInBytes = dst.x;
        copy.dstY = dst.y;
        copy.dstZ = dst.z;
        copy.dstPitch = dst.pitch;
        copy.dstHeight = dst.sliceHeight;
        copy.WidthInBytes = width;
        copy.Height = height;
        copy.Depth = depth;
        return copy;
    }
}
