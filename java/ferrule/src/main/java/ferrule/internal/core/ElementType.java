package ferrule.internal.core;

import java.util.Objects;

/** The element types of the arrays that can be copied. The bridge knows them by ordinal. */
public enum ElementType {
    BYTE(1), CHAR(2), SHORT(2), INT(4), FLOAT(4), LONG(8), DOUBLE(8);

    public final int size;

    ElementType(int size) {
        this.size = size;
    }

    public static ElementType of(Object array) {
        return ofArrays(Objects.requireNonNull(array, "array").getClass());
    }

    /** {@code type} is the class of an array. */
    public static ElementType ofArrays(Class<?> type) {
        if (type == float[].class) {
            return FLOAT;
        } else if (type == int[].class) {
            return INT;
        } else if (type == double[].class) {
            return DOUBLE;
        } else if (type == byte[].class) {
            return BYTE;
        } else if (type == long[].class) {
            return LONG;
        } else if (type == short[].class) {
            return SHORT;
        } else if (type == char[].class) {
            return CHAR;
        }
        throw new IllegalArgumentException("The type must be byte[], short[], char[], int[], long[], float[] or"
                + " double[], not " + type.getTypeName());
    }
}
