package ferrule.internal.runtime.copies;

import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.runtime.Arguments;
import ferrule.internal.runtime.CudaArrays;
import ferrule.internal.runtime.CurrentDevice;
import ferrule.internal.runtime.ElementFormat;
import ferrule.internal.runtime.RuntimeMemoryCalls;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaStream_t;

/** The deprecated copies that treat a CUDA array as one run of bytes: part of a row, whole rows, and part of one. */
public final class WrappingCopies {
    private WrappingCopies() {
    }

    public static int cudaMemcpyToArray(cudaArray dst, long x, long y, Pointer src, long count, int kind) {
        return copy(Order.blocking("cudaMemcpyToArray"), true, dst, x, y, src, count, kind);
    }

    public static int cudaMemcpyToArrayAsync(cudaArray dst, long x, long y, Pointer src, long count, int kind,
            cudaStream_t stream) {
        return copy(Order.in(stream, "cudaMemcpyToArrayAsync"), true, dst, x, y, src, count, kind);
    }

    public static int cudaMemcpyFromArray(Pointer dst, cudaArray src, long x, long y, long count, int kind) {
        return copy(Order.blocking("cudaMemcpyFromArray"), false, src, x, y, dst, count, kind);
    }

    public static int cudaMemcpyFromArrayAsync(Pointer dst, cudaArray src, long x, long y, long count, int kind,
            cudaStream_t stream) {
        return copy(Order.in(stream, "cudaMemcpyFromArrayAsync"), false, src, x, y, dst, count, kind);
    }

    /** The arrays' rows may differ in length, so the bytes go through linear memory. */
    public static int cudaMemcpyArrayToArray(cudaArray dst, long dstX, long dstY, cudaArray src, long srcX, long srcY,
            long count, int kind) {
        Order order = Order.blocking("cudaMemcpyArrayToArray");
        Handles.required(dst, order.function, "dst");
        Handles.required(src, order.function, "src");
        if (count != 0 && kind != cudaMemcpyKind.cudaMemcpyDeviceToDevice && kind != cudaMemcpyKind.cudaMemcpyDefault) {
            return Kinds.refuse(kind);
        }
        Pointer between = new Pointer();
        int status = RuntimeMemoryCalls.cudaMalloc(between, Check.size(count, order.function, "count"));
        try {
            status = status != 0 ? status : copy(order, false, src, srcX, srcY, between, count, kind);
            return status != 0 ? status : copy(order, true, dst, dstX, dstY, between, count, kind);
        } finally {
            RuntimeMemoryCalls.cudaFree(between);
        }
    }

    private static int copy(Order order, boolean toArray, cudaArray array, long x, long y, Pointer memory, long count,
            int kind) {
        String function = order.function;
        String memoryName = toArray ? "src" : "dst";
        CopyEnd inArray = CopyEnd.of(array, function, toArray ? "dst" : "src");
        long present = HostPointers.remaining(Check.required(memory, function, memoryName));
        Check.extent(0, count, present < 0 ? Long.MAX_VALUE : present, function, memoryName);
        int status = CurrentDevice.enter();
        if (status != 0 || count == 0) {
            return status;
        }
        if (!inArray.suits(kind, toArray)) {
            return Kinds.refuse(kind);
        }
        CUDA_ARRAY3D_DESCRIPTOR descriptor = new CUDA_ARRAY3D_DESCRIPTOR();
        status = CudaArrays.describe(descriptor, inArray.array);
        if (status != 0) {
            return status;
        }
        ElementFormat format = ElementFormat.of(descriptor);
        long row = format.bytes(descriptor.Width);
        long size = row * Math.max(1, format.rows(descriptor.Height));
        long start = Check.plus(x, Check.times(y, row));
        if (start < 0 || x >= row || count > size - start) {
            return Arguments.refuse(cudaError.cudaErrorInvalidValue, count + " bytes from byte " + x + " of row " + y
                    + " do not fit an array of " + size + " bytes, " + row + " to a row.");
        }
        for (long done = 0; done < count && status == 0;) {
            long column = (start + done) % row;
            long width = Math.min(count - done, row - column);
            long height = width == row ? (count - done) / row : 1;
            inArray.at(column, (start + done) / row, 0, function);
            CopyEnd linear = CopyEnd.of(memory.withByteOffset(done), row, 0, function, memoryName);
            status = RectangleCopies.copy(order, toArray ? inArray : linear, toArray ? linear : inArray, width, height,
                    kind);
            done += width * height;
        }
        return status;
    }
}
