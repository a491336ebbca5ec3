package ferrule.internal.lifetime;

import java.lang.reflect.Constructor;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** The private state of handles and pointers. Its one instance is a constant, so the JIT turns calls into loads. */
public abstract class Internals {
    public static final Internals OF = create();

    protected Internals() {
    }

    private static Internals create() {
        try {
            String name = Pointer.class.getName().concat("$Access");
            Constructor<?> constructor = Class.forName(name).getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Internals) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public abstract long value(NativePointerObject handle);

    public abstract Lifetime lifetime(NativePointerObject handle);

    /** Makes a handle hold a native value. A pointer loses its offset and answers views only if it gets one. */
    public abstract void assign(NativePointerObject handle, long value, Lifetime lifetime, ByteBuffer view);

    /** Makes one pointer point where another does, as between a {@code Pointer} and a {@code CUdeviceptr}. */
    public abstract void copy(Pointer from, Pointer to);

    public abstract long offset(Pointer pointer);

    public abstract Buffer buffer(Pointer pointer);

    public abstract Object array(Pointer pointer);

    public abstract NativePointerObject[] list(Pointer pointer);

    /** The bytes in the pointer's array, direct buffer or list. */
    public abstract long capacity(Pointer pointer);
}
