package ferrule.internal.objects;

import ferrule.internal.core.ElementType;
import java.util.Objects;

/** The element types of arrays, named by the class of the Java array. */
public final class Elements {
    private Elements() {
    }

    public static int size(Class<?> type) {
        return ElementType.ofArrays(Objects.requireNonNull(type, "type")).size;
    }

    public static long bytes(Class<?> type, long length) {
        int size = size(type);
        if (length < 0 || length > Long.MAX_VALUE / size) {
            throw new IllegalArgumentException("An array cannot have " + length + " elements");
        }
        return length * size;
    }

    /** The bits of one element. An integer may be given by its signed or its unsigned value. */
    public static long bits(Class<?> type, Number value) {
        Objects.requireNonNull(value, "value");
        if (type == float[].class) {
            return Float.floatToRawIntBits(value.floatValue());
        }
        if (type == double[].class) {
            return Double.doubleToRawLongBits(value.doubleValue());
        }
        long whole = value.longValue();
        int width = 8 * size(type);
        boolean fits = width == 64 || whole >= -(1L << (width - 1)) && whole < 1L << width;
        if (!fits || whole != value.doubleValue()) {
            throw new IllegalArgumentException(value + " is not a value of " + type.getComponentType());
        }
        return whole;
    }
}
