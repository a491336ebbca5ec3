package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.created;
import static ferrule.cusolver.Solvers.ok;
import static ferrule.cusolver.Solvers.verify;
import static ferrule.testing.Outputs.intOf;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcusolver.JCusolverDn.*;
import static jcuda.jcusolver.cusolverIRSRefinement.CUSOLVER_IRS_REFINE_CLASSICAL;
import static jcuda.jcusolver.cusolverIRSRefinement.CUSOLVER_IRS_REFINE_CLASSICAL_GMRES;
import static jcuda.jcusolver.cusolverPrecType.CUSOLVER_C_32F;
import static jcuda.jcusolver.cusolverPrecType.CUSOLVER_C_64F;
import static jcuda.jcusolver.cusolverPrecType.CUSOLVER_R_16F;
import static jcuda.jcusolver.cusolverPrecType.CUSOLVER_R_32F;
import static jcuda.jcusolver.cusolverPrecType.CUSOLVER_R_64F;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.jcusolver.JCusolverDn;
import jcuda.jcusolver.cusolverDnIRSInfos;
import jcuda.jcusolver.cusolverDnIRSParams;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The solvers that factor in a lower precision and refine the solution. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class RefinementTest {
    private static final int M = 24;
    private static final int N = 16;
    private static final int MOST_ITERATIONS = 17;

    /** The precision of the operands, and then that of the factors. */
    static Stream<String> pairs() {
        return Stream.of("SS SH SB SX DD DS DH DB DX CC CE CK CY ZZ ZC ZE ZK ZY".split(" "));
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void aSystemIsSolvedWithItsPivotsInAJavaArray(String pair) {
        int[] pivots = new int[N];
        solve(pair + "gesv", Precision.valueOf(pair.substring(0, 1)), N, 2, "ipiv", pivots);
        verify(() -> assertEquals(2, pivots[0], Arrays.toString(pivots)));
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void leastSquares(String pair) {
        solve(pair + "gels", Precision.valueOf(pair.substring(0, 1)), M, 2);
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void theExpertFunctionsTakeTheirPrecisionsFromTheParameters(Precision precision) {
        int[] types = {CUSOLVER_R_32F, CUSOLVER_R_64F, CUSOLVER_C_32F, CUSOLVER_C_64F};
        cusolverDnIRSParams params = params();
        ok(cusolverDnIRSParamsSetSolverMainPrecision(params, types[precision.ordinal()]));
        ok(cusolverDnIRSParamsSetSolverLowestPrecision(params, types[precision.isComplex() ? 2 : 0]));
        ok(cusolverDnIRSParamsSetRefinementSolver(params, CUSOLVER_IRS_REFINE_CLASSICAL));
        solve("IRSXgesv", precision, N, 2, "params", params, "infos", infos());
        solve("IRSXgels", precision, M, 2, "params", params, "infos", infos());
    }

    @Test
    void theInfosTellHowItWent() {
        cusolverDnIRSParams params = mixed(CUSOLVER_IRS_REFINE_CLASSICAL);
        ok(cusolverDnIRSParamsSetMaxIters(params, MOST_ITERATIONS));
        assertEquals(MOST_ITERATIONS, intOf(most -> ok(cusolverDnIRSParamsGetMaxIters(params, most))));
        cusolverDnIRSInfos infos = new cusolverDnIRSInfos();
        ok(cusolverDnIRSInfosCreate(infos));
        ok(cusolverDnIRSInfosRequestResidual(infos));
        int iterations = solve("IRSXgesv", Precision.D, N, 1, "params", params, "infos", infos);
        assertTrue(iterations > 0, "iterations: " + iterations);
        assertEquals(iterations, intOf(count -> ok(cusolverDnIRSInfosGetNiters(infos, count))));
        assertEquals(iterations, intOf(count -> ok(cusolverDnIRSInfosGetOuterNiters(infos, count))));
        assertEquals(MOST_ITERATIONS, intOf(most -> ok(cusolverDnIRSInfosGetMaxIters(infos, most))));

        Pointer history = new Pointer();
        ok(cusolverDnIRSInfosGetResidualHistory(infos, history));
        double[] table = new double[2 * (MOST_ITERATIONS + 1)];
        assertEquals(table.length * Double.BYTES, history.getByteBuffer().capacity());
        history.getByteBuffer().asDoubleBuffer().get(table);
        int residuals = MOST_ITERATIONS + 1;
        assertEquals(iterations, table[iterations], Arrays.toString(table));
        assertTrue(table[residuals + iterations] < 1e-3 * table[residuals], Arrays.toString(table));
        ok(cusolverDnIRSInfosDestroy(infos));
        assertThrows(IllegalStateException.class, () -> cuMemcpyHtoD(DeviceData.zeros(8), history, 8));
    }

    @Test
    void aLooseToleranceTakesFewerIterations() {
        cusolverDnIRSParams loose = mixed(CUSOLVER_IRS_REFINE_CLASSICAL);
        ok(cusolverDnIRSParamsSetTol(loose, 1e-2));
        int usual = iterations(mixed(CUSOLVER_IRS_REFINE_CLASSICAL));
        int fewer = iterations(loose);
        assertTrue(fewer >= 0 && fewer < usual, fewer + " against " + usual);
    }

    @Test
    void theInnerSolverHasLimitsOfItsOwn() {
        int[] outer = new int[3];
        for (int i = 0; i < outer.length; i++) {
            cusolverDnIRSParams params = mixed(CUSOLVER_IRS_REFINE_CLASSICAL_GMRES);
            ok(cusolverDnIRSParamsSetTolInner(params, i == 1 ? 0.5 : 1e-12));
            ok(cusolverDnIRSParamsSetMaxItersInner(params, i == 2 ? 1 : 20));
            cusolverDnIRSInfos infos = infos();
            solve("IRSXgesv", Precision.D, N, 1, "params", params, "infos", infos);
            outer[i] = intOf(count -> ok(cusolverDnIRSInfosGetOuterNiters(infos, count)));
        }
        assertTrue(outer[1] > outer[0] && outer[2] > outer[0], Arrays.toString(outer));
    }

    @Test
    void theFallbackSolvesWhatRefinementCannot() {
        cusolverDnIRSParams params = mixed(CUSOLVER_IRS_REFINE_CLASSICAL);
        ok(cusolverDnIRSParamsDisableFallback(params));
        double without = errorWith(params);
        ok(cusolverDnIRSParamsEnableFallback(params));
        double with = errorWith(params);
        assertTrue(with < 1e-3 && !(without < 1e-3), with + " with it, and " + without + " without");
    }

    /** Returns the iterations. */
    private static int solve(String name, Precision p, int rows, int columns, Object... more) {
        Operand x = Operand.output(p, N, columns);
        int[] iterations = {Integer.MIN_VALUE};
        given(name, p, rows, columns, x, iterations).with(more).run();
        verify(() -> {
            assertSame(p, random(p, N, columns, 2), x.matrix(), N, columns, name);
            assertNotEquals(Integer.MIN_VALUE, iterations[0]);
        });
        return iterations[0];
    }

    private static int iterations(cusolverDnIRSParams params) {
        return intOf(count -> given("IRSXgesv", Precision.D, N, 1, Operand.output(Precision.D, N, 1), count)
                .with("params", params, "infos", infos()).run());
    }

    /** The matrix is singular in single precision. */
    private static double errorWith(cusolverDnIRSParams params) {
        Operand x = Operand.output(Precision.D, N, 1);
        Matrix hilbert = (i, j) -> new Complex(1.0 / (i + j + 1) + (i == j ? 1e-10 : 0), 0);
        Matrix solution = random(Precision.D, N, 1, 2);
        given("IRSXgesv", Precision.D, N, 1, x, new int[1]).with("params", params, "infos", infos(),
                "a", Operand.matrix(Precision.D, hilbert, N, N), "info", Operand.intOutput(1),
                "b", Operand.matrix(Precision.D, hilbert.times(solution, N), N, 1)).status();
        Complex[] found = x.values();
        return IntStream.range(0, N).mapToDouble(i -> found[i].minus(solution.at(i, 0)).abs()).sum();
    }

    private static Routine given(String name, Precision p, int rows, int columns, Operand x, int[] iterations) {
        Matrix matrix = general(p, rows, N).scaled(new Complex(1 / 3.0, 0));
        return new Routine("cusolverDn" + name, p, Solvers.dense()).with("m", rows, "n", N, "nrhs", columns, "x", x,
                "a", Operand.matrix(p, matrix, rows, N), "iter", iterations, "niters", iterations,
                "b", Operand.matrix(p, matrix.times(random(p, N, columns, 2), N), rows, columns));
    }

    private static cusolverDnIRSParams mixed(int solver) {
        cusolverDnIRSParams params = params();
        ok(cusolverDnIRSParamsSetSolverPrecisions(params, CUSOLVER_R_64F, CUSOLVER_R_16F));
        ok(cusolverDnIRSParamsSetRefinementSolver(params, solver));
        return params;
    }

    private static cusolverDnIRSParams params() {
        return created(new cusolverDnIRSParams(), JCusolverDn::cusolverDnIRSParamsCreate,
                JCusolverDn::cusolverDnIRSParamsDestroy);
    }

    private static cusolverDnIRSInfos infos() {
        return created(new cusolverDnIRSInfos(), JCusolverDn::cusolverDnIRSInfosCreate,
                JCusolverDn::cusolverDnIRSInfosDestroy);
    }
}
