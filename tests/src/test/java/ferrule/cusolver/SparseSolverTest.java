package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.created;
import static ferrule.cusolver.Solvers.verify;
import static ferrule.testing.Outputs.intOf;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.jcusolver.JCusolverSp;
import jcuda.jcusolver.csrqrInfo;
import jcuda.jcusolver.cusolverSpHandle;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Linear systems, least squares and eigenvalues of CSR matrices, on the device and in Java arrays. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class SparseSolverTest {
    private static final int M = 9;
    private static final int N = 7;
    private static final int BATCH = 3;
    private static final int REGULAR = -1;

    @ParameterizedTest
    @EnumSource(Precision.class)
    void systemsOnTheHost(Precision precision) {
        Stream.of("csrlsvluHost", "csrlsvqrHost", "csrlsvcholHost").forEach(name -> solve(precision, name));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void systemsOnTheDevice(Precision precision) {
        Stream.of("csrlsvqr", "csrlsvchol").forEach(name -> solve(precision, name));
    }

    private static void solve(Precision p, String name) {
        Matrix solution = random(p, N, 1, 1);
        Operand x = placed(name, Operand.hostOutput(p, N));
        int[] singularity = {Operand.UNWRITTEN};
        given(p, name, Csr.chain(p), N).with("b", rightSide(p, name, Csr.chain(p), solution, N), "tol", 1e-6,
                "reorder", 1, "x", x, "singularity", singularity).run();
        verify(() -> {
            assertEquals(REGULAR, singularity[0], name);
            assertSame(p, solution, x.matrix(), N, 1, name);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"csrlsvqrHost", "csrlsvqr", "csrlsvcholHost", "csrlsvchol"})
    void singularityNamesTheColumn(String name) {
        Precision p = Precision.D;
        Matrix singular = (i, j) -> i != j ? Complex.ZERO : new Complex(i == 2 ? 1e-20 : 1, 0);
        assertEquals(2, intOf(singularity -> given(p, name, singular, N).with("tol", 1e-6, "reorder", 0,
                "b", placed(name, Operand.hostOutput(p, N)), "x", placed(name, Operand.hostOutput(p, N)),
                "singularity", singularity).run()));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void leastSquares(Precision p) {
        String name = "csrlsqvqrHost";
        Matrix solution = random(p, N, 1, 1);
        // The last row of the matrix is empty, so the last element of the right side is the whole residual.
        Matrix right = Csr.chain(p).times(solution, N).plus((i, j) -> new Complex(i == M - 1 ? 3 : 0, 0));
        Operand x = Operand.hostOutput(p, N);
        Operand rank = Operand.hostIntOutput(1);
        Operand order = Operand.hostIntOutput(N);
        Operand residual = Operand.hostOutput(p.real(), 1);
        given(p, name, Csr.chain(p), M).with("b", Operand.hostMatrix(p, right, M, 1, M), "tol", 1e-6, "ranka", rank,
                "x", x, "p", order, "min_norm", residual).run();
        verify(() -> {
            assertSame(p, solution, x.matrix(), N, 1, name);
            assertEquals(N, rank.ints()[0]);
            assertArrayEquals(IntStream.range(0, N).toArray(), Arrays.stream(order.ints()).sorted().toArray());
            p.assertClose(new Complex(3, 0), residual.values()[0], "the residual");
        });
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void theEigenvalueNearestToAGuessOnTheHost(Precision precision) {
        findEigenvalue(precision, "csreigvsiHost");
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void theEigenvalueNearestToAGuessOnTheDevice(Precision precision) {
        findEigenvalue(precision, "csreigvsi");
    }

    private static void findEigenvalue(Precision p, String name) {
        Complex expected = new Complex(Csr.eigenvalue(1, N), 0);
        double guess = expected.re + 0.01;
        double tolerance = p.isSingle() ? 1e-6 : 1e-13;
        Operand value = placed(name, Operand.hostOutput(p, 1));
        Operand x = placed(name, Operand.hostOutput(p, N));
        given(p, name, Csr.chain(p), N).with("mu0", p.isComplex() ? complex(p, guess, 0) : guess, "maxite", 50,
                "x0", placed(name, Operand.hostMatrix(p, random(p, N, 1, 1), N, 1, N)), "tol", tolerance,
                "eps", tolerance, "mu", value, "x", x).run();
        verify(() -> {
            p.assertClose(expected, value.values()[0], name);
            assertSame(p, x.matrix().scaled(expected), Csr.chain(p).times(x.matrix(), N), N, 1, name + "'s vector");
            assertOrthonormal(p, x.matrix(), N, 1, "its norm");
        });
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void eigenvaluesInABoxAreCounted(Precision p) {
        Operand count = Operand.hostIntOutput(1);
        double left = (Csr.eigenvalue(2, N) + Csr.eigenvalue(3, N)) / 2;
        given(p, "csreigsHost", Csr.chain(p), N).with("left_bottom_corner", complex(p, left, -1),
                "right_upper_corner", complex(p, 7, 1), "num_eigs", count).run();
        verify(() -> assertEquals(3, count.ints()[0]));
    }

    @ParameterizedTest
    @EnumSource(Precision.class)
    void aBatchOfLeastSquaresSharesOneAnalysis(Precision p) {
        int rows = N + 1;
        Csr pattern = new Csr(Csr.chain(p), rows, N);
        int entries = pattern.values.length;
        Matrix solutions = random(p, N, BATCH, 1);
        Matrix right = Csr.chain(p).times(solutions, N);
        Operand x = Operand.output(p, N * BATCH);
        Matrix values = (i, k) -> pattern.values[i].times(new Complex(k + 1, 0));
        Object[] batch = {"m", rows, "n", N, "descra", Solvers.descriptor(), "batchsize", BATCH,
            "csrval", Operand.matrix(p, values, entries, BATCH, entries),
            "info", created(new csrqrInfo(), JCusolverSp::cusolverSpCreateCsrqrInfo,
                    JCusolverSp::cusolverSpDestroyCsrqrInfo)};
        Object[] indices = pattern.arguments(p, "", Operand::onDevice);
        cusolverSpHandle handle = Solvers.sparse();
        long[] kept = {0};
        long[] work = {0};
        new Routine("cusolverSpXcsrqrAnalysisBatched", p, handle).with(indices).with(batch).run();
        new Routine("cusolverSp" + p + "csrqrBufferInfoBatched", p, handle).with(indices).with(batch)
                .with("internaldatainbytes", kept, "lwork", work).unchecked("csrval", "csrrowptr", "csrcolind").run();
        verify(() -> assertTrue(kept[0] > 0 && work[0] > 0, kept[0] + " and " + work[0] + " bytes"));
        new Routine("cusolverSp" + p + "csrqrsvBatched", p, handle).with(indices).with(batch).with("x", x,
                "b", Operand.matrix(p, (i, k) -> right.at(i, k).times(new Complex(k + 1, 0)), rows, BATCH, rows),
                "work", Operand.hostBytes(work[0]).onDevice()).run();
        verify(() -> p.assertClose(solutions.elements(N, BATCH), x.values(), "csrqrsvBatched"));
    }

    private static Routine given(Precision p, String name, Matrix matrix, int rows) {
        return new Routine("cusolverSp" + p + name, p, Solvers.sparse())
                .with(new Csr(matrix, rows, N).arguments(p, "", operand -> placed(name, operand)))
                .with("m", rows, "n", N, "descra", Solvers.descriptor());
    }

    private static Operand rightSide(Precision p, String name, Matrix matrix, Matrix solution, int rows) {
        return placed(name, Operand.hostMatrix(p, matrix.times(solution, N), rows, 1, rows));
    }

    private static Operand placed(String name, Operand operand) {
        return name.endsWith("Host") ? operand : operand.onDevice();
    }

    private static Object complex(Precision p, double re, double im) {
        return p.isSingle() ? cuComplex.cuCmplx((float) re, (float) im) : cuDoubleComplex.cuCmplx(re, im);
    }
}
