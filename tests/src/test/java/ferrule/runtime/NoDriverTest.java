package ferrule.runtime;

import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import jcuda.CudaException;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaError;
import org.junit.jupiter.api.Test;

/** Programs probe the runtime API to fall back to the CPU. */
class NoDriverTest {
    @Test
    void everyFunctionAnswersWithAStatus() {
        ChildJvm.of(Child.class).property("ferrule.driver", "no-such-driver.so").output();
    }

    static final class Child {
        private Child() {
        }

        public static void main(String[] args) throws ReflectiveOperationException {
            initialize();
            setLogLevel(LogLevel.LOG_ERROR);
            setExceptionsEnabled(false);
            int[] number = {-1};
            assertEquals(cudaError.cudaErrorInsufficientDriver, cudaGetDeviceCount(number));
            assertEquals(0, number[0]);
            assertEquals(0, cudaRuntimeGetVersion(number));
            assertEquals(CUDART_VERSION, number[0]);
            assertEquals(0, cudaDriverGetVersion(number));
            assertEquals(0, number[0]);
            assertEquals("cudaErrorInsufficientDriver", cudaGetErrorName(cudaGetLastError()));
            assertThrows(UnsatisfiedLinkError.class, () -> JCudaDriver.cuInit(0));
            callEach();

            setExceptionsEnabled(true);
            String message = assertThrows(CudaException.class, () -> cudaGetDeviceCount(number)).getMessage();
            assertTrue(message.matches("(?s)cudaErrorInsufficientDriver.*no-such-driver.so.*Remedy: .*"), message);
            callEach();
        }

        private static void callEach() throws ReflectiveOperationException {
            List<String> unlinked = new ArrayList<>();
            for (Method method : JCuda.class.getMethods()) {
                if (!method.getName().startsWith("cuda")) {
                    continue;
                }
                Object[] arguments = new Object[method.getParameterCount()];
                for (int i = 0; i < arguments.length; i++) {
                    arguments[i] = plain(method.getParameterTypes()[i]);
                }
                try {
                    method.invoke(null, arguments);
                } catch (InvocationTargetException e) {
                    if (e.getCause() instanceof Error) {
                        unlinked.add(method.getName());
                    }
                }
            }
            assertEquals(Collections.emptyList(), unlinked);
        }

        private static Object plain(Class<?> type) throws ReflectiveOperationException {
            if (type.isPrimitive()) {
                return (byte) 1;
            }
            if (type.isInterface()) {
                return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (it, method, all) -> null);
            }
            if (type == Pointer.class) {
                return new Pointer().withByteOffset(4096);
            }
            if (!type.isArray()) {
                return type.getConstructor().newInstance();
            }
            Object array = Array.newInstance(type.getComponentType(), 1);
            Array.set(array, 0, plain(type.getComponentType()));
            return array;
        }
    }
}
