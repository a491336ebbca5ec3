package ferrule.driver;

import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.TestDevice;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;
import jcuda.driver.JCudaDriver;

/**
 * Calls each driver function with freshly constructed arguments, and with each of them null or an empty array in turn.
 * A call may succeed, return an error or throw an exception that names the function. It may not crash the JVM.
 */
final class BlankCalls {
    static final String COMPLAINT = "unclear: ";

    /** Those that would act on another process, or create dozens of contexts. */
    private static final String LEFT_OUT = "cuCheckpoint.*|cuCtxCreate|cuGLCtxCreate";

    private BlankCalls() {
    }

    /** An argument names the function after which to start, which helps to look past a crash. */
    public static void main(String[] args) throws ReflectiveOperationException {
        cuInit(0);
        Method[] functions = JCudaDriver.class.getMethods();
        Arrays.sort(functions, Comparator.comparing(Method::getName).thenComparing(Method::toString));
        int calls = 0;
        for (Method function : functions) {
            String name = function.getName();
            if (!name.startsWith("cu") || name.matches(LEFT_OUT) || args.length > 0 && name.compareTo(args[0]) <= 0) {
                continue;
            }
            System.out.println("calling " + name);
            for (int number = 0; number <= 2; number++) {
                calls += callVariants(function, number);
            }
        }
        System.out.println("made " + calls + " calls");
    }

    private static int callVariants(Method function, int number) throws ReflectiveOperationException {
        Class<?>[] types = function.getParameterTypes();
        int calls = call(function, number, -1, null);
        for (int i = 0; i < types.length; i++) {
            if (!types[i].isPrimitive()) {
                calls += call(function, number, i, null);
            }
            if (types[i].isArray()) {
                calls += call(function, number, i, Array.newInstance(types[i].getComponentType(), 0));
                calls += call(function, number, i, Array.newInstance(types[i].getComponentType(), 1));
            }
        }
        return calls;
    }

    private static int call(Method function, int number, int oddIndex, Object odd) throws ReflectiveOperationException {
        Class<?>[] types = function.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            arguments[i] = i == oddIndex ? odd : blank(types[i], number);
        }
        cuCtxSetCurrent(TestDevice.context());
        try {
            function.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            Throwable thrown = e.getCause();
            boolean deliberate = thrown instanceof NullPointerException || thrown instanceof IllegalArgumentException
                    || thrown instanceof UnsupportedOperationException;
            String name = function.getName();
            if (!deliberate || !String.valueOf(thrown.getMessage()).contains(name)) {
                System.out.println(COMPLAINT + name + Arrays.deepToString(arguments) + " threw " + thrown);
            }
        }
        return 1;
    }

    private static Object blank(Class<?> type, int number) throws ReflectiveOperationException {
        if (type.isPrimitive()) {
            // Reflection widens it to any number type.
            return (byte) number;
        } else if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), 1);
            Array.set(array, 0, blank(type.getComponentType(), number));
            return array;
        } else if (type.isInterface()) {
            return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, values) -> 0L);
        }
        return type.getConstructor().newInstance();
    }
}
