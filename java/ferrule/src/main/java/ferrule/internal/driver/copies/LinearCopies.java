package ferrule.internal.driver.copies;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.streams.StreamWork;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.memory.HostMemory;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import ferrule.internal.staging.StagedCopy;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;

/** The linear copies between host and device. Arrays and pageable buffers take the staged path. */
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

    static int cuMemcpyHtoDAsync(CUdeviceptr dstDevice, Pointer srcHost, long bytes, CUstream hStream) {
        String function = "cuMemcpyHtoDAsync";
        long device = Pointers.device(Check.required(dstDevice, function, "dstDevice"), function, "dstDevice");
        return inStream(function, true, device, srcHost, "srcHost", bytes, hStream);
    }

    static int cuMemcpyDtoHAsync(Pointer dstHost, CUdeviceptr srcDevice, long bytes, CUstream hStream) {
        String function = "cuMemcpyDtoHAsync";
        long device = Pointers.device(Check.required(srcDevice, function, "srcDevice"), function, "srcDevice");
        return inStream(function, false, device, dstHost, "dstHost", bytes, hStream);
    }

    private static int inStream(String function, boolean toDevice, long device, Pointer host, String name, long bytes,
            CUstream hStream) {
        long stream = Handles.optional(hStream, function, "hStream");
        int staged = stagedInStream(function, toDevice, device, host, name, bytes, stream);
        if (staged != StagedCopy.NOT_STAGED) {
            return staged;
        }
        try (Frame frame = Frame.open(function)) {
            frame.usedAfterReturn();
            long address = toDevice ? HostPointers.copySource(frame, host, name, bytes)
                    : HostPointers.copyDestination(frame, host, name, bytes);
            StreamWork.prepare(frame, stream);
            int status = StreamWork.submitted(frame, stream,
                    toDevice ? DriverNative.cuMemcpyHtoDAsync_v2(device, address, bytes, stream)
                            : DriverNative.cuMemcpyDtoHAsync_v2(address, device, bytes, stream));
            if (status == 0) {
                frame.writeBack();
            }
            return status;
        }
    }

    /** The status of an asynchronous copy if {@code host} is an array; else {@link StagedCopy#NOT_STAGED}. */
    public static int stagedInStream(String function, boolean toDevice, long device, Pointer host, String name,
            long bytes, long stream) {
        Object array = checkedArray(function, host, name, bytes);
        return array == null ? StagedCopy.NOT_STAGED
                : StagedCopy.inStream(toDevice, device, array, Internals.OF.offset(host), bytes, stream);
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
        Object array = Pointers.array(Check.required(host, function, name));
        if (array != null) {
            Check.extent(Internals.OF.offset(host), bytes, Internals.OF.capacity(host), function, name);
        }
        Check.size(bytes, function, "the byte count");
        return array;
    }

    private static boolean isPageable(Pointer host, long address) {
        return MemoryKind.BUFFER.is(host) && !HostMemory.isPinned(address, 1);
    }
}
