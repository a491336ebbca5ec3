package ferrule.runtime;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceAttr;
import jcuda.runtime.cudaDeviceP2PAttr;
import jcuda.runtime.cudaFuncCache;
import jcuda.runtime.cudaLimit;
import jcuda.runtime.cudaMemRangeAttribute;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaMemoryAdvise;
import jcuda.runtime.cudaResourceType;
import jcuda.runtime.cudaStreamAttrID;
import jcuda.runtime.cudaStreamCaptureMode;
import jcuda.runtime.cudaSynchronizationPolicy;
import jcuda.runtime.cudaTextureFilterMode;

/** The variables of a {@link Scenario}, and the few forms of C expression that scenarios use. */
final class Variables {
    private static final Pattern ELEMENT = Pattern.compile("(.*)\\[(\\d)]");
    private static final String TRAP_PTX =
            ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry fail() { trap; }";
    private static final Class<?>[] WITH_CONSTANTS = {JCuda.class, cudaDeviceAttr.class, cudaDeviceP2PAttr.class,
        cudaFuncCache.class, cudaLimit.class, cudaMemcpyKind.class, cudaMemoryAdvise.class, cudaMemRangeAttribute.class,
        cudaResourceType.class, cudaStreamAttrID.class, cudaStreamCaptureMode.class, cudaSynchronizationPolicy.class,
        cudaTextureFilterMode.class};

    /** A scalar is an array of one element, as JCuda's outputs are. */
    private final Map<String, Object> byName = new HashMap<>();

    void declare(String type, String[] names) throws ReflectiveOperationException {
        for (String name : names) {
            byName.put(name, create(type));
        }
    }

    private static Object create(String type) throws ReflectiveOperationException {
        switch (type) {
            case "int":
                return new int[1];
            case "size_t":
                return new long[1];
            case "float":
                return new float[1];
            case "Bytes":
                return new byte[4096];
            case "Pointer":
                return new Pointer();
            default:
                String name = type.replaceFirst("(Array|Object)_t$", "$1");
                return Class.forName((type.startsWith("CU") ? "jcuda.driver." : "jcuda.runtime.") + name)
                        .getConstructor().newInstance();
        }
    }

    Object value(String expression) throws ReflectiveOperationException {
        Matcher element = ELEMENT.matcher(expression);
        if (expression.equals("NULL")) {
            return null;
        } else if (expression.equals("TRAP_PTX")) {
            return TRAP_PTX;
        } else if (expression.startsWith("\"")) {
            return expression.replace("\"", "");
        } else if (expression.matches("-?\\d+")) {
            return Long.valueOf(expression);
        } else if (expression.startsWith("&")) {
            return byName.get(expression.substring(1));
        } else if (expression.contains(" + ")) {
            String[] terms = expression.split(" \\+ ");
            Pointer base = (Pointer) Scenario.convert(value(terms[0]), Pointer.class);
            return base.withByteOffset(Long.parseLong(terms[1]));
        } else if (element.matches()) {
            return Array.get(value(element.group(1)), Integer.parseInt(element.group(2)));
        } else if (expression.contains(".")) {
            return field(expression).get(owner(expression));
        }
        Object variable = byName.get(expression);
        if (variable == null) {
            return constant(expression);
        }
        return variable.getClass().isArray() && !(variable instanceof byte[]) ? Array.get(variable, 0) : variable;
    }

    void set(String place, Object value) throws ReflectiveOperationException {
        Matcher element = ELEMENT.matcher(place);
        if (element.matches()) {
            store(value(element.group(1)), Integer.parseInt(element.group(2)), value);
        } else if (place.contains(".")) {
            field(place).set(owner(place), copy(Scenario.convert(value, field(place).getType())));
        } else {
            store(byName.get(place), 0, value);
        }
    }

    private static void store(Object array, int index, Object value) {
        Array.set(array, index, Scenario.convert(value, array.getClass().getComponentType()));
    }

    /** C assigns a struct by value. */
    private static Object copy(Object value) throws ReflectiveOperationException {
        if (value instanceof Number || value instanceof NativePointerObject) {
            return value;
        }
        Object copy = value.getClass().getConstructor().newInstance();
        for (Field field : value.getClass().getFields()) {
            field.set(copy, field.get(value));
        }
        return copy;
    }

    /** JCuda has the union member {@code res.linear.desc} as the field {@code linear_desc}. */
    private static String flattened(String path) {
        return path.replaceFirst("\\.res\\.(\\w+)\\.", ".$1_");
    }

    private Object owner(String path) throws ReflectiveOperationException {
        return value(flattened(path).replaceFirst("\\.\\w+$", ""));
    }

    private Field field(String path) throws ReflectiveOperationException {
        return owner(path).getClass().getField(flattened(path).replaceFirst(".*\\.", ""));
    }

    private static Object constant(String name) throws ReflectiveOperationException {
        return Arrays.stream(WITH_CONSTANTS).flatMap(type -> Arrays.stream(type.getFields()))
                .filter(field -> field.getName().equals(name)).findFirst()
                .orElseThrow(() -> new NoSuchFieldException(name)).get(null);
    }
}
