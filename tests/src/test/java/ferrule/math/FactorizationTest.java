package ferrule.math;

import static jcuda.jcublas.cublasOperation.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The batched LU, inverse, QR and least-squares functions, with their small arrays on the device and in Java. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class FactorizationTest {
    private static final int N = 4;
    private static final int ROWS = 6;
    private static final int LD = 7;
    private static final int RIGHT_SIDES = 2;
    private static final int BATCH = 3;
    private static final int ROOM = 32;

    private cublasHandle handle;

    private interface Case {
        void run(Precision precision, boolean inJava) throws Exception;
    }

    /** Well-conditioned matrices whose largest elements lie off the diagonal, so that LU must pivot. */
    private static final class Batch {
        final Precision precision;
        final Complex[] original;
        final CUdeviceptr memory;
        final Pointer pointers;

        Batch(Precision precision, int seed, boolean inJava) {
            this.precision = precision;
            original = precision.random(new Random(seed), BATCH * ROOM);
            for (int i = 0; i < BATCH * N; i++) {
                int at = i / N * ROOM + (i + 1) % N + i % N * LD;
                original[at] = original[at].plus(new Complex(6, 0));
            }
            memory = precision.upload(original);
            Pointer[] members = new Pointer[BATCH];
            Arrays.setAll(members, i -> memory.withByteOffset((long) i * ROOM * precision.bytes()));
            pointers = inJava ? Pointer.to(members) : onDevice(members);
        }

        private static Pointer onDevice(Pointer[] members) {
            CUdeviceptr table = DeviceData.zeros(BATCH * Sizeof.POINTER);
            JCudaDriver.cuMemcpyHtoD(table, Pointer.to(members), BATCH * Sizeof.POINTER);
            return table;
        }

        Matrix before(int member) {
            return Matrix.stored(original, member * ROOM, LD);
        }

        Matrix after(int member) {
            return Matrix.stored(precision.download(memory, original.length), member * ROOM, LD);
        }
    }

    private static final class Integers {
        final int[] array;
        final Pointer pointer;

        Integers(int length, boolean inJava) {
            array = IntStream.generate(() -> -9).limit(length).toArray();
            pointer = inJava ? Pointer.to(array) : DeviceData.upload(array);
        }

        int[] read() {
            return pointer instanceof CUdeviceptr ? DeviceData.ints((CUdeviceptr) pointer, array.length) : array;
        }
    }

    @BeforeEach
    void createHandle() {
        handle = MathFixtures.blas();
    }

    @TestFactory
    Stream<DynamicTest> luFactorsInvertAndSolve() {
        return inEachForm((precision, inJava) -> {
            Batch a = new Batch(precision, 1, inJava);
            Batch inverse = new Batch(precision, 2, inJava);
            Batch b = new Batch(precision, 3, inJava);
            Integers pivots = new Integers(N * BATCH, inJava);
            Integers info = new Integers(BATCH, inJava);
            Integers inverseInfo = new Integers(BATCH, inJava);
            int[] wrongParameter = {-9};
            call(precision, "getrf", N, a.pointers, LD, pivots.pointer, info.pointer, BATCH);
            call(precision, "getri", N, a.pointers, LD, pivots.pointer, inverse.pointers, LD, inverseInfo.pointer,
                    BATCH);
            call(precision, "getrs", CUBLAS_OP_N, N, RIGHT_SIDES, a.pointers, LD, pivots.pointer, b.pointers, LD,
                    Pointer.to(wrongParameter), BATCH);
            assertArrayEquals(new int[BATCH], info.read());
            assertArrayEquals(new int[BATCH], inverseInfo.read());
            assertEquals(0, wrongParameter[0]);
            for (int member = 0; member < BATCH; member++) {
                Matrix factors = a.after(member);
                Matrix lower = (i, j) -> i > j ? factors.at(i, j) : Matrix.identity().at(i, j);
                Matrix swapped = withRowsSwapped(a.before(member), pivots.read(), member * N);
                assertMatrix(precision, swapped, lower.times(upper(factors), N), N, N, "LU");
                assertMatrix(precision, Matrix.identity(), a.before(member).times(inverse.after(member), N), N, N,
                        "inverse");
                assertMatrix(precision, b.before(member), a.before(member).times(b.after(member), N), N, RIGHT_SIDES,
                        "x");
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> smallMatricesInvertInOneStep() {
        return inEachForm((precision, inJava) -> {
            Batch a = new Batch(precision, 1, inJava);
            Batch inverse = new Batch(precision, 2, inJava);
            Integers info = new Integers(BATCH, inJava);
            call(precision, "matinv", N, a.pointers, LD, inverse.pointers, LD, info.pointer, BATCH);
            assertArrayEquals(new int[BATCH], info.read());
            for (int member = 0; member < BATCH; member++) {
                assertMatrix(precision, Matrix.identity(), a.before(member).times(inverse.after(member), N), N, N,
                        "inverse");
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> qrKeepsTheGramMatrix() {
        return inEachForm((precision, inJava) -> {
            Batch a = new Batch(precision, 1, inJava);
            int[] wrongParameter = {-9};
            call(precision, "geqrf", ROWS, N, a.pointers, LD, new Batch(precision, 2, inJava).pointers,
                    Pointer.to(wrongParameter), BATCH);
            assertEquals(0, wrongParameter[0]);
            for (int member = 0; member < BATCH; member++) {
                Matrix r = upper(a.after(member));
                assertMatrix(precision, a.before(member).op('C').times(a.before(member), ROWS), r.op('C').times(r, N),
                        N, N, "R");
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> leastSquaresSolveTheNormalEquations() {
        return inEachForm((precision, inJava) -> {
            Batch a = new Batch(precision, 1, inJava);
            Batch b = new Batch(precision, 2, inJava);
            Integers info = new Integers(BATCH, inJava);
            call(precision, "gels", CUBLAS_OP_N, ROWS, N, RIGHT_SIDES, a.pointers, LD, b.pointers, LD,
                    Pointer.to(new int[1]), info.pointer, BATCH);
            assertArrayEquals(new int[BATCH], info.read());
            for (int member = 0; member < BATCH; member++) {
                Matrix adjoint = a.before(member).op('C');
                Matrix x = adjoint.times(a.before(member), ROWS).inverse(N)
                        .times(adjoint.times(b.before(member), ROWS), N);
                assertMatrix(precision, x, b.after(member), N, RIGHT_SIDES, "x");
            }
        });
    }

    @Test
    void aSingularMatrixIsReportedAndPivotsMayBeLeftOut() {
        int[] info = {-9, -9};
        Pointer matrices = Pointer.to(DeviceData.upload(new float[] {2, 1, 1, 2}),
                DeviceData.upload(new float[] {1, 1, 1, 1}));
        JCublas2.cublasSgetrfBatched(handle, 2, matrices, 2, null, Pointer.to(info), 2);
        assertArrayEquals(new int[] {0, 2}, info);
    }

    private static Stream<DynamicTest> inEachForm(Case test) {
        return Arrays.stream(Precision.values()).flatMap(precision -> Stream.of(false, true).map(
                inJava -> dynamicTest(precision + (inJava ? " with Java arrays" : ""),
                        () -> test.run(precision, inJava))));
    }

    private void call(Precision precision, String routine, Object... arguments) throws ReflectiveOperationException {
        MathFixtures.call("cublas" + precision + routine + "Batched",
                Stream.concat(Stream.of(handle), Arrays.stream(arguments)).toArray());
    }

    private static Matrix upper(Matrix factors) {
        return (i, j) -> i <= j ? factors.at(i, j) : Complex.ZERO;
    }

    private static Matrix withRowsSwapped(Matrix matrix, int[] pivots, int first) {
        List<Integer> rows = IntStream.range(0, N).boxed().collect(Collectors.toList());
        for (int i = 0; i < N; i++) {
            Collections.swap(rows, i, pivots[first + i] - 1);
        }
        return (i, j) -> matrix.at(rows.get(i), j);
    }

    private static void assertMatrix(Precision precision, Matrix expected, Matrix actual, int rows, int columns,
            String what) {
        precision.assertClose(expected.elements(rows, columns), actual.elements(rows, columns), what);
    }
}
