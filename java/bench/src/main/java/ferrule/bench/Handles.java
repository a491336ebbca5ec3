package ferrule.bench;

import java.lang.reflect.Field;
import jcuda.NativePointerObject;

/** The addresses behind Ferrule's handles, so that other bindings work on the very same kernels and stream. */
final class Handles {
    final long empty4;
    final long empty12;
    final long stream;
    final long event;
    final long data;

    Handles(JCudaApiCalls calls) {
        empty4 = address(JCudaApiCalls.EMPTY_4);
        empty12 = address(JCudaApiCalls.EMPTY_12);
        stream = address(calls.stream);
        event = address(calls.event);
        data = address(calls.data);
    }

    static long address(NativePointerObject handle) {
        try {
            Field field = NativePointerObject.class.getDeclaredField("nativePointer");
            field.setAccessible(true);
            return field.getLong(handle);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
