package ferrule.internal.runtime.copies;

import ferrule.internal.core.Check;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.runtime.Arguments;
import ferrule.internal.runtime.CurrentDevice;
import ferrule.internal.runtime.RuntimeMemoryCalls;
import jcuda.Pointer;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaPitchedPtr;
import jcuda.runtime.cudaStream_t;

/** Allocating and filling three-dimensional pitched memory, which the driver knows only as rows. */
public final class Volumes {
    private Volumes() {
    }

    public static int cudaMalloc3D(cudaPitchedPtr volume, cudaExtent extent) {
        String function = "cudaMalloc3D";
        Check.required(volume, function, "pitchDevPtr");
        Arguments.extent(extent, function, "extent");
        long rows = Check.size(Check.times(extent.height, extent.depth), function, "the number of rows");
        Pointer memory = new Pointer();
        long[] pitch = new long[1];
        int status = RuntimeMemoryCalls.cudaMallocPitch(memory, pitch, extent.width, rows);
        if (status == 0) {
            volume.ptr = volume.ptr == null ? memory : Handles.copy(memory, volume.ptr);
            volume.pitch = pitch[0];
            volume.xsize = extent.width;
            volume.ysize = extent.height;
        }
        return status;
    }

    public static int cudaMemset3D(cudaPitchedPtr volume, int value, cudaExtent extent) {
        return fill(Order.blocking("cudaMemset3D"), volume, "pitchDevPtr", (byte) value, extent);
    }

    public static int cudaMemset3DAsync(cudaPitchedPtr volume, int value, cudaExtent extent, cudaStream_t stream) {
        return fill(Order.in(stream, "cudaMemset3DAsync"), volume, "pitchedDevPtr", (byte) value, extent);
    }

    private static int fill(Order order, cudaPitchedPtr volume, String name, byte value, cudaExtent extent) {
        String function = order.function;
        long address = Arguments.deviceAddress(Check.required(volume, function, name).ptr, function, name + ".ptr");
        long pitch = Check.size(volume.pitch, function, name + ".pitch");
        Arguments.extent(extent, function, "extent");
        int status = CurrentDevice.enter();
        if (status != 0 || extent.width == 0 || extent.height == 0 || extent.depth == 0) {
            return status;
        }
        if ((pitch | extent.width | extent.height | extent.depth) < 0 || extent.depth > 1
                && (extent.width > pitch || extent.height > volume.ysize)) {
            return Arguments.refuse(cudaError.cudaErrorInvalidValue, extent + " does not fit into " + volume + ".");
        }
        // Whole slices follow each other like rows.
        boolean whole = extent.height == volume.ysize;
        long rows = Check.size(whole ? Check.times(extent.height, extent.depth) : extent.height, function, "extent");
        for (long z = 0; z < (whole ? 1 : extent.depth) && status == 0; z++) {
            long slice = address + z * pitch * volume.ysize;
            status = order.blocks ? DriverNative.cuMemsetD2D8_v2(slice, pitch, value, extent.width, rows)
                    : DriverNative.cuMemsetD2D8Async(slice, pitch, value, extent.width, rows, order.stream);
        }
        return status;
    }
}
