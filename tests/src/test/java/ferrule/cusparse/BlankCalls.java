package ferrule.cusparse;

import static ferrule.testing.Outputs.filled;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseHandle;

/** Calls each function with objects that were never created, with and without a live handle. */
final class BlankCalls {
    private BlankCalls() {
    }

    /** An argument names the function after which to start, which helps to look past a crash. */
    public static void main(String[] args) throws ReflectiveOperationException {
        cusparseHandle live = new cusparseHandle();
        assertEquals(0, cusparseCreate(live));
        Method[] functions = Arrays.stream(JCusparse.class.getMethods())
                .filter(it -> it.getName().matches("cusparse(?!(Create|Destroy)$).*"))
                .filter(it -> args.length == 0 || it.getName().compareTo(args[0]) > 0)
                .sorted(Comparator.comparing(Method::getName)).toArray(Method[]::new);
        for (Method function : functions) {
            System.out.println("calling " + function.getName());
            call(function, new cusparseHandle());
            call(function, live);
        }
        System.out.println("made " + 2 * functions.length + " calls");
    }

    private static void call(Method function, cusparseHandle handle) throws ReflectiveOperationException {
        List<Object> arguments = new ArrayList<>();
        for (Class<?> type : function.getParameterTypes()) {
            arguments.add(type == cusparseHandle.class ? handle : blank(type));
        }
        try {
            function.invoke(null, arguments.toArray());
        } catch (InvocationTargetException e) {
            assertTrue(e.getCause() instanceof IllegalArgumentException, e.getCause()::toString);
        }
    }

    static Object blank(Class<?> type) throws ReflectiveOperationException {
        if (type.isPrimitive()) {
            // Reflection widens it to any number type.
            return (byte) 0;
        } else if (type.isArray()) {
            return Array.newInstance(type.getComponentType(), 1);
        } else if (type == cuComplex.class || type == cuDoubleComplex.class) {
            return type == cuComplex.class ? cuComplex.cuCmplx(0, 0) : cuDoubleComplex.cuCmplx(0, 0);
        } else if (type == Pointer.class) {
            // Pinned memory suits the host and the device, so the call reaches cuSPARSE.
            Pointer memory = filled(new Pointer(), it -> cudaMallocHost(it, 64));
            memory.getByteBuffer().put(new byte[64]);
            return memory;
        }
        return type.getConstructor().newInstance();
    }
}
