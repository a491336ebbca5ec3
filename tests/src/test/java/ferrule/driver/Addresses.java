package ferrule.driver;

import static jcuda.driver.JCudaDriver.*;

import java.lang.reflect.Field;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Reads addresses and handle values the way JCuda's clients do: by reflection. */
final class Addresses {
    private Addresses() {
    }

    static long of(NativePointerObject object) {
        long offset = object instanceof Pointer ? read(Pointer.class, "byteOffset", object) : 0;
        return read(NativePointerObject.class, "nativePointer", object) + offset;
    }

    /** The same address, for functions that take unified addresses as device pointers. */
    static CUdeviceptr unified(Pointer host) {
        CUdeviceptr device = new CUdeviceptr();
        cuMemHostGetDevicePointer(device, host, 0);
        return device;
    }

    private static long read(Class<?> owner, String name, Object object) {
        try {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return field.getLong(object);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
