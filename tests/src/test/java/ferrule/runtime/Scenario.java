package ferrule.runtime;

import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.core.Texts;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.memory.Pointers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;

/**
 * Runs a scenario of {@code oracle/} against Ferrule, and prints what {@code oracle.c} prints for libcudart. That file
 * defines the statements. An exception is printed in place of a status, so that one run shows every difference.
 */
final class Scenario {
    private static final Pattern STATEMENT = Pattern.compile("([A-Z_]+)\\((.*?)\\);");
    private static final Pattern CALL = Pattern.compile("(\\w+)\\((.*)\\)");

    private final Variables variables = new Variables();

    private Scenario() {
    }

    public static void main(String[] names) throws Exception {
        Scenario scenario = new Scenario();
        Matcher statement = STATEMENT.matcher(text(names[0] + ".inc").replaceAll("//.*", ""));
        while (statement.find()) {
            scenario.run(statement.group(1), statement.group(2));
        }
    }

    static String text(String resource) throws IOException {
        try (InputStream bytes = Scenario.class.getResourceAsStream("oracle/" + resource)) {
            return new BufferedReader(new InputStreamReader(bytes, StandardCharsets.UTF_8)).lines()
                    .collect(Collectors.joining("\n", "", "\n"));
        }
    }

    private void run(String verb, String operands) throws Exception {
        String[] parts = operands.split(", ");
        switch (verb) {
            case "NEW":
                variables.declare(parts[0], Arrays.copyOfRange(parts, 1, parts.length));
                break;
            case "SET":
                variables.set(parts[0], variables.value(parts[1]));
                break;
            case "FILL":
                byte[] bytes = (byte[]) variables.value(parts[0]);
                for (int i = 0; i < bytes.length; i++) {
                    bytes[i] = (byte) ((i + i / 256) * Integer.parseInt(parts[1]));
                }
                break;
            case "CALL":
            case "KEEP":
                report(operands, verb.equals("CALL"));
                break;
            case "ON_NEW_THREAD":
                Threads.onNew(() -> report(operands, false));
                break;
            case "SHOW":
            case "DROPPED":
                print(parts[0], variables.value(parts[0]));
                break;
            case "SAME":
                print(parts[0] + " is " + parts[1], place(parts[0]).equals(place(parts[1])) ? 1 : 0);
                break;
            case "TEXT":
                print(operands, operands.endsWith(")") ? call(operands)
                        : Texts.ofCString((byte[]) variables.value(operands)));
                break;
            case "DIGEST":
                print(operands, Arrays.hashCode((byte[]) variables.value(operands)));
                break;
            default:
                throw new IllegalArgumentException(verb);
        }
    }

    private static void print(String label, Object value) {
        System.out.println(label + ": " + value);
    }

    private void report(String call, boolean forget) throws Exception {
        Object status = call(call);
        CUcontext context = new CUcontext();
        JCudaDriver.cuCtxGetCurrent(context);
        int last = forget ? JCuda.cudaGetLastError() : JCuda.cudaPeekAtLastError();
        int[] device = {-1};
        if (forget) {
            JCuda.cudaGetDevice(device);
            JCuda.cudaGetLastError();
        }
        print(call, status + " last=" + last + " device=" + device[0] + " context="
                + (context.equals(new CUcontext()) ? 0 : 1));
    }

    /** What a pointer or handle refers to, in a form that can be compared. */
    private List<Object> place(String expression) throws ReflectiveOperationException {
        NativePointerObject object = (NativePointerObject) convert(variables.value(expression), Pointer.class);
        if (!(object instanceof Pointer)) {
            return Arrays.asList(Handles.value(object), null);
        }
        Pointer pointer = (Pointer) object;
        return Arrays.asList(Handles.value(pointer) + Internals.OF.offset(pointer), Pointers.array(pointer));
    }

    private Object call(String text) throws ReflectiveOperationException {
        Matcher call = CALL.matcher(text);
        assertTrue(call.matches(), text);
        String[] operands = call.group(2).isEmpty() ? new String[0] : call.group(2).split(", ");
        Object[] values = new Object[operands.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = variables.value(operands[i]);
        }
        Class<?> api = call.group(1).startsWith("cuda") ? JCuda.class : JCudaDriver.class;
        Method method = Arrays.stream(api.getMethods())
                .filter(it -> it.getName().equals(call.group(1)) && it.getParameterCount() == values.length)
                .filter(it -> !Arrays.asList(it.getParameterTypes()).contains(Pointer.class) || api == JCuda.class
                        || !Arrays.stream(values).anyMatch(String.class::isInstance))
                .filter(it -> !Arrays.asList(it.getParameterTypes()).contains(byte[].class))
                .findFirst().orElseThrow(() -> new NoSuchMethodException(text));
        for (int i = 0; i < values.length; i++) {
            values[i] = convert(values[i], method.getParameterTypes()[i]);
        }
        try {
            return method.invoke(null, values);
        } catch (InvocationTargetException e) {
            return e.getCause();
        }
    }

    /** C's implicit conversions. */
    static Object convert(Object value, Class<?> type) {
        if (value instanceof byte[] && type == Pointer.class) {
            return Pointer.to((byte[]) value);
        }
        if (value instanceof Number && type == CUdevice.class) {
            return Handles.assign(new CUdevice(), ((Number) value).intValue(), null);
        }
        return value instanceof Number && type == int.class ? (Object) ((Number) value).intValue() : value;
    }
}
