package ferrule.internal.driver.allocation;

import ferrule.internal.core.Frame;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;

/** C exports an OS handle through a pointer but imports it cast to one; Java may pass either form. */
final class ShareableHandles {
    private ShareableHandles() {
    }

    static long lower(Frame frame, Pointer handle, int type) {
        int size = ValueSizes.ofShareableHandle(type);
        if (size <= 8 && HostPointers.remaining(handle) < 0) {
            return Pointers.address(frame, handle, "the OS handle");
        }
        long address = HostPointers.source(frame, handle, "the OS handle", size);
        if (size > 8) {
            return address;
        }
        long copy = frame.copyOf(address, size);
        return size == 4 ? frame.getInt(copy) : frame.getLong(copy);
    }
}
