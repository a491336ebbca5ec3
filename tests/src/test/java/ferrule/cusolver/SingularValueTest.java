package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.created;
import static ferrule.cusolver.Solvers.ok;
import static ferrule.cusolver.Solvers.verify;
import static ferrule.testing.Outputs.intOf;
import static jcuda.jcusolver.JCusolverDn.*;
import static jcuda.jcusolver.cusolverEigMode.CUSOLVER_EIG_MODE_VECTOR;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.jcusolver.JCusolverDn;
import jcuda.jcusolver.gesvdjInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of SVD, of matrices that are built from their singular values. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class SingularValueTest {
    private static final int M = 8;
    private static final int N = 5;
    private static final int BATCH = 3;

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void allVectors(Form form) {
        byQr(form, 'A', M, new Pointer());
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void theFirstVectorsWithRworkInAJavaArray(Form form) {
        byQr(form, 'S', N, Operand.hostOutput(form.precision.real(), N - 1));
    }

    private static void byQr(Form form, char job, int leftVectors, Object rwork) {
        Precision p = form.precision;
        Operand s = Operand.output(p.real(), N);
        Operand u = Operand.output(p, M, leftVectors);
        Operand vt = Operand.output(p, N, N);
        given(form, "gesvd").with("jobu", job, "jobvt", job, "s", s, "u", u, "vt", vt, "rwork", rwork).run();
        verify(() -> assertDecomposed(p, 1, s.values(), u.matrix(), leftVectors, vt.matrix().op('C')));
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void valuesAloneNeedNoMemoryForVectors(Form form) {
        Precision p = form.precision;
        Operand s = Operand.output(p.real(), N);
        given(form, "gesvd").with("jobu", 'N', "jobvt", 'N', "s", s, "u", new Pointer(), "vt", null, "rwork", null,
                "ldu", M, "ldvt", N, "datatypeu", p.dataType, "datatypevt", p.dataType).run();
        verify(() -> p.assertClose(descending(N), s.values(), "the singular values"));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void jacobi(Form form) {
        decompose(form, given(form, "gesvdj").with("params", jacobiInfo()), true);
        decompose(form, given(form, "gesvdj").with("params", jacobiInfo()), false);
    }

    @ParameterizedTest
    @MethodSource(Form.WIDE)
    void polar(Form form) {
        Operand perturbation = Operand.hostOutput(Precision.D, 1);
        decompose(form, given(form, "gesvdp").with("err_sigma", perturbation), true);
        decompose(form, given(form, "gesvdp").with("err_sigma", perturbation), false);
        verify(() -> assertEquals(0, perturbation.values()[0].re, 1e-4));
    }

    private static void decompose(Form form, Routine routine, boolean isEconomical) {
        Precision p = form.precision;
        int leftVectors = isEconomical ? N : M;
        Operand s = Operand.output(p.real(), N);
        Operand u = Operand.output(p, M, leftVectors);
        Operand v = Operand.output(p, N, N);
        routine.with("jobz", CUSOLVER_EIG_MODE_VECTOR, "econ", isEconomical ? 1 : 0, "s", s, "u", u, "v", v).run();
        verify(() -> assertDecomposed(p, 1, s.values(), u.matrix(), leftVectors, v.matrix()));
    }

    /** With the oversampling, the random subspace is the whole one, so the result is exact. */
    @ParameterizedTest
    @MethodSource(Form.WIDE)
    void randomised(Form form) {
        Precision p = form.precision;
        int rank = 2;
        Operand s = Operand.output(p.real(), rank);
        Operand u = Operand.output(p, M, rank);
        Operand v = Operand.output(p, N, rank);
        given(form, "gesvdr").with("jobu", 'S', "jobv", 'S', "k", rank, "p", N - rank, "niters", 2, "s", s, "u", u,
                "v", v).run();
        verify(() -> assertLargest(p, 1, rank, s.values(), u.matrix(), v.matrix()));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void batchedJacobi(Form form) {
        Precision p = form.precision;
        Operand s = Operand.output(p.real(), N * BATCH);
        Operand u = Operand.output(p, M, M * BATCH);
        Operand v = Operand.output(p, N, N * BATCH);
        form.routine("gesvdjBatched").with("jobz", CUSOLVER_EIG_MODE_VECTOR, "m", M, "n", N, "a", batch(p), "s", s,
                "u", u, "v", v, "params", jacobiInfo(), "batchsize", BATCH).run();
        verify(() -> IntStream.range(0, BATCH).forEach(k -> assertDecomposed(p, k,
                Arrays.copyOfRange(s.values(), k * N, k * N + N), column(u.matrix(), k * M), M,
                column(v.matrix(), k * N))));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void approximateBatch(Form form) {
        Precision p = form.precision;
        int rank = 3;
        Operand a = batch(p);
        Operand s = Operand.output(p.real(), rank * BATCH);
        Operand u = Operand.output(p, M, rank * BATCH);
        Operand v = Operand.output(p, N, rank * BATCH);
        Operand residuals = Operand.hostOutput(Precision.D, BATCH);
        form.routine("gesvdaStridedBatched").with("jobz", CUSOLVER_EIG_MODE_VECTOR, "rank", rank, "m", M, "n", N,
                "a", a, "stridea", a.leading * N, "s", s, "strides", rank, "u", u, "strideu", u.leading * rank,
                "v", v, "stridev", v.leading * rank, "r_nrmf", residuals, "batchsize", BATCH).run();
        verify(() -> IntStream.range(0, BATCH).forEach(k -> {
            assertLargest(p, k, rank, Arrays.copyOfRange(s.values(), k * rank, k * rank + rank),
                    column(u.matrix(), k * rank), column(v.matrix(), k * rank));
            assertTrue(residuals.values()[k].re >= 0, Arrays.toString(residuals.values()));
        }));
    }

    @Test
    void theInfoObjectLimitsTheSweepsAndReportsThem() {
        double[] exact = sweepsAndResidual(info -> 0);
        double[] rough = sweepsAndResidual(info -> cusolverDnXgesvdjSetTolerance(info, 1e-2));
        double[] cut = sweepsAndResidual(info -> cusolverDnXgesvdjSetMaxSweeps(info, 1));
        String all = Arrays.deepToString(new double[][] {exact, rough, cut});
        assertTrue(exact[0] > 1 && exact[1] >= 0 && exact[1] < 1e-10, all);
        assertTrue(rough[0] < exact[0] && rough[1] > exact[1], all);
        assertTrue(cut[0] == 1 && cut[1] > 1e-6, all);
    }

    /** The matrix is large enough for several blocks, which take several sweeps. */
    private static double[] sweepsAndResidual(ToIntFunction<gesvdjInfo> setting) {
        int n = 100;
        Precision p = Precision.D;
        Form form = new Form(p, "D");
        gesvdjInfo info = jacobiInfo();
        ok(setting.applyAsInt(info));
        form.routine("gesvdj").with("jobz", CUSOLVER_EIG_MODE_VECTOR, "econ", 0, "m", n, "n", n,
                "a", Operand.matrix(p, random(p, n, n, 1), n, n), "s", Operand.output(p, n),
                "u", Operand.output(p, n, n), "v", Operand.output(p, n, n), "params", info,
                "info", Operand.intOutput(1)).run();
        double[] residual = {Operand.UNWRITTEN};
        ok(cusolverDnXgesvdjGetResidual(form.handle(), info, Pointer.to(residual)));
        return new double[] {intOf(sweeps -> ok(cusolverDnXgesvdjGetSweeps(form.handle(), info, Pointer.to(sweeps)))),
            residual[0]};
    }

    @Test
    void aBatchNeedNotBeSorted() {
        Precision p = Precision.D;
        Operand s = Operand.output(p, N);
        gesvdjInfo info = jacobiInfo();
        ok(cusolverDnXgesvdjSetSortEig(info, 0));
        new Form(p, "D").routine("gesvdjBatched").with("jobz", CUSOLVER_EIG_MODE_VECTOR, "m", N, "n", N, "s", s,
                "a", Operand.matrix(p, diagonal(ascending(N)), N, N), "u", Operand.output(p, N, N),
                "v", Operand.output(p, N, N), "params", info, "batchsize", 1).run();
        p.assertClose(ascending(N), s.values(), "the diagonal, as it was");
    }

    private static Routine given(Form form, String name) {
        return form.routine(name).with("m", M, "n", N,
                "a", Operand.matrix(form.precision, tall(form.precision, M, N, 1), M, N));
    }

    /** Each member's number is its seed. */
    private static Operand batch(Precision precision) {
        Matrix[] members = IntStream.range(0, BATCH).mapToObj(k -> tall(precision, M, N, k)).toArray(Matrix[]::new);
        return Operand.matrix(precision, (i, j) -> members[j / N].at(i, j % N), M, N * BATCH);
    }

    private static void assertDecomposed(Precision p, int seed, Complex[] values, Matrix u, int leftVectors, Matrix v) {
        assertLargest(p, seed, N, values, u, v);
        assertOrthonormal(p, u, M, leftVectors, "U");
    }

    private static void assertLargest(Precision p, int seed, int rank, Complex[] values, Matrix u, Matrix v) {
        p.assertClose(Arrays.copyOf(descending(N), rank), values, "the singular values");
        assertSame(p, u.times(diagonal(values), rank), tall(p, M, N, seed).times(v, N), M, rank, "A V against U S");
        assertOrthonormal(p, v, N, rank, "V");
    }

    private static gesvdjInfo jacobiInfo() {
        return created(new gesvdjInfo(), JCusolverDn::cusolverDnCreateGesvdjInfo,
                JCusolverDn::cusolverDnDestroyGesvdjInfo);
    }
}
