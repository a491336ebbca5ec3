package ferrule.internal.objects;

import java.util.Objects;

/** The element types of arrays, named by the class of the Java array. */
public final class Elements {
    private Elements() {
    }

    public static int size(Class<?> type) {
        Class<?> element = Objects.requireNonNull(type, "type").getComponentType();
        if (element == float.class || element == int.class) {
            return 4;
        }
        if (element == double.class || element == long.class) {
            return 8;
        }
        if (element == short.class || element == char.class) {
            return 2;
        }
        if (element == byte.class) {
            return 1;
        }
        throw new IllegalArgumentException("The type must be byte[], short[], char[], int[], long[], float[] or"
                + " double[], not " + type.getTypeName());
    }

    public static long bytes(Class<?> type, long length) {
        int size = size(type);
        if (length < 0 || length > Long.MAX_VALUE / size) {
            throw new IllegalArgumentException("An array cannot have " + length + " elements");
        }
        return length * size;
    }

    /** The bits of one element. An integer may be given by its signed or its unsigned value. */
    static long bits(Class<?> type, Number value) {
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
