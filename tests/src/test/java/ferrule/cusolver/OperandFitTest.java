package ferrule.cusolver;

import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;

import ferrule.math.EchoedLibraries;
import ferrule.math.Precision;
import ferrule.testing.HostOnly;
import ferrule.testing.WithContext;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Makes the calls of the GPU tests on the echo, where {@link Routine} has each operand accepted at its size and refused
 * when it is one element shorter. On a GPU, the same operands are followed by guards.
 */
@HostOnly
@WithContext
class OperandFitTest {
    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    static Stream<Method> calls() {
        return Stream.of(LinearSolverTest.class, OrthogonalFactorTest.class, EigenvalueTest.class,
                SingularValueTest.class, RefinementTest.class, SparseSolverTest.class, ReorderingTest.class,
                RefactorizationTest.class, MultiGpuTest.class).flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(test -> test.isAnnotationPresent(MethodSource.class)
                        || test.isAnnotationPresent(EnumSource.class));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void eachOperandIsCheckedToTheElement(Method test) throws Throwable {
        Object instance = test.getDeclaringClass().getDeclaredConstructor().newInstance();
        for (Object argument : argumentsOf(test).toArray()) {
            try {
                test.invoke(instance, argument);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
    }

    /** No GPU test has it, since NVIDIA's function does nothing. */
    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void thoseOfSytriToo(Form form) {
        form.routine("sytri").with("uplo", CUBLAS_FILL_MODE_LOWER, "n", 4, "ipiv", Operand.intOutput(4),
                "a", Operand.output(form.precision, 4, 4)).run();
    }

    private static Stream<?> argumentsOf(Method test) throws ReflectiveOperationException {
        if (test.isAnnotationPresent(EnumSource.class)) {
            List<String> names = Arrays.asList(test.getAnnotation(EnumSource.class).names());
            return Stream.of(Precision.values()).filter(it -> names.isEmpty() || names.contains(it.name()));
        }
        String source = test.getAnnotation(MethodSource.class).value()[0];
        Class<?> owner = source.contains("#") ? Form.class : test.getDeclaringClass();
        return (Stream<?>) owner.getDeclaredMethod(source.substring(source.indexOf('#') + 1)).invoke(null);
    }
}
