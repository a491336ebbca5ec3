package ferrule.internal.translate;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** Reads one field: through JNI at first, which has no warm-up, and later by reflection where that is allowed. */
final class FieldReader {
    private static final int READS_THROUGH_JNI = 100;

    final Field field;
    final char type;
    final boolean isStatic;

    private final long id;
    /** A lost update only puts off the change. */
    private int reads;
    private volatile boolean accessible;

    FieldReader(Field field) {
        this.field = field;
        type = Wire.letter(field.getType());
        isStatic = Modifier.isStatic(field.getModifiers());
        id = ReflectionNative.idOf(field);
    }

    boolean isFinal() {
        return Modifier.isFinal(field.getModifiers());
    }

    Object reference(Object holder) {
        try {
            return accessible ? field.get(holder) : ReflectionNative.reference(forJni(holder), id, isStatic);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    /** An integer's value, or a number's raw bits. */
    long bits(Object holder) {
        if (!accessible) {
            return ReflectionNative.bits(forJni(holder), id, isStatic, type);
        }
        try {
            switch (type) {
                case 'I':
                    return field.getInt(holder);
                case 'F':
                    return Float.floatToRawIntBits(field.getFloat(holder));
                case 'D':
                    return Double.doubleToRawLongBits(field.getDouble(holder));
                case 'Z':
                    return field.getBoolean(holder) ? 1 : 0;
                default:
                    return field.getLong(holder);
            }
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    private Object forJni(Object holder) {
        Class<?> owner = field.getDeclaringClass();
        // For the JDK's own classes, Java 9 to 15 would print a warning.
        if (reads <= READS_THROUGH_JNI && reads++ == READS_THROUGH_JNI && owner.getClassLoader() != null) {
            accessible = tryToOpen();
        }
        if (!isStatic && !owner.isInstance(holder)) {
            throw new IllegalArgumentException("The value does not have " + field);
        }
        return isStatic ? owner : holder;
    }

    private boolean tryToOpen() {
        try {
            field.setAccessible(true);
            return true;
        } catch (RuntimeException notOpenToFerrule) {
            return false;
        }
    }
}
