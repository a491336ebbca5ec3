package ferrule.internal.runtime.copies;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.copies.LinearCopies;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import ferrule.internal.runtime.Arguments;
import ferrule.internal.runtime.CurrentDevice;
import ferrule.internal.runtime.Devices;
import ferrule.internal.staging.StagedCopy;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.runtime.cudaStream_t;

/**
 * Copies of linear memory. An end that is known to be device memory is copied as such whatever the kind says: the
 * driver would take a freed one for host memory, and read it.
 */
public final class Copies {
    private Copies() {
    }

    public static int cudaMemcpy(Pointer dst, Pointer src, long count, int kind) {
        return copy(Order.blocking("cudaMemcpy"), dst, src, count, kind);
    }

    public static int cudaMemcpyAsync(Pointer dst, Pointer src, long count, int kind, cudaStream_t stream) {
        return copy(Order.in(stream, "cudaMemcpyAsync"), dst, src, count, kind);
    }

    private static int copy(Order order, Pointer dst, Pointer src, long count, int kind) {
        String function = order.function;
        boolean toDevice = MemoryKind.DEVICE.is(Check.required(dst, function, "dst")) || Kinds.writesDevice(kind);
        boolean fromDevice = MemoryKind.DEVICE.is(Check.required(src, function, "src")) || Kinds.readsDevice(kind);
        Check.size(count, function, "count");
        if (count == 0) {
            return CurrentDevice.enter();
        }
        if (!Kinds.exists(kind)) {
            return Kinds.refuse(kind);
        }
        if (toDevice != fromDevice && MemoryKind.isNative(toDevice ? dst : src)) {
            long device = toDevice ? Pointers.device(dst, function, "dst") : Pointers.device(src, function, "src");
            int status = CurrentDevice.enter();
            if (status != 0) {
                return status;
            }
            if (order.blocks) {
                return toDevice ? LinearCopies.toDevice(function, device, src, "src", count)
                        : LinearCopies.toHost(function, dst, "dst", device, count);
            }
            status = LinearCopies.stagedInStream(function, toDevice, device, toDevice ? src : dst,
                    toDevice ? "src" : "dst", count, order.stream);
            if (status != StagedCopy.NOT_STAGED) {
                return status;
            }
        }
        try (Frame frame = order.open()) {
            long to = toDevice && MemoryKind.isNative(dst) ? Pointers.device(dst, function, "dst")
                    : HostPointers.copyDestination(frame, dst, "dst", count);
            long from = fromDevice && MemoryKind.isNative(src) ? Pointers.device(src, function, "src")
                    : HostPointers.copySource(frame, src, "src", count);
            return order.submit(frame, () -> order.blocks ? blocking(toDevice, to, fromDevice, from, count)
                    : queued(toDevice, to, fromDevice, from, count, order.stream));
        }
    }

    private static int blocking(boolean toDevice, long to, boolean fromDevice, long from, long count) {
        if (toDevice) {
            return fromDevice ? DriverNative.cuMemcpyDtoD_v2(to, from, count)
                    : DriverNative.cuMemcpyHtoD_v2(to, from, count);
        }
        return fromDevice ? DriverNative.cuMemcpyDtoH_v2(to, from, count) : DriverNative.cuMemcpy(to, from, count);
    }

    private static int queued(boolean toDevice, long to, boolean fromDevice, long from, long count, long stream) {
        if (toDevice) {
            return fromDevice ? DriverNative.cuMemcpyDtoDAsync_v2(to, from, count, stream)
                    : DriverNative.cuMemcpyHtoDAsync_v2(to, from, count, stream);
        }
        return fromDevice ? DriverNative.cuMemcpyDtoHAsync_v2(to, from, count, stream)
                : DriverNative.cuMemcpyAsync(to, from, count, stream);
    }

    public static int cudaMemcpyPeer(Pointer dst, int dstDevice, Pointer src, int srcDevice, long count) {
        return betweenDevices(Order.blocking("cudaMemcpyPeer"), dst, dstDevice, src, srcDevice, count);
    }

    public static int cudaMemcpyPeerAsync(Pointer dst, int dstDevice, Pointer src, int srcDevice, long count,
            cudaStream_t stream) {
        return betweenDevices(Order.in(stream, "cudaMemcpyPeerAsync"), dst, dstDevice, src, srcDevice, count);
    }

    private static int betweenDevices(Order order, Pointer dst, int dstDevice, Pointer src, int srcDevice, long count) {
        long to = Arguments.deviceAddress(dst, order.function, "dst");
        long from = Arguments.deviceAddress(src, order.function, "src");
        if (Check.size(count, order.function, "count") == 0) {
            return CurrentDevice.enter();
        }
        CUcontext dstContext = new CUcontext();
        CUcontext srcContext = new CUcontext();
        int status = Devices.enterWithPeer(dstContext, dstDevice);
        if (status == 0) {
            status = Devices.enterWithPeer(srcContext, srcDevice);
        }
        if (status != 0) {
            return status;
        }
        long toContext = Handles.value(dstContext);
        long fromContext = Handles.value(srcContext);
        return order.blocks ? DriverNative.cuMemcpyPeer(to, toContext, from, fromContext, count)
                : DriverNative.cuMemcpyPeerAsync(to, toContext, from, fromContext, count, order.stream);
    }
}
