package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.verify;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_C;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;
import static jcuda.jcublas.cublasSideMode.CUBLAS_SIDE_LEFT;
import static jcuda.jcublas.cublasSideMode.CUBLAS_SIDE_RIGHT;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** QR and the reductions to tridiagonal and bidiagonal form, and the routines that form or apply their reflectors. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class OrthogonalFactorTest {
    private static final int M = 8;
    private static final int N = 5;
    private static final int COLUMNS = 3;

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void qrFactors(Form form) {
        Precision p = form.precision;
        Operand a = Operand.matrix(p, general(p, M, N), M, N);
        Operand tau = Operand.output(p, N);
        form.routine("geqrf").with("m", M, "n", N, "a", a, "tau", tau).run();
        verify(() -> assertSame(p, general(p, M, N),
                reflections(a.matrix(), tau.values(), M).times(upper(a.matrix()), N), M, N, "geqrf"));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void qIsAppliedFromEitherSideAndFormed(Form form) {
        Precision p = form.precision;
        Operand a = Operand.matrix(p, general(p, M, N), M, N);
        Operand tau = Operand.output(p, N);
        form.routine("geqrf").with("m", M, "n", N, "a", a, "tau", tau).run();
        Matrix q = reflections(a.matrix(), tau.values(), M);
        Matrix other = random(p, M, M, 2);
        Operand left = Operand.matrix(p, other, M, COLUMNS);
        Operand right = Operand.matrix(p, other, COLUMNS, M);
        Object[] reflectors = {"k", N, "a", a, "tau", tau};
        form.routine("ormqr").with(reflectors).with("side", CUBLAS_SIDE_LEFT, "m", M, "n", COLUMNS, "c", left,
                "trans", p.isComplex() ? CUBLAS_OP_C : CUBLAS_OP_T).run();
        form.routine("ormqr").with(reflectors).with("side", CUBLAS_SIDE_RIGHT, "m", COLUMNS, "n", M, "c", right,
                "trans", CUBLAS_OP_N).run();
        form.routine("orgqr").with(reflectors).with("m", M, "n", N).run();
        verify(() -> {
            assertSame(p, q.op('C').times(other, M), left.matrix(), M, COLUMNS, "ormqr from the left");
            assertSame(p, other.times(q, M), right.matrix(), COLUMNS, M, "ormqr from the right");
            assertSame(p, q, a.matrix(), M, N, "orgqr");
        });
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void aHermitianMatrixBecomesTridiagonal(Form form) {
        Precision p = form.precision;
        Operand a = Operand.matrix(p, hermitian(p, N, 1), N, N);
        Operand d = Operand.output(p.real(), N);
        Operand e = Operand.output(p.real(), N - 1);
        Matrix other = random(p, N, COLUMNS, 2);
        Operand c = Operand.matrix(p, other, N, COLUMNS);
        Object[] reflectors = {"uplo", CUBLAS_FILL_MODE_LOWER, "n", N, "a", a, "tau", Operand.output(p, N - 1)};
        form.routine("sytrd").with(reflectors).with("d", d, "e", e).run();
        form.routine("ormtr").with(reflectors)
                .with("side", CUBLAS_SIDE_LEFT, "trans", CUBLAS_OP_N, "m", N, "n", COLUMNS, "c", c).run();
        Matrix packed = a.matrix();
        Operand padded = Operand.matrix(p, (i, j) -> packed.at(Math.min(i, N - 1), j), N + 1, N, N + 1);
        form.routine("orgtr").with(reflectors).with("a", padded).run();
        verify(() -> {
            Matrix q = padded.matrix();
            Matrix above = superdiagonal(e.values());
            Matrix tridiagonal = diagonal(d.values()).plus(above).plus(above.op('T'));
            assertSame(p, hermitian(p, N, 1), product(N, q, tridiagonal, q.op('C')), N, N, "sytrd and orgtr");
            assertSame(p, q.times(other, N), c.matrix(), N, COLUMNS, "ormtr");
        });
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void aMatrixBecomesBidiagonal(Form form) {
        Precision p = form.precision;
        Operand a = Operand.matrix(p, general(p, M, N), M, N);
        Operand d = Operand.output(p.real(), N);
        Operand e = Operand.output(p.real(), N - 1);
        Operand leftFactors = Operand.output(p, N);
        Operand rightFactors = Operand.output(p, N);
        form.routine("gebrd").with("m", M, "n", N, "a", a, "d", d, "e", e, "tauq", leftFactors, "taup", rightFactors)
                .run();
        Operand right = Operand.matrix(p, a.matrix(), N, N);
        form.routine("orgbr").with("side", CUBLAS_SIDE_LEFT, "m", M, "n", N, "k", N, "a", a, "tau", leftFactors).run();
        form.routine("orgbr").with("side", CUBLAS_SIDE_RIGHT, "m", N, "n", N, "k", M, "a", right,
                "tau", Operand.matrix(p, rightFactors.matrix(), N - 1, 1)).run();
        verify(() -> {
            Matrix bidiagonal = diagonal(d.values()).plus(superdiagonal(e.values()));
            assertSame(p, general(p, M, N), a.matrix().times(product(N, bidiagonal, right.matrix()), N), M, N, "gebrd");
            assertOrthonormal(p, a.matrix(), M, N, "orgbr's Q");
            assertOrthonormal(p, right.matrix(), N, N, "orgbr's P");
        });
    }

    private static Matrix superdiagonal(Complex[] values) {
        return (i, j) -> j == i + 1 ? values[i] : Complex.ZERO;
    }
}
