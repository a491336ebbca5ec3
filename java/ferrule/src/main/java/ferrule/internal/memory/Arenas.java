package ferrule.internal.memory;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.nio.Buffer;

/** A buffer that views a {@code MemorySegment} keeps its address after the segment's arena has freed the memory. */
final class Arenas {
    /** {@code MemorySegment.ofBuffer(buffer).scope().isAlive()}, which any thread may ask. Null before Java 21. */
    private static final MethodHandle IS_ALIVE = findIsAlive();

    private Arenas() {
    }

    private static MethodHandle findIsAlive() {
        try {
            Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
            Method scope = segment.getMethod("scope");
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            return MethodHandles.filterReturnValue(lookup.unreflect(segment.getMethod("ofBuffer", Buffer.class)),
                    MethodHandles.filterReturnValue(lookup.unreflect(scope),
                            lookup.unreflect(scope.getReturnType().getMethod("isAlive"))));
        } catch (ReflectiveOperationException beforeJava21) {
            return null;
        }
    }

    static void requireOpen(Buffer direct, String function, String name) {
        if (IS_ALIVE != null && !isAlive(direct)) {
            throw new IllegalStateException(function + ": " + name + " views a MemorySegment whose arena is closed");
        }
    }

    private static boolean isAlive(Buffer direct) {
        try {
            return (boolean) IS_ALIVE.invokeExact(direct);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
