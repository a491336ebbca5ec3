package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.ok;
import static ferrule.cusolver.Solvers.verify;
import static ferrule.safety.Refusals.assertRefused;
import static ferrule.testing.Outputs.intOf;
import static jcuda.jcusolver.JCusolverRf.*;
import static jcuda.jcusolver.cusolverRfFactorization.CUSOLVERRF_FACTORIZATION_ALG1;
import static jcuda.jcusolver.cusolverRfMatrixFormat.CUSOLVERRF_MATRIX_FORMAT_CSC;
import static jcuda.jcusolver.cusolverRfNumericBoostReport.CUSOLVERRF_NUMERIC_BOOST_NOT_USED;
import static jcuda.jcusolver.cusolverRfNumericBoostReport.CUSOLVERRF_NUMERIC_BOOST_USED;
import static jcuda.jcusolver.cusolverRfResetValuesFastMode.CUSOLVERRF_RESET_VALUES_FAST_MODE_ON;
import static jcuda.jcusolver.cusolverRfTriangularSolve.CUSOLVERRF_TRIANGULAR_SOLVE_ALG2;
import static jcuda.jcusolver.cusolverRfUnitDiagonal.CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L;
import static jcuda.jcusolver.cusolverStatus.CUSOLVER_STATUS_ZERO_PIVOT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.system.Platform;
import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusolver.JCusolver;
import jcuda.jcusolver.cusolverRfHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A tridiagonal matrix is factored in Java, and others of its pattern by the library. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class RefactorizationTest {
    private static final Precision P = Precision.D;
    private static final int N = 6;
    private static final int BATCH = 3;
    private static final int[] NATURAL = IntStream.range(0, N).toArray();

    static Stream<String> places() {
        return Stream.of("Host", "Device");
    }

    /** Each variant has factors of its own. */
    private static Matrix left(int variant) {
        return (i, j) -> i == j ? Complex.ONE : i == j + 1 ? new Complex(0.25 + 0.125 * variant, 0) : Complex.ZERO;
    }

    private static Matrix right(int variant) {
        return (i, j) -> i == j ? new Complex(3 + i + variant, 0) : j == i + 1 ? Complex.ONE : Complex.ZERO;
    }

    private static Matrix matrix(int variant) {
        return product(N, left(variant), right(variant));
    }

    @ParameterizedTest
    @MethodSource("places")
    void newValuesAreFactoredAndSolved(String place) {
        cusolverRfHandle handle = refactored(Solvers.refactorization(), place, matrix(1));
        Matrix solution = random(P, N, 1, 1);
        Operand x = Operand.matrix(P, matrix(1).times(solution, N), N, 1, N);
        given("Solve", handle, Operand::onDevice).with("nrhs", 1, "temp", Operand.output(P, N), "ldt", N, "xf", x)
                .run();
        verify(() -> assertSame(P, solution, x.matrix(), N, 1, "the solution"));
    }

    @Test
    void theFactorsAreOnTheDevice() {
        cusolverRfHandle handle = refactored(Solvers.refactorization(), "Host", matrix(1));
        CUdeviceptr starts = new CUdeviceptr();
        CUdeviceptr columns = new CUdeviceptr();
        CUdeviceptr values = new CUdeviceptr();
        int entries = intOf(count -> ok(cusolverRfAccessBundledFactorsDevice(handle, Pointer.to(count), starts, columns,
                values)));
        assertEquals(3 * N - 2, entries);
        assertBundled(Csr.matrix(DeviceData.ints(starts, N + 1), DeviceData.ints(columns, entries),
                P.download(values, entries)));
    }

    @Test
    void theFactorsAreExtractedIntoBuffers() {
        cusolverRfHandle handle = refactored(Solvers.refactorization(), "Host", matrix(1));
        Pointer[] m = Stream.generate(Pointer::new).limit(3).toArray(Pointer[]::new);
        assertBundled(extracted(intOf(count -> ok(cusolverRfExtractBundledFactorsHost(handle, Pointer.to(count), m[0],
                m[1], m[2]))), m));
        Pointer[] l = Stream.generate(Pointer::new).limit(3).toArray(Pointer[]::new);
        Pointer[] u = Stream.generate(Pointer::new).limit(3).toArray(Pointer[]::new);
        int[] entries = new int[2];
        ok(cusolverRfExtractSplitFactorsHost(handle, Pointer.to(entries), l[0], l[1], l[2],
                Pointer.to(entries).withByteOffset(Integer.BYTES), u[0], u[1], u[2]));
        assertSame(P, left(1), extracted(entries[0], l), N, N, "L");
        assertSame(P, right(1), extracted(entries[1], u), N, N, "U");
    }

    private static Matrix extracted(int entries, Pointer[] arrays) {
        int[] starts = new int[N + 1];
        int[] columns = new int[entries];
        double[] values = new double[entries];
        arrays[0].getByteBuffer().asIntBuffer().get(starts);
        arrays[1].getByteBuffer().asIntBuffer().get(columns);
        arrays[2].getByteBuffer().asDoubleBuffer().get(values);
        return Csr.matrix(starts, columns, P.values(values));
    }

    private static void assertBundled(Matrix factors) {
        assertSame(P, (i, j) -> (i > j ? left(1) : right(1)).at(i, j), factors, N, N, "L and U in one");
    }

    @ParameterizedTest
    @EnumSource(value = Precision.class, names = "D")
    void aBatchIsListsOfPointers(Precision p) {
        if (batchesAreRefused()) {
            return;
        }
        cusolverRfHandle handle = batch(k -> matrix(BATCH + k));
        Operand[] x = new Operand[BATCH];
        Arrays.setAll(x, k -> Operand.matrix(p, matrix(BATCH + k).times(random(p, N, 1, k), N), N, 1, N));
        Operand positions = Operand.hostIntOutput(BATCH);
        given("BatchZeroPivot", handle, Operand::onDevice).with("position", positions).run();
        given("BatchSolve", handle, Operand::onDevice)
                .with("nrhs", 1, "temp", Operand.output(p, 2 * BATCH * N), "ldt", N, "xf", x).run();
        verify(() -> {
            IntStream.range(0, BATCH).forEach(k -> assertSame(p, random(p, N, 1, k), x[k].matrix(), N, 1, "" + k));
            assertArrayEquals(new int[] {-1, -1, -1}, positions.ints());
        });
    }

    @Test
    void aZeroPivotIsReportedWithItsPlace() {
        if (batchesAreRefused()) {
            return;
        }
        cusolverRfHandle handle = batch(k -> k == 1 ? singularAt(2) : matrix(k));
        int[] positions = new int[BATCH];
        assertEquals(CUSOLVER_STATUS_ZERO_PIVOT, cusolverRfBatchZeroPivot(handle, Pointer.to(positions)));
        assertArrayEquals(new int[] {-1, 2, -1}, positions);
    }

    @Test
    void aSmallPivotIsBoosted() {
        cusolverRfHandle plain = refactored(Solvers.refactorization(), "Host", matrix(1));
        assertEquals(CUSOLVERRF_NUMERIC_BOOST_NOT_USED, intOf(it -> ok(cusolverRfGetNumericBoostReport(plain, it))));
        cusolverRfHandle handle = Solvers.refactorization();
        ok(cusolverRfSetNumericProperties(handle, 1e-9, 0.5));
        double[] zero = new double[1];
        double[] boost = new double[1];
        ok(cusolverRfGetNumericProperties(handle, zero, boost));
        assertArrayEquals(new double[] {1e-9, 0.5}, new double[] {zero[0], boost[0]});
        refactored(handle, "Host", singularAt(2));
        assertEquals(CUSOLVERRF_NUMERIC_BOOST_USED, intOf(it -> ok(cusolverRfGetNumericBoostReport(handle, it))));
    }

    @Test
    void settingsAreReadBack() {
        cusolverRfHandle handle = Solvers.refactorization();
        int[] first = new int[1];
        int[] second = new int[1];
        ok(cusolverRfSetAlgs(handle, CUSOLVERRF_FACTORIZATION_ALG1, CUSOLVERRF_TRIANGULAR_SOLVE_ALG2));
        ok(cusolverRfGetAlgs(handle, first, second));
        assertArrayEquals(new int[] {CUSOLVERRF_FACTORIZATION_ALG1, CUSOLVERRF_TRIANGULAR_SOLVE_ALG2},
                new int[] {first[0], second[0]});
        ok(cusolverRfSetMatrixFormat(handle, CUSOLVERRF_MATRIX_FORMAT_CSC, CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L));
        ok(cusolverRfGetMatrixFormat(handle, first, second));
        assertArrayEquals(new int[] {CUSOLVERRF_MATRIX_FORMAT_CSC, CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L},
                new int[] {first[0], second[0]});
        ok(cusolverRfSetResetValuesFastMode(handle, CUSOLVERRF_RESET_VALUES_FAST_MODE_ON));
        assertEquals(CUSOLVERRF_RESET_VALUES_FAST_MODE_ON,
                intOf(it -> ok(cusolverRfGetResetValuesFastMode(handle, it))));
    }

    /** Where this version would crash, asserts that it is not called. */
    private static boolean batchesAreRefused() {
        int[] version = new int[1];
        ok(JCusolver.cusolverGetVersion(version));
        if (version[0] < 11_500 || version[0] > 12_302 || !Platform.name().equals("linux-x86_64")) {
            return false;
        }
        assertRefused(UnsupportedOperationException.class, () -> cusolverRfBatchAnalyze(Solvers.refactorization()),
                "cusolverRfBatchAnalyze: cuSOLVER 1", "crashes in this function");
        return true;
    }

    /** All its numbers are exact, so that pivot is exactly 0. */
    private static Matrix singularAt(int row) {
        return product(N, left(0), (i, j) -> i == row && j == row ? Complex.ZERO : right(0).at(i, j));
    }

    private static cusolverRfHandle refactored(cusolverRfHandle handle, String place, Matrix matrix) {
        UnaryOperator<Operand> move = place.equals("Host") ? UnaryOperator.identity() : Operand::onDevice;
        given("Setup" + place, handle, move).run();
        ok(cusolverRfAnalyze(handle));
        given("ResetValues", handle, Operand::onDevice).with("csrval", valuesOf(matrix).onDevice()).run();
        ok(cusolverRfRefactor(handle));
        return handle;
    }

    private static cusolverRfHandle batch(IntFunction<Matrix> members) {
        cusolverRfHandle handle = Solvers.refactorization();
        given("BatchSetupHost", handle, UnaryOperator.identity()).with("csrval",
                IntStream.range(0, BATCH).mapToObj(k -> valuesOf(matrix(k))).toArray(Operand[]::new)).run();
        ok(cusolverRfBatchAnalyze(handle));
        given("BatchResetValues", handle, Operand::onDevice).with("csrval",
                IntStream.range(0, BATCH).mapToObj(k -> valuesOf(members.apply(k)).onDevice()).toArray(Operand[]::new))
                .run();
        ok(cusolverRfBatchRefactor(handle));
        return handle;
    }

    /** Of the three diagonals, zeros included. */
    private static Operand valuesOf(Matrix matrix) {
        return Operand.hostVector(P, IntStream.range(0, N * N).filter(i -> Math.abs(i / N - i % N) <= 1)
                .mapToObj(i -> matrix.at(i / N, i % N)).toArray(Complex[]::new));
    }

    private static Routine given(String name, cusolverRfHandle handle, UnaryOperator<Operand> place) {
        return new Routine("cusolverRf" + name, P, handle).with(new Csr(matrix(0), N, N).arguments(P, "", place))
                .with(new Csr(left(0), N, N).arguments(P, "l", place))
                .with(new Csr(right(0), N, N).arguments(P, "u", place)).with("n", N, "batchsize", BATCH,
                        "p", place.apply(Operand.hostInts(NATURAL)), "q", place.apply(Operand.hostInts(NATURAL)));
    }
}
