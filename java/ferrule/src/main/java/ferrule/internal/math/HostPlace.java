package ferrule.internal.math;

import static jcuda.driver.CUpointer_attribute.*;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;
import jcuda.driver.CUmemorytype;

/** Memory that a library reads or writes with the CPU, where a device address would kill the process. */
final class HostPlace extends MemoryPlace {
    /** The largest scalar: a complex number of doubles. */
    private static final int SCALAR_BYTES = 16;

    @Override
    long lower(Frame frame, Pointer pointer, String name, long bytes, boolean written) {
        Object array = Pointers.array(pointer);
        if (array != null && !written && bytes <= SCALAR_BYTES) {
            long at = scalar(frame, pointer, array, name, bytes);
            if (at != 0) {
                return at;
            }
        }
        if (Check.ENABLED && array == null && isDeviceMemory(frame, pointer)) {
            throw Check.wrong(frame.function(), name, "is device memory, but the CPU uses it here; pass host memory"
                    + otherMode(frame.function(), name));
        }
        return written ? HostPointers.destination(frame, pointer, name, bytes)
                : HostPointers.source(frame, pointer, name, bytes);
    }

    @Override
    public boolean mayBeZero(Frame frame, Pointer scalar, long address, long bytes) {
        return isZero(frame, address, bytes);
    }

    private static String otherMode(String function, String name) {
        if (function.startsWith("cusparse") && !name.equals("data")) {
            return ", or choose CUSPARSE_POINTER_MODE_DEVICE with cusparseSetPointerMode";
        }
        return function.startsWith("cublas") && !name.equals("info")
                ? ", or choose CUBLAS_POINTER_MODE_DEVICE with cublasSetPointerMode" : "";
    }

    /** The common {@code alpha} is copied without a call into the bridge. Returns 0 for any other array. */
    private static long scalar(Frame frame, Pointer pointer, Object array, String name, long bytes) {
        long offset = Internals.OF.offset(pointer);
        Check.extent(offset, bytes, Internals.OF.capacity(pointer), frame.function(), name);
        if (array instanceof float[] && (offset | bytes) % Float.BYTES == 0) {
            long at = frame.reserve(SCALAR_BYTES);
            for (int i = 0; i < bytes; i += Float.BYTES) {
                frame.putFloat(at + i, ((float[]) array)[(int) ((offset + i) / Float.BYTES)]);
            }
            return at;
        }
        if (array instanceof double[] && (offset | bytes) % Double.BYTES == 0) {
            long at = frame.reserve(SCALAR_BYTES);
            for (int i = 0; i < bytes; i += Double.BYTES) {
                frame.putDouble(at + i, ((double[]) array)[(int) ((offset + i) / Double.BYTES)]);
            }
            return at;
        }
        return 0;
    }

    /** The driver is asked about an address that Ferrule did not see allocated, such as a module's global. */
    private static boolean isDeviceMemory(Frame frame, Pointer pointer) {
        if (MemoryKind.DEVICE.is(pointer)) {
            return true;
        }
        if (!MemoryKind.isNative(pointer) || Handles.known(pointer) != null || !CudaLibrary.DRIVER.isAvailable()) {
            return false;
        }
        long attributes = frame.slot();
        frame.putInt(attributes, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
        frame.putInt(attributes + Integer.BYTES, CU_POINTER_ATTRIBUTE_IS_MANAGED);
        long type = frame.slot();
        long managed = frame.slot();
        long results = frame.reserve(2 * Abi.WORD);
        frame.putWord(results, type);
        frame.putWord(results + Abi.WORD, managed);
        long address = Handles.value(pointer) + Internals.OF.offset(pointer);
        return DriverNative.cuPointerGetAttributes(2, attributes, results, address) == 0
                && frame.getInt(type) == CUmemorytype.CU_MEMORYTYPE_DEVICE && frame.getLong(managed) == 0;
    }
}
