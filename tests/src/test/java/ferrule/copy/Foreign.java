package ferrule.copy;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import jcuda.NativePointerObject;
import jcuda.driver.CUcontext;

/** Calls the driver behind the bindings' back, as another library in the process would. */
final class Foreign {
    private Foreign() {
    }

    static void destroy(CUcontext context) throws ReflectiveOperationException {
        Field handle = NativePointerObject.class.getDeclaredField("nativePointer");
        handle.setAccessible(true);
        Method destroy = Class.forName("ferrule.internal.driver.DriverNative")
                .getDeclaredMethod("cuCtxDestroy_v2", long.class);
        destroy.setAccessible(true);
        assertEquals(0, destroy.invoke(null, handle.getLong(context)));
    }
}
