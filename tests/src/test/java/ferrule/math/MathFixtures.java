package ferrule.math;

import ferrule.testing.Cleanup;
import ferrule.testing.TestDevice;
import java.util.Arrays;
import java.util.function.Consumer;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.cudaStream_t;

/** Objects of the math libraries for a test under {@code @WithContext}, which last until the test ends. */
public final class MathFixtures {
    public static final String WHY = "NVIDIA's math libraries do not run on the simulator";

    private MathFixtures() {
    }

    public static <T> T owned(T object, Consumer<T> create, Consumer<T> destroy) {
        create.accept(object);
        Cleanup.afterTest(() -> destroy.accept(object));
        return object;
    }

    /** Also turns exceptions on, as {@link #legacyBlas} does. */
    static cublasHandle blas() {
        JCublas2.setExceptionsEnabled(true);
        cublasHandle handle = new cublasHandle();
        JCublas2.cublasCreate(handle);
        Cleanup.afterTest(() -> {
            JCublas2.cublasDestroy(handle);
            JCublas2.setExceptionsEnabled(false);
        });
        return handle;
    }

    static void legacyBlas() {
        JCublas.setExceptionsEnabled(true);
        JCublas.cublasInit();
        Cleanup.afterTest(() -> {
            JCublas.cublasShutdown();
            JCublas.setExceptionsEnabled(false);
        });
    }

    /** One that does not wait for the default stream. */
    public static cudaStream_t stream() {
        return new cudaStream_t(TestDevice.nonBlockingStream());
    }

    /** Calls a function of {@link JCublas2} whose name holds a precision. */
    static void call(String name, Object... arguments) throws ReflectiveOperationException {
        Arrays.stream(JCublas2.class.getMethods()).filter(method -> method.getName().equals(name)).findAny()
                .orElseThrow(() -> new NoSuchMethodException(name)).invoke(null, arguments);
    }
}
