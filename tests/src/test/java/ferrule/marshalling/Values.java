package ferrule.marshalling;

import ferrule.internal.cufft.Plans;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import java.lang.reflect.Array;
import java.util.Random;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.jcufft.cufftHandle;

/** Seeded values that fill their width, so that a swapped, narrowed or shifted one cannot pass for the right one. */
final class Values {
    private final Random random;

    Values(long seed) {
        random = new Random(seed);
    }

    /** Positive and not 0. */
    long bits(int width) {
        return random.nextLong() >>> 65 - 8 * width | 1L << 8 * width - 2;
    }

    /** A number or a handle of a Java type, for a C value of this width. */
    Object of(Class<?> type, int width) throws ReflectiveOperationException {
        if (NativePointerObject.class.isAssignableFrom(type)) {
            return handle(type, bits(width));
        }
        if (type == cufftHandle.class) {
            cufftHandle plan = new cufftHandle();
            Handles.assign(Plans.handleOf(plan), bits(width), null);
            return plan;
        }
        if (type == cuComplex.class) {
            return cuComplex.cuCmplx(random.nextFloat(), random.nextFloat());
        }
        if (type == cuDoubleComplex.class) {
            return cuDoubleComplex.cuCmplx(random.nextDouble(), random.nextDouble());
        }
        if (type == float.class) {
            return random.nextFloat();
        }
        return type == double.class ? random.nextDouble()
                : number(type, bits(type == int.class ? Math.min(width, 4) : width));
    }

    Object array(Class<?> element, int length, int width) throws ReflectiveOperationException {
        Object array = Array.newInstance(element, length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, of(element, width));
        }
        return array;
    }

    static Object number(Class<?> type, long value) {
        if (type == byte.class) {
            return (byte) value;
        }
        if (type == short.class) {
            return (short) value;
        }
        if (type == char.class) {
            return (char) value;
        }
        if (type == int.class) {
            return (int) value;
        }
        return value;
    }

    static <T extends NativePointerObject> T with(T handle, long value) {
        return Handles.assign(handle, value, null);
    }

    static NativePointerObject handle(Class<?> type, long value) throws ReflectiveOperationException {
        return Handles.assign((NativePointerObject) type.getConstructor().newInstance(), value, null);
    }

    /** What C should see for each part of a real or complex number. */
    static long[] parts(Object number) {
        if (number instanceof cuComplex) {
            return new long[] {inC(((cuComplex) number).x), inC(((cuComplex) number).y)};
        }
        if (number instanceof cuDoubleComplex) {
            return new long[] {inC(((cuDoubleComplex) number).x), inC(((cuDoubleComplex) number).y)};
        }
        return new long[] {inC(number)};
    }

    /** What C should see for a number, a handle or a native pointer. */
    static long inC(Object value) {
        if (value instanceof cufftHandle) {
            return inC(Plans.handleOf((cufftHandle) value));
        }
        if (value instanceof Float) {
            return Integer.toUnsignedLong(Float.floatToRawIntBits((Float) value));
        }
        if (value instanceof Double) {
            return Double.doubleToRawLongBits((Double) value);
        }
        if (value instanceof NativePointerObject) {
            long offset = value instanceof Pointer ? Internals.OF.offset((Pointer) value) : 0;
            return Handles.value((NativePointerObject) value) + offset;
        }
        if (value instanceof Byte) {
            return Byte.toUnsignedLong((Byte) value);
        }
        return value instanceof Character ? (Character) value : ((Number) value).longValue();
    }
}
