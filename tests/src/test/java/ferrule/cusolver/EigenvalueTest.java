package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.created;
import static ferrule.cusolver.Solvers.ok;
import static ferrule.cusolver.Solvers.verify;
import static ferrule.testing.Outputs.intOf;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_UPPER;
import static jcuda.jcusolver.JCusolverDn.*;
import static jcuda.jcusolver.cusolverEigMode.CUSOLVER_EIG_MODE_NOVECTOR;
import static jcuda.jcusolver.cusolverEigMode.CUSOLVER_EIG_MODE_VECTOR;
import static jcuda.jcusolver.cusolverEigRange.CUSOLVER_EIG_RANGE_I;
import static jcuda.jcusolver.cusolverEigRange.CUSOLVER_EIG_RANGE_V;
import static jcuda.jcusolver.cusolverEigType.CUSOLVER_EIG_TYPE_1;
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
import jcuda.jcusolver.syevjInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Hermitian eigenproblems, plain and generalised, of matrices that are built from their eigenvalues. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class EigenvalueTest {
    private static final int N = 6;
    private static final int BATCH = 3;

    /** The eigenvalues of A x = w B x are {@link Matrices#ascending}. */
    private static final class Problem {
        final Precision precision;
        final Matrix left;
        final Matrix right;
        final Operand a;
        final Operand w;

        Problem(Precision precision, boolean isGeneralised) {
            Matrix factor = !isGeneralised ? Matrix.identity()
                    : lower(hermitian(precision, N, 2)).scaled(new Complex(0.25, 0));
            this.precision = precision;
            left = product(N, factor, hermitian(precision, N, 1), factor.op('C'));
            right = product(N, factor, factor.op('C'));
            a = Operand.matrix(precision, left, N, N);
            w = Operand.output(precision.real(), N);
        }

        Routine given(Routine routine) {
            return routine.with("itype", CUSOLVER_EIG_TYPE_1, "jobz", CUSOLVER_EIG_MODE_VECTOR, "n", N, "a", a, "w", w,
                    "uplo", CUBLAS_FILL_MODE_LOWER, "b", Operand.matrix(precision, right, N, N));
        }

        void assertSolved(int first, int count) {
            verify(() -> {
                Complex[] expected = Arrays.copyOfRange(ascending(N), first, first + count);
                Matrix vectors = a.matrix();
                precision.assertClose(expected, Arrays.copyOf(w.values(), count), "the eigenvalues");
                assertSame(precision, right.times(vectors, N).times(diagonal(expected), count), left.times(vectors, N),
                        N, count, "the eigenvectors");
                assertSame(precision, Matrix.identity(), vectors.op('C').times(right.times(vectors, N), N), count,
                        count, "their norms");
            });
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void allEigenvalues(Form form) {
        Problem problem = new Problem(form.precision, false);
        problem.given(form.routine("syevd")).run();
        problem.assertSolved(0, N);
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void thoseInAnInterval(Form form) {
        solveWithin(form, "syevdx", CUSOLVER_EIG_RANGE_V, 1, 3);
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void thoseBetweenTwoIndices(Form form) {
        solveWithin(form, "syevdx", CUSOLVER_EIG_RANGE_I, 2, 2);
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void allGeneralisedEigenvalues(Form form) {
        Problem problem = new Problem(form.precision, true);
        problem.given(form.routine("sygvd")).run();
        problem.assertSolved(0, N);
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void generalisedOnesInAnInterval(Form form) {
        solveWithin(form, "sygvdx", CUSOLVER_EIG_RANGE_V, 1, 3);
    }

    /** The interval holds the second to the fourth, and the indices the third and the fourth. */
    private static void solveWithin(Form form, String name, int range, int first, int count) {
        Problem problem = new Problem(form.precision, name.startsWith("sygv"));
        Operand narrow = Operand.hostIntOutput(1);
        long[] wide = {Operand.UNWRITTEN};
        problem.given(form.routine(name)).with("range", range, "vl", bound(form, 2.5), "vu", bound(form, 5.5),
                "il", 3, "iu", 4, "meig", form.isTyped() ? narrow : wide).run();
        verify(() -> assertEquals(count, form.isTyped() ? narrow.ints()[0] : wide[0], "how many were found"));
        problem.assertSolved(first, count);
    }

    private static Object bound(Form form, double value) {
        return form.isTyped() ? (Object) value : Operand.hostVector(form.precision.real(), new Complex(value, 0));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void jacobi(Form form) {
        Problem problem = new Problem(form.precision, false);
        problem.given(form.routine("syevj")).with("params", jacobiInfo()).run();
        problem.assertSolved(0, N);
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void generalisedJacobi(Form form) {
        Problem problem = new Problem(form.precision, true);
        problem.given(form.routine("sygvj")).with("params", jacobiInfo()).run();
        problem.assertSolved(0, N);
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void batchedJacobi(Form form) {
        Precision p = form.precision;
        Matrix[] members = IntStream.range(0, BATCH).mapToObj(k -> hermitian(p, N, k)).toArray(Matrix[]::new);
        Operand a = Operand.matrix(p, (i, j) -> members[j / N].at(i, j % N), N, N * BATCH);
        Operand w = Operand.output(p.real(), N * BATCH);
        form.routine("syevjBatched").with("jobz", CUSOLVER_EIG_MODE_VECTOR, "uplo", CUBLAS_FILL_MODE_UPPER, "n", N,
                "a", a, "w", w, "params", jacobiInfo(), "batchsize", BATCH).run();
        verify(() -> {
            for (int k = 0; k < BATCH; k++) {
                Matrix vectors = column(a.matrix(), k * N);
                p.assertClose(ascending(N), Arrays.copyOfRange(w.values(), k * N, k * N + N), "member " + k);
                assertSame(p, members[k], product(N, vectors, diagonal(ascending(N)), vectors.op('C')), N, N, "" + k);
            }
        });
    }

    @Test
    void theInfoObjectLimitsTheSweepsAndReportsThem() {
        double[] exact = sweepsAndResidual(info -> 0);
        double[] rough = sweepsAndResidual(info -> cusolverDnXsyevjSetTolerance(info, 1e-2));
        double[] cut = sweepsAndResidual(info -> cusolverDnXsyevjSetMaxSweeps(info, 1));
        String all = Arrays.deepToString(new double[][] {exact, rough, cut});
        assertTrue(exact[0] > 1 && exact[1] >= 0 && exact[1] < 1e-10, all);
        assertTrue(rough[0] < exact[0] && rough[1] > exact[1], all);
        assertTrue(cut[0] == 1 && cut[1] > 1e-6, all);
    }

    /** The matrix is large enough for several blocks, which take several sweeps. */
    private static double[] sweepsAndResidual(ToIntFunction<syevjInfo> setting) {
        int n = 100;
        Form form = new Form(Precision.D, "D");
        Matrix half = random(Precision.D, n, n, 1);
        syevjInfo info = jacobiInfo();
        ok(setting.applyAsInt(info));
        form.routine("syevj").with("jobz", CUSOLVER_EIG_MODE_NOVECTOR, "uplo", CUBLAS_FILL_MODE_LOWER, "n", n,
                "a", Operand.matrix(Precision.D, half.plus(half.op('T')), n, n), "w", Operand.output(Precision.D, n),
                "params", info, "info", Operand.intOutput(1)).run();
        double[] residual = {Operand.UNWRITTEN};
        ok(cusolverDnXsyevjGetResidual(form.handle(), info, Pointer.to(residual)));
        return new double[] {intOf(sweeps -> ok(cusolverDnXsyevjGetSweeps(form.handle(), info, Pointer.to(sweeps)))),
            residual[0]};
    }

    @Test
    void aBatchNeedNotBeSorted() {
        Operand w = Operand.output(Precision.D, N);
        syevjInfo info = jacobiInfo();
        ok(cusolverDnXsyevjSetSortEig(info, 0));
        new Form(Precision.D, "D").routine("syevjBatched").with("jobz", CUSOLVER_EIG_MODE_NOVECTOR, "n", N, "w", w,
                "uplo", CUBLAS_FILL_MODE_LOWER, "a", Operand.matrix(Precision.D, diagonal(descending(N)), N, N),
                "params", info, "batchsize", 1).run();
        Precision.D.assertClose(descending(N), w.values(), "the diagonal, as it was");
    }

    private static syevjInfo jacobiInfo() {
        return created(new syevjInfo(), JCusolverDn::cusolverDnCreateSyevjInfo,
                JCusolverDn::cusolverDnDestroySyevjInfo);
    }
}
