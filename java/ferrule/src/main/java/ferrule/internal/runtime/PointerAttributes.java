package ferrule.internal.runtime;

import static jcuda.driver.CUpointer_attribute.*;
import static jcuda.runtime.cudaMemoryType.*;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.allocation.UnifiedCalls;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaPointerAttributes;

/** What kind of memory a pointer points to. */
public final class PointerAttributes {
    private static final String FUNCTION = "cudaPointerGetAttributes";
    private static final int[] ASKED = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER};

    private PointerAttributes() {
    }

    @SuppressWarnings("deprecation")
    public static int cudaPointerGetAttributes(cudaPointerAttributes attributes, Pointer ptr) {
        Check.required(attributes, FUNCTION, "attributes");
        Check.required(ptr, FUNCTION, "ptr");
        CUdeviceptr asked = new CUdeviceptr();
        if (MemoryKind.isNative(ptr) || MemoryKind.BUFFER.is(ptr)) {
            try (Frame frame = Frame.open(FUNCTION)) {
                Handles.assign(asked, Pointers.address(frame, ptr, "ptr"), null);
            }
        }
        int[] type = new int[1];
        int[] managed = new int[1];
        int[] device = new int[1];
        Pointer onDevice = new Pointer();
        Pointer onHost = new Pointer();
        int status = CurrentDevice.initialize();
        if (status == 0 && !Pointers.isNull(asked)) {
            status = UnifiedCalls.cuPointerGetAttributes(ASKED.length, ASKED, Pointer.to(Pointer.to(type),
                    Pointer.to(managed), Pointer.to(device), Pointer.to(onDevice), Pointer.to(onHost)), asked);
        }
        if (status != 0) {
            return status;
        }
        boolean known = type[0] != cudaMemoryTypeUnregistered;
        attributes.memoryType = type[0];
        attributes.isManaged = managed[0];
        attributes.type = managed[0] != 0 ? cudaMemoryTypeManaged : type[0];
        attributes.device = known ? device[0] : JCuda.cudaInvalidDeviceId;
        attributes.devicePointer = known ? onDevice : new Pointer();
        attributes.hostPointer = known ? onHost : ptr.withByteOffset(0);
        return 0;
    }
}
