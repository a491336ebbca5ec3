package ferrule.internal.memory;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import jcuda.driver.CUresult;

/**
 * Device memory at the host end of a copy. That works under unified addressing, but the driver takes an address that
 * it does not know for pageable memory, and reads it.
 */
public final class DeviceRanges {
    private DeviceRanges() {
    }

    public static void check(Frame frame, long address, long bytes, String name) {
        long baseAt = frame.slot();
        long sizeAt = frame.slot();
        int status = DriverNative.cuMemGetAddressRange_v2(baseAt, sizeAt, address);
        if (status == 0) {
            Check.extent(address - frame.getWord(baseAt), bytes, frame.getWord(sizeAt), frame.function(), name);
        } else if (status == CUresult.CUDA_ERROR_NOT_FOUND || status == CUresult.CUDA_ERROR_INVALID_VALUE) {
            throw Check.wrong(frame.function(), name, "is not host memory, and lies in no live device allocation");
        }
    }
}
