package ferrule.internal.runtime;

import ferrule.internal.core.Check;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.lifetime.Handles;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUipcEventHandle;
import jcuda.driver.CUipcMemHandle;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaIpcEventHandle;
import jcuda.runtime.cudaIpcMemHandle;

/** Sharing memory and events with another process. The bytes of a handle are the driver API's. */
public final class Interprocess {
    private static final int HANDLE_BYTES = 64;

    private Interprocess() {
    }

    public static int cudaIpcGetEventHandle(cudaIpcEventHandle handle, cudaEvent_t event) {
        String function = "cudaIpcGetEventHandle";
        Check.required(handle, function, "handle");
        CUevent shared = Arguments.handle(event, new CUevent(), function, "event");
        CUipcEventHandle exported = new CUipcEventHandle();
        int status = CurrentDevice.enter();
        if (status == 0) {
            status = MemoryCalls.cuIpcGetEventHandle(exported, shared);
        }
        if (status == 0) {
            handle.reserved = exported.reserved;
        }
        return status;
    }

    public static int cudaIpcOpenEventHandle(cudaEvent_t event, cudaIpcEventHandle handle) {
        String function = "cudaIpcOpenEventHandle";
        Check.required(event, function, "event");
        CUipcEventHandle exported = new CUipcEventHandle();
        exported.reserved = checked(Check.required(handle, function, "handle").reserved, function);
        CUevent opened = new CUevent();
        int status = CurrentDevice.enter();
        if (status == 0) {
            status = MemoryCalls.cuIpcOpenEventHandle(opened, exported);
        }
        if (status == 0) {
            Handles.copy(opened, event);
        }
        return status;
    }

    public static int cudaIpcGetMemHandle(cudaIpcMemHandle handle, Pointer devPtr) {
        String function = "cudaIpcGetMemHandle";
        Check.required(handle, function, "handle");
        CUdeviceptr shared = Arguments.devicePointer(devPtr, function, "devPtr");
        CUipcMemHandle exported = new CUipcMemHandle();
        int status = CurrentDevice.enter();
        if (status == 0) {
            status = MemoryCalls.cuIpcGetMemHandle(exported, shared);
        }
        if (status == 0) {
            handle.reserved = exported.reserved;
        }
        return status;
    }

    public static int cudaIpcOpenMemHandle(Pointer devPtr, cudaIpcMemHandle handle, int flags) {
        String function = "cudaIpcOpenMemHandle";
        Check.required(devPtr, function, "devPtr");
        CUipcMemHandle exported = new CUipcMemHandle();
        exported.reserved = checked(Check.required(handle, function, "handle").reserved, function);
        CUdeviceptr opened = new CUdeviceptr();
        int status = CurrentDevice.enter();
        if (status == 0) {
            status = MemoryCalls.cuIpcOpenMemHandle(opened, exported, flags);
        }
        if (status == 0) {
            Handles.copy(opened, devPtr);
        }
        return status;
    }

    private static byte[] checked(byte[] bytes, String function) {
        String name = "handle.reserved";
        Check.length(Check.required(bytes, function, name).length, HANDLE_BYTES, function, name);
        return Arrays.copyOf(bytes, HANDLE_BYTES);
    }
}
