package ferrule.math;

import static jcuda.jcublas.cublasPointerMode.CUBLAS_POINTER_MODE_HOST;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Operation.Operand;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.WithContext;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.Pointer;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With random sizes, operands that end with their allocation pass, and each is refused one element further on. */
@HostOnly
@WithContext
class ExactFitTest {
    private static final long SEED = Long.getLong("ferrule.test.seed", 1);
    private static final int ROUNDS = 20;
    private static final int ALLOCATED = 1 << 16;
    private static final Pattern REFUSAL =
            Pattern.compile("\\w+: (\\w+)(?:\\[\\d])? needs (\\d+) bytes but has (\\d+).*");

    private final Random random = new Random(SEED);
    private cublasHandle handle;
    private Pointer end;

    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    @BeforeEach
    void allocate() {
        handle = EchoedLibraries.blas(CUBLAS_POINTER_MODE_HOST);
        end = DeviceData.zeros(ALLOCATED).withByteOffset(ALLOCATED);
    }

    @ParameterizedTest
    @ValueSource(classes = {JCublas2.class, JCublas.class})
    void blas(Class<?> facade) throws Exception {
        for (BlasFunction function : BlasFunction.of(facade)) {
            for (int round = 0; round < ROUNDS; round++) {
                check(BlasOperation.of(function, handle, random, round % 4 != 0));
            }
        }
    }

    @Test
    void theOtherOperations() throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            for (Operation operation : OtherOperations.all(handle, random)) {
                check(operation);
            }
        }
    }

    private void check(Operation operation) throws Exception {
        Map<String, Pointer> exact = new HashMap<>();
        // What is not touched may be null.
        operation.operands.forEach(it -> exact.put(it.name,
                it.count == 0 ? new Pointer() : end.withByteOffset(-it.bytes())));
        assertNull(refusal(operation, exact), operation.description);
        for (Operand operand : operation.operands) {
            if (operand.count > 0) {
                Map<String, Pointer> shifted = new HashMap<>(exact);
                shifted.put(operand.name, exact.get(operand.name).withByteOffset(operand.precision.bytes()));
                String message = refusal(operation, shifted);
                Matcher parts = REFUSAL.matcher(String.valueOf(message));
                assertTrue(parts.matches() && parts.group(1).endsWith(operand.name)
                        && Long.parseLong(parts.group(2)) - Long.parseLong(parts.group(3)) == operand.precision.bytes(),
                        operation.description + " with a short " + operand.name + ": " + message);
            }
        }
    }

    private static String refusal(Operation operation, Map<String, Pointer> operands) throws Exception {
        try {
            operation.call.run(operands);
            return null;
        } catch (IllegalArgumentException e) {
            return e.getMessage();
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IllegalArgumentException) {
                return e.getCause().getMessage();
            }
            throw e;
        }
    }
}
