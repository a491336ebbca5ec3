package ferrule.internal.translate;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * The entries of the bridge's {@code reflection} module. JNI reads what a module does not open, so a kernel needs no
 * {@code --add-opens}. They check no types: their callers do. The holder of a static field is its class.
 */
final class ReflectionNative {
    private ReflectionNative() {
    }

    /** Good for as long as the field's class is loaded. */
    static native long idOf(Field field);

    static native Object reference(Object holder, long field, boolean isStatic);

    static native long bits(Object holder, long field, boolean isStatic, char type);

    /** Calls an instance method that takes nothing or an {@code int}, and returns an object. */
    static native Object call(Object receiver, Method method, int argument);
}
