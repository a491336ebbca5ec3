package ferrule.math;

import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.math.Operation.Operand;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Holds the extents of {@link ExactFitTest} against NVIDIA's libraries. Each operand lies between NaNs, which must be
 * neither overwritten nor read into a result, and its last element must be written or have an effect.
 */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class GuardValueTest {
    private static final long SEED = Long.getLong("ferrule.test.seed", 1);
    private static final int ROUNDS = 2;
    /** In elements, on each side. */
    private static final int GUARD = 64;
    private static final int SLOT_BYTES = 1 << 15;
    private static final int MOST_OPERANDS = 3;
    /** A NaN that no computation yields. */
    private static final Complex GUARD_VALUE = new Complex(Double.longBitsToDouble(0x7FF9_2345_6000_0000L),
            Double.longBitsToDouble(0x7FF9_2345_6000_0000L));

    private final Random random = new Random(SEED);
    private CUdeviceptr memory;

    /** What a call returned, and its operands with their guards. */
    private static final class Outcome {
        Object returned;
        final List<Complex[]> contents = new ArrayList<>();
    }

    @TestFactory
    Stream<DynamicTest> blas() throws IOException {
        return testsOf(JCublas2.class);
    }

    @TestFactory
    Stream<DynamicTest> legacyBlas() throws IOException {
        MathFixtures.legacyBlas();
        return testsOf(JCublas.class);
    }

    @TestFactory
    Stream<DynamicTest> theOtherOperations() throws ReflectiveOperationException {
        cublasHandle handle = prepare();
        List<Operation> operations = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            operations.addAll(OtherOperations.all(handle, random));
        }
        return operations.stream().map(operation -> dynamicTest(operation.description, () -> check(operation)));
    }

    private cublasHandle prepare() {
        memory = DeviceData.zeros(MOST_OPERANDS * SLOT_BYTES);
        return MathFixtures.blas();
    }

    private Stream<DynamicTest> testsOf(Class<?> facade) throws IOException {
        cublasHandle handle = prepare();
        return BlasFunction.of(facade).stream().map(function -> dynamicTest(function.method.getName(),
                () -> assertAll(IntStream.range(0, ROUNDS)
                        .mapToObj(round -> () -> check(BlasOperation.of(function, handle, random, false))))));
    }

    private void check(Operation operation) throws Exception {
        List<Complex[]> given = new ArrayList<>();
        operation.operands.forEach(operand -> given.add(guarded(operand, operation.outlier)));
        Outcome outcome = run(operation, given);
        assertFalse(String.valueOf(outcome.returned).contains("NaN"), operation.description + " read a guard");
        for (int index = 0; index < given.size(); index++) {
            String what = operation.description + ": " + operation.operands.get(index).name;
            Complex[] before = given.get(index);
            Complex[] after = outcome.contents.get(index);
            int last = before.length - GUARD - 1;
            for (int i = 0; i < before.length; i++) {
                int element = i - GUARD;
                if (i < GUARD || i > last) {
                    assertTrue(isSame(before[i], after[i]), () -> what + " was written at " + element);
                } else {
                    assertTrue(operation.yieldsBits || !Double.isNaN(after[i].re + after[i].im),
                            () -> what + " has a guard's value at " + element);
                }
            }
            assertTrue(!isSame(before[last], after[last]) || hasEffect(operation, given, index, outcome),
                    what + " needs less than its extent");
        }
    }

    private boolean hasEffect(Operation operation, List<Complex[]> given, int index, Outcome usual) throws Exception {
        List<Complex[]> changed = new ArrayList<>(given);
        Complex[] operand = given.get(index).clone();
        int last = operand.length - GUARD - 1;
        operand[last] = operation.outlier;
        changed.set(index, operand);
        Outcome outcome = run(operation, changed);
        outcome.contents.get(index)[last] = usual.contents.get(index)[last];
        boolean differs = !outcome.returned.equals(usual.returned);
        for (int other = 0; other < given.size(); other++) {
            for (int i = 0; i < given.get(other).length; i++) {
                differs |= !isSame(usual.contents.get(other)[i], outcome.contents.get(other)[i]);
            }
        }
        return differs;
    }

    private Complex[] guarded(Operand operand, Complex outlier) {
        Complex[] values = new Complex[GUARD + operand.count + GUARD];
        Arrays.fill(values, GUARD_VALUE);
        for (int i = 0; i < operand.count; i++) {
            values[GUARD + i] = new Complex(0.5 + random.nextDouble() / 2, random.nextDouble() / 8);
        }
        if (operand.name.equals("x")) {
            // The first element is then the largest or the smallest, until an outlier takes the last one's place.
            values[GUARD] = new Complex(outlier.re == 0 ? 0.25 : 1.5, 0);
        }
        return operand.precision.values(operand.precision.array(values));
    }

    private Outcome run(Operation operation, List<Complex[]> contents) throws Exception {
        Map<String, Pointer> operands = new HashMap<>();
        for (int i = 0; i < contents.size(); i++) {
            Precision precision = operation.operands.get(i).precision;
            long bytes = (long) contents.get(i).length * precision.bytes();
            assertTrue(bytes <= SLOT_BYTES, operation.description);
            cuMemcpyHtoD(slot(i), Precision.pointerTo(precision.array(contents.get(i))), bytes);
            operands.put(operation.operands.get(i).name, slot(i).withByteOffset((long) GUARD * precision.bytes()));
        }
        cuCtxSynchronize();
        Outcome outcome = new Outcome();
        outcome.returned = operation.call.run(operands);
        for (int i = 0; i < contents.size(); i++) {
            outcome.contents.add(operation.operands.get(i).precision.download(slot(i), contents.get(i).length));
        }
        return outcome;
    }

    private CUdeviceptr slot(int index) {
        return memory.withByteOffset((long) index * SLOT_BYTES);
    }

    private static boolean isSame(Complex a, Complex b) {
        return Double.doubleToRawLongBits(a.re) == Double.doubleToRawLongBits(b.re)
                && Double.doubleToRawLongBits(a.im) == Double.doubleToRawLongBits(b.im);
    }
}
