package ferrule.internal.cufft;

import java.lang.reflect.Field;
import jcuda.NativePointerObject;
import jcuda.jcufft.cufftHandle;

/** In JCuda's API a {@code cufftHandle} is no {@code NativePointerObject}, so it holds one in private. */
public final class Plans {
    private static final Field HANDLE = handleField();

    private Plans() {
    }

    private static Field handleField() {
        try {
            Field field = cufftHandle.class.getDeclaredField("handle");
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }

    /** Null for null. */
    public static NativePointerObject handleOf(cufftHandle plan) {
        try {
            return plan == null ? null : (NativePointerObject) HANDLE.get(plan);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }
}
