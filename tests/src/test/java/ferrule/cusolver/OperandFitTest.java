package ferrule.cusolver;

import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;

import ferrule.math.EchoedLibraries;
import ferrule.testing.HostOnly;
import ferrule.testing.WithContext;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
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
        return Stream.concat(Replays.dense(), Replays.of(SparseSolverTest.class, ReorderingTest.class,
                RefactorizationTest.class, MultiGpuTest.class));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void eachOperandIsCheckedToTheElement(Method test) throws Throwable {
        Replays.run(test);
    }

    /** No GPU test has it, since NVIDIA's function does nothing. */
    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void thoseOfSytriToo(Form form) {
        form.routine("sytri").with("uplo", CUBLAS_FILL_MODE_LOWER, "n", 4, "ipiv", Operand.intOutput(4),
                "a", Operand.output(form.precision, 4, 4)).run();
    }
}
