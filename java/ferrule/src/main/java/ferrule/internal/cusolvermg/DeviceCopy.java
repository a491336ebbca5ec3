package ferrule.internal.cusolvermg;

import ferrule.internal.core.Check;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.driver.context.ContextCalls;
import ferrule.internal.driver.copies.CopyCalls;
import ferrule.internal.memory.Pointers;
import ferrule.internal.runtime.PrimaryContexts;
import java.util.function.IntSupplier;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;

/** A Java array's copy in a device's primary context, where the library works. A status is the driver's. */
final class DeviceCopy {
    private final int device;
    private final int[] values;
    private final long bytes;
    private final long capacity;
    private final CUdeviceptr memory = new CUdeviceptr();

    /** The first {@code count} values are copied, into memory for {@code capacity} of them. */
    DeviceCopy(int device, int[] values, int count, long capacity) {
        this.device = device;
        this.values = values;
        this.bytes = (long) count * Integer.BYTES;
        this.capacity = Check.times(capacity, Integer.BYTES);
    }

    Pointer pointer() {
        return memory;
    }

    int upload() {
        return onDevice(() -> {
            int status = MemoryCalls.cuMemAlloc(memory, capacity);
            status = status != 0 ? status : CopyCalls.cuMemcpyHtoD(memory, Pointer.to(values), bytes);
            // The library's streams do not wait for the default one.
            return status != 0 ? status : DriverNative.cuStreamSynchronize(0);
        });
    }

    /** Waits for the device, which may still use the memory. */
    int finish(boolean download) {
        return onDevice(() -> {
            int status = DriverNative.cuCtxSynchronize();
            return status != 0 || !download ? status : CopyCalls.cuMemcpyDtoH(Pointer.to(values), memory, bytes);
        });
    }

    void free() {
        if (!Pointers.isNull(memory)) {
            onDevice(() -> MemoryCalls.cuMemFree(memory));
        }
    }

    private int onDevice(IntSupplier work) {
        CUcontext context = new CUcontext();
        int status = PrimaryContexts.start(context, device);
        status = status != 0 ? status : ContextCalls.cuCtxPushCurrent(context);
        if (status != 0) {
            return status;
        }
        try {
            return work.getAsInt();
        } finally {
            ContextCalls.cuCtxPopCurrent(new CUcontext());
        }
    }
}
