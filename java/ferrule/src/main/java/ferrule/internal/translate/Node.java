package ferrule.internal.translate;

import java.util.Objects;

/** One value that the translator was told about: the way to it from the body, and what must stay true of it. */
final class Node {
    /** In the order of the contract. */
    enum Kind { NULL, PRIMITIVE, ARRAY, DEVICE_ARRAY, OBJECT, LAMBDA, ENUM, OBJECTS, STRING, UNAVAILABLE }

    /** The node that has this field or element, or -1. */
    int holder = -1;
    /** Null for an element, a constant or the body. */
    FieldReader field;
    int element;
    /** The value of a node with neither holder nor field, the body aside. */
    Object constant;
    /** Whether only final fields lead to it from a class. */
    boolean isFixed;

    Kind kind;
    Class<?> type;
    /** A fixed primitive's bits, a fixed enum's ordinal, or the length of an array of objects. */
    long bits;
    /** A string, or a copy of a table that is part of the source; otherwise null. */
    Object content;

    /** Stores the node's present value at its number, and returns whether the translation still fits it. */
    boolean read(int number, Object[] references, long[] numbers) {
        Object from = holder < 0 ? null : references[holder];
        if (kind == Kind.PRIMITIVE) {
            numbers[number] = field.bits(from);
            return !isFixed || numbers[number] == bits;
        }
        Object value = reference(from);
        references[number] = value;
        if (value == null || type == null) {
            return value == null && type == null;
        }
        if (kind == Kind.ENUM) {
            numbers[number] = type.isInstance(value) ? ((Enum<?>) value).ordinal() : -1;
            return isFixed ? numbers[number] == bits : numbers[number] >= 0;
        }
        return value.getClass() == type && (kind != Kind.OBJECTS || ((Object[]) value).length == bits)
                && (content == null || Objects.deepEquals(content, value));
    }

    Object reference(Object from) {
        return field != null ? field.reference(from) : holder >= 0 ? ((Object[]) from)[element] : constant;
    }

    boolean isTable() {
        return kind == Kind.ARRAY && content != null;
    }
}
