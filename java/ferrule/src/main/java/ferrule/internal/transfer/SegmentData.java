package ferrule.internal.transfer;

import ferrule.internal.core.NativeMemory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.util.Objects;

/**
 * A {@code java.lang.foreign.MemorySegment}, by reflection. The segment's own methods do the copying, so an arena that
 * another thread closes, or a mapped file that shrinks, gives the JDK's exception.
 */
public final class SegmentData {
    /** Null before Java 21. */
    private static final Api API = findApi();

    private static final class Api {
        final Class<?> type = Class.forName("java.lang.foreign.MemorySegment");
        final Method byteSize = type.getMethod("byteSize");
        final Method address = type.getMethod("address");
        final Method isReadOnly = type.getMethod("isReadOnly");
        final Method isAccessibleBy = type.getMethod("isAccessibleBy", Thread.class);
        final Method ofBuffer = type.getMethod("ofBuffer", Buffer.class);
        final Method ofBytes = type.getMethod("ofArray", byte[].class);
        final Method copy = type.getMethod("copy", type, long.class, type, long.class, long.class);
        final Thread stranger = new Thread(null, null, "never started", 0);

        Api() throws ReflectiveOperationException {
            stranger.setContextClassLoader(null);
        }
    }

    private SegmentData() {
    }

    private static Api findApi() {
        try {
            return new Api();
        } catch (ReflectiveOperationException beforeJava21) {
            return null;
        }
    }

    public static boolean isSegment(Object object) {
        return !object.getClass().isArray() && API != null && API.type.isInstance(object);
    }

    public static long byteSize(Object segment) {
        if (!isSegment(Objects.requireNonNull(segment, "segment"))) {
            throw new IllegalArgumentException("A " + segment.getClass().getTypeName() + " is no MemorySegment");
        }
        return (Long) call(API.byteSize, segment);
    }

    public static Object ofBytes(byte[] bytes) {
        return call(API.ofBytes, null, bytes);
    }

    /** Throws, as the segment would, unless the calling thread may use it now. */
    public static HostData of(Object segment, long first, boolean forWriting) {
        if (forWriting && (Boolean) call(API.isReadOnly, segment)) {
            throw new IllegalArgumentException("Cannot copy to a MemorySegment that is read-only");
        }
        // Only the caller may use a confined segment, or close it. Other threads get a view of its memory.
        boolean confined = requireUsable(segment);
        long base = (Long) call(API.address, segment);
        return (toNative, offset, address, bytes) -> {
            Object own = confined ? view(base + first + offset, bytes) : segment;
            long start = confined ? 0 : first + offset;
            Object other = view(address, bytes);
            if (toNative) {
                call(API.copy, null, own, start, other, 0L, (long) bytes);
            } else {
                call(API.copy, null, other, 0L, own, start, (long) bytes);
            }
        };
    }

    static boolean isConfined(Buffer buffer) {
        return buffer.isDirect() && API != null && requireUsable(call(API.ofBuffer, null, buffer));
    }

    /** Returns whether it is confined to the calling thread. */
    private static boolean requireUsable(Object segment) {
        boolean confined = !(Boolean) call(API.isAccessibleBy, segment, API.stranger);
        if (byteSize(segment) > 0) {
            call(API.copy, null, segment, 0L, ofBytes(new byte[1]), 0L, 1L);
        }
        return confined;
    }

    private static Object view(long address, int bytes) {
        return call(API.ofBuffer, null, NativeMemory.view(address, bytes));
    }

    private static Object call(Method method, Object subject, Object... arguments) {
        try {
            return method.invoke(subject, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error) {
                throw (Error) e.getCause();
            }
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new AssertionError("the method is public", e);
        }
    }
}
