package ferrule.math;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jcuda.driver.CUdeviceptr;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Levels 1 to 3 and their batched, 64-bit and {@code Ex} forms, each with every option and in each pointer mode. */
@WithContext
class BlasTest {
    /** The functions that the other classes of this package call. */
    private static final String ELSEWHERE = "cublas([GS]et[A-Z].*|Create|Destroy|Init|Shutdown|Alloc|Free|Logger.*"
            + "|Migrate.*|.?[Rr]otm?g(Ex)?|.(getr.|matinv|geqrf|gels)Batched|.*Grouped.*)";

    @Test
    void theTableHoldsEveryOtherFunction() throws IOException {
        for (Class<?> facade : new Class<?>[] {JCublas2.class, JCublas.class}) {
            Set<String> missing = Arrays.stream(facade.getMethods()).map(Method::getName)
                    .filter(name -> name.startsWith("cublas") && !name.matches(ELSEWHERE)).collect(Collectors.toSet());
            BlasFunction.of(facade).forEach(function -> missing.remove(function.method.getName()));
            assertEquals(Collections.emptySet(), missing);
        }
    }

    @TestFactory
    @NeedsGpu(MathFixtures.WHY)
    Stream<DynamicTest> resultsMatchTheReference() throws IOException {
        return testsOf(JCublas2.class);
    }

    @TestFactory
    @NeedsGpu(MathFixtures.WHY)
    Stream<DynamicTest> legacyResultsMatchTheReference() throws IOException {
        MathFixtures.legacyBlas();
        return testsOf(JCublas.class);
    }

    private static Stream<DynamicTest> testsOf(Class<?> facade) throws IOException {
        cublasHandle handle = MathFixtures.blas();
        CUdeviceptr memory = DeviceData.zeros(BlasCall.BYTES);
        return BlasFunction.of(facade).stream().map(function -> dynamicTest(function.method.getName(),
                () -> assertAll(function.method.getName(), Arrays.stream(BlasCall.Style.values())
                        .map(style -> new BlasCall(function, style, handle, memory)::check))));
    }
}
