package ferrule.marshalling;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import jcuda.driver.CUdevResource;
import jcuda.driver.CUhostFn;

/** Makes filled structs and drives their codecs. A variant chooses which member of each union is in use. */
final class Structs {
    /** No union has more members. */
    static final int VARIANTS = 16;
    /** The length of every array behind a pointer field. */
    static final int COUNT = 2;

    private static final Map<Class<?>, Row> ROWS =
            Row.of(Tables.STRUCTS).collect(Collectors.toMap(row -> row.loaded("class"), Function.identity()));

    private Structs() {
    }

    static Row rowOf(Class<?> type) {
        return ROWS.get(type);
    }

    /** The value that a variant gives to a selector of the struct; 0 if it selects nothing. */
    static int selection(Row struct, String selector, int variant) {
        int[] values = struct.cells.stream().filter(field -> field.get("if").equals(selector))
                .flatMapToInt(field -> Arrays.stream(field.numbers("is"))).distinct().toArray();
        return values.length == 0 ? 0 : values[variant % values.length];
    }

    static boolean isInUse(Row struct, Row field, int variant) {
        return !field.has("if")
                || Arrays.stream(field.numbers("is")).anyMatch(it -> it == selection(struct, field.get("if"), variant));
    }

    /** Leaves out the results, which a call does not pass in, and the union members that are not in use. */
    static Object filled(Class<?> type, int variant, Values values) throws ReflectiveOperationException {
        Row struct = rowOf(type);
        Object value = type.getConstructor().newInstance();
        fill(value, struct, variant, values);
        if (value instanceof CUdevResource) {
            overlayResource((CUdevResource) value);
        }
        return value;
    }

    /** The two fields are views of the same bytes. */
    private static void overlayResource(CUdevResource resource) {
        ByteBuffer.wrap(resource.oversize).order(ByteOrder.nativeOrder()).putInt(resource.sm.smCount)
                .putInt(resource.sm.minSmPartitionSize).putInt(resource.sm.smCoscheduledAlignment);
    }

    private static void fill(Object value, Row struct, int variant, Values values) throws ReflectiveOperationException {
        for (Row cell : struct.cells) {
            Field field = value.getClass().getField(cell.name());
            if (Modifier.isFinal(field.getModifiers())) {
                fill(field.get(value), rowOf(field.getType()), variant, values);
            } else if (cell.has("result") && cell.has("extent")) {
                // Read back as one null handle for each element.
                field.set(value, nullHandles(field.getType().getComponentType()));
            } else if (isInUse(struct, cell, variant) && !cell.has("result") && !cell.name().equals("extra")) {
                field.set(value, fieldValue(value, struct, cell, field, variant, values));
            }
        }
    }

    private static Object nullHandles(Class<?> type) throws ReflectiveOperationException {
        Object handles = Array.newInstance(type, COUNT);
        for (int i = 0; i < COUNT; i++) {
            Array.set(handles, i, Values.handle(type, 0));
        }
        return handles;
    }

    private static Object fieldValue(Object value, Row struct, Row cell, Field field, int variant, Values values)
            throws ReflectiveOperationException {
        Class<?> type = field.getType();
        for (Row other : struct.cells) {
            if (other.get("if").equals(cell.name())) {
                return selection(struct, cell.name(), variant);
            }
            if (other.get("select").equals(cell.name())) {
                return selection(rowOf(value.getClass().getField(other.name()).getType()), "selector", variant);
            }
            if (other.get("extent").equals(cell.name())) {
                // JCuda's semaphore nodes have room for one semaphore.
                return Values.number(type, cell.name().equals("numExtSems") ? 1 : COUNT);
            }
        }
        if (type.isArray() && rowOf(type.getComponentType()) != null) {
            return filledArray(type.getComponentType(), cell.name().equals("paramsArray") ? 1 : COUNT, variant, values);
        }
        if (type.isArray()) {
            return values.array(type.getComponentType(), Array.getLength(field.get(value)), cell.width());
        }
        if (type == CUhostFn.class) {
            return (CUhostFn) String::valueOf;
        }
        if (type == Object.class) {
            return "user data " + values.bits(4);
        }
        return rowOf(type) != null ? filled(type, variant, values)
                : values.of(type, cell.isPointer() ? Abi.WORD : cell.width());
    }

    static Object filledArray(Class<?> type, int length, int variant, Values values)
            throws ReflectiveOperationException {
        Object array = Array.newInstance(type, length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, filled(type, variant + i, values));
        }
        return array;
    }

    static boolean hasResults(Class<?> type) {
        return Arrays.stream(rowOf(type).loaded("codec").getMethods())
                .anyMatch(it -> it.getName().equals("readResults"));
    }

    static int size(Class<?> type) throws ReflectiveOperationException {
        return rowOf(type).loaded("codec").getField("SIZE").getInt(null);
    }

    static void write(Frame frame, long at, Object value, int variant) throws ReflectiveOperationException {
        call("write", frame, at, value.getClass(), value, variant);
    }

    /** Reads memory that need not belong to the frame. */
    static Object read(Frame frame, long at, Class<?> type, int variant) throws ReflectiveOperationException {
        return call("read", frame, frame.copyOf(at, size(type)), type, null, variant);
    }

    static Object call(String name, Frame frame, long at, Class<?> type, Object value, int variant)
            throws ReflectiveOperationException {
        Row struct = rowOf(type);
        Method method = Arrays.stream(struct.loaded("codec").getMethods()).filter(it -> it.getName().equals(name))
                .findFirst().orElseThrow(() -> new NoSuchMethodException(name));
        return method.getParameterCount() == 3 ? method.invoke(null, frame, at, value)
                : method.invoke(null, frame, at, value, selection(struct, "selector", variant));
    }
}
