package ferrule.internal.driver;

import ferrule.internal.copy.StagedCopy;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.HostMemory;
import ferrule.internal.core.HostPointers;
import ferrule.internal.core.Internals;
import ferrule.internal.core.Pointers;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** The blocking copies between host and device. Arrays and pageable buffers take the staged path. */
public final class LinearCopies {
    private LinearCopies() {
    }

    static int cuMemcpyHtoD(CUdeviceptr dstDevice, Pointer srcHost, long bytes) {
        String function = "cuMemcpyHtoD";
        long device = Pointers.device(Check.required(dstDevice, function, "dstDevice"), function, "dstDevice");
        return toDevice(function, device, srcHost, "srcHost", bytes);
    }

    static int cuMemcpyDtoH(Pointer dstHost, CUdeviceptr srcDevice, long bytes) {
        String function = "cuMemcpyDtoH";
        long device = Pointers.device(Check.required(srcDevice, function, "srcDevice"), function, "srcDevice");
        return toHost(function, dstHost, "dstHost", device, bytes);
    }

    public static int toDevice(String function, long device, Pointer host, String name, long bytes) {
        Object array = checkedArray(function, host, name, bytes);
        if (array != null) {
            return StagedCopy.arrayToDevice(device, array, Internals.OF.offset(host), bytes);
        }
        try (Frame frame = Frame.open(function)) {
            long address = HostPointers.copySource(frame, host, name, bytes);
            return isPageable(host, address) ? StagedCopy.pageableToDevice(device, address, bytes)
                    : DriverNative.cuMemcpyHtoD_v2(device, address, bytes);
        }
    }

    public static int toHost(String function, Pointer host, String name, long device, long bytes) {
        Object array = checkedArray(function, host, name, bytes);
        if (array != null) {
            return StagedCopy.deviceToArray(array, Internals.OF.offset(host), device, bytes);
        }
        try (Frame frame = Frame.open(function)) {
            long address = HostPointers.copyDestination(frame, host, name, bytes);
            int status = isPageable(host, address) ? StagedCopy.deviceToPageable(address, device, bytes)
                    : DriverNative.cuMemcpyDtoH_v2(address, device, bytes);
            if (status == 0) {
                frame.writeBack();
            }
            return status;
        }
    }

    private static Object checkedArray(String function, Pointer host, String name, long bytes) {
        Object array = Internals.OF.array(Check.required(host, function, name));
        if (array != null) {
            Check.extent(Internals.OF.offset(host), bytes, Internals.OF.capacity(host), function, name);
        }
        Check.size(bytes, function, "the byte count");
        return array;
    }

    private static boolean isPageable(Pointer host, long address) {
        return Pointers.isDirect(host) && !HostMemory.isPinned(address, 1);
    }
}
