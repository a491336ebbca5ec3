package ferrule.internal.runtime;

import ferrule.internal.core.Causes;
import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.Pointers;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaStream_t;

/** Checks arguments under the runtime function's names, before they go to a driver function that has others. */
public final class Arguments {
    private Arguments() {
    }

    /** An array whose index 0 receives a result. */
    static int[] output(int[] array, String function, String name) {
        Check.length(Check.required(array, function, name).length, 1, function, name);
        return array;
    }

    /** Makes a driver handle refer to the object of a runtime handle, which may be neither null nor destroyed. */
    public static <T extends NativePointerObject> T handle(NativePointerObject from, T to, String function,
            String name) {
        Handles.required(from, function, name);
        return Handles.copy(from, to);
    }

    static CUstream stream(cudaStream_t stream, String function, String name) {
        return stream == null ? null : handle(stream, new CUstream(), function, name);
    }

    public static long deviceAddress(Pointer pointer, String function, String name) {
        return Pointers.device(Check.required(pointer, function, name), function, name);
    }

    static CUdeviceptr devicePointer(Pointer pointer, String function, String name) {
        return Handles.assign(new CUdeviceptr(), deviceAddress(pointer, function, name), null);
    }

    public static cudaExtent extent(cudaExtent extent, String function, String name) {
        Check.required(extent, function, name);
        Check.size(extent.width, function, name + ".width");
        Check.size(extent.height, function, name + ".height");
        Check.size(extent.depth, function, name + ".depth");
        return extent;
    }

    public static int refuseNullHandle(String name) {
        return refuse(cudaError.cudaErrorInvalidResourceHandle, name + " is the null handle.");
    }

    /** Returns a status that the runtime itself has decided on, with the cause for its exception. */
    public static int refuse(int status, String cause) {
        Causes.note(status, () -> cause);
        return status;
    }
}
