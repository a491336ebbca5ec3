package ferrule.cusolver;

import static ferrule.cusolver.Matrices.*;
import static ferrule.cusolver.Solvers.verify;
import static jcuda.jcublas.cublasDiagType.CUBLAS_DIAG_NON_UNIT;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_LOWER;
import static jcuda.jcublas.cublasFillMode.CUBLAS_FILL_MODE_UPPER;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.Complex;
import ferrule.math.MathFixtures;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import jcuda.Pointer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cholesky, LU and the symmetric factorisation, and what is solved and inverted with them. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class LinearSolverTest {
    private static final int N = 6;
    private static final int RIGHT_SIDES = 2;
    private static final int BATCH = 3;

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void choleskyFactorsAndSolves(Form form) {
        Precision p = form.precision;
        Matrix matrix = hermitian(p, N, 1);
        Matrix solution = random(p, N, RIGHT_SIDES, 2);
        Operand a = Operand.matrix(p, matrix, N, N);
        Operand b = Operand.matrix(p, matrix.times(solution, N), N, RIGHT_SIDES);
        form.routine("potrf").with("uplo", CUBLAS_FILL_MODE_UPPER, "n", N, "a", a).run();
        form.routine("potrs").with("uplo", CUBLAS_FILL_MODE_UPPER, "n", N, "nrhs", RIGHT_SIDES, "a", a, "b", b).run();
        verify(() -> {
            Matrix factor = upper(a.matrix());
            assertSame(p, matrix, factor.op('C').times(factor, N), N, N, "potrf");
            assertSame(p, solution, b.matrix(), N, RIGHT_SIDES, "potrs");
        });
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void infoNamesTheMinorThatIsNotPositive(Form form) {
        Matrix indefinite = (i, j) -> i != j ? Complex.ZERO : new Complex(i == 3 ? -1 : 1, 0);
        Operand info = Operand.intOutput(1);
        form.routine("potrf").with("uplo", CUBLAS_FILL_MODE_LOWER, "n", N, "info", info,
                "a", Operand.matrix(form.precision, indefinite, N, N)).run();
        verify(() -> assertEquals(4, info.ints()[0]));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void aCholeskyFactorIsMultipliedOutOrInverted(Form form) {
        Precision p = form.precision;
        Matrix factor = lower(hermitian(p, N, 1));
        Operand squared = Operand.matrix(p, factor, N, N);
        Operand inverse = Operand.matrix(p, factor, N, N);
        form.routine("lauum").with("uplo", CUBLAS_FILL_MODE_LOWER, "n", N, "a", squared).run();
        form.routine("potri").with("uplo", CUBLAS_FILL_MODE_LOWER, "n", N, "a", inverse).run();
        verify(() -> {
            assertSame(p, lower(product(N, factor.op('C'), factor)), lower(squared.matrix()), N, N, "lauum");
            assertSame(p, lower(product(N, factor, factor.op('C')).inverse(N)), lower(inverse.matrix()), N, N, "potri");
        });
    }

    @ParameterizedTest
    @MethodSource(Form.WIDE)
    void aTriangleIsInverted(Form form) {
        Matrix triangle = upper(hermitian(form.precision, N, 1));
        Operand a = Operand.matrix(form.precision, triangle, N, N);
        form.routine("trtri").with("uplo", CUBLAS_FILL_MODE_UPPER, "diag", CUBLAS_DIAG_NON_UNIT, "n", N, "a", a).run();
        verify(() -> assertSame(form.precision, triangle.inverse(N), upper(a.matrix()), N, N, "trtri"));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void aBatchIsAListOfPointers(Form form) {
        Precision p = form.precision;
        Operand[] a = new Operand[BATCH];
        Operand[] b = new Operand[BATCH];
        Arrays.setAll(a, k -> Operand.matrix(p, hermitian(p, N, k), N, N));
        Arrays.setAll(b, k -> Operand.matrix(p, hermitian(p, N, k).times(random(p, N, 1, k), N), N, 1));
        Operand info = Operand.intOutput(1);
        Object[] batch = {"uplo", CUBLAS_FILL_MODE_LOWER, "n", N, "a", a, "batchsize", BATCH};
        form.routine("potrfBatched").with(batch).run();
        form.routine("potrsBatched").with(batch).with("nrhs", 1, "b", b, "info", info).run();
        verify(() -> {
            for (int k = 0; k < BATCH; k++) {
                Matrix factor = lower(a[k].matrix());
                assertSame(p, hermitian(p, N, k), factor.times(factor.op('C'), N), N, N, "potrfBatched " + k);
                assertSame(p, random(p, N, 1, k), b[k].matrix(), N, 1, "potrsBatched " + k);
            }
            assertEquals(0, info.ints()[0]);
        });
    }

    /** The pivots of a 64-bit function are in JCuda's Java array. */
    @ParameterizedTest
    @MethodSource(Form.ALL)
    void luFactorsATallMatrix(Form form) {
        Precision p = form.precision;
        int m = N + 3;
        Operand a = Operand.matrix(p, general(p, m, N), m, N);
        Operand onDevice = Operand.intOutput(N);
        long[] inJava = new long[N];
        form.routine("getrf").with("m", m, "n", N, "a", a, "ipiv", form.isTyped() ? onDevice : inJava).run();
        verify(() -> {
            int[] pivots = form.isTyped() ? onDevice.ints() : Arrays.stream(inJava).mapToInt(i -> (int) i).toArray();
            assertEquals(2, pivots[0], "the first pivot");
            assertSame(p, interchanged(general(p, m, N), pivots), unitLower(a.matrix()).times(upper(a.matrix()), N),
                    m, N, "getrf");
        });
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void luSolves(Form form) {
        solveByLu(form, general(form.precision, N, N), form.isTyped() ? Operand.intOutput(N) : new long[N]);
    }

    @ParameterizedTest
    @MethodSource(Form.WIDE)
    void widePivotsStayOnTheDevice(Form form) {
        solveByLu(form, general(form.precision, N, N), Operand.longs(new long[N]));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void luWithoutPivotsExchangesNoRows(Form form) {
        Matrix matrix = hermitian(form.precision, N, 1);
        Operand a = Operand.matrix(form.precision, matrix, N, N);
        form.routine("getrf").with("m", N, "n", N, "a", a, "ipiv", new Pointer()).run();
        verify(() -> assertSame(form.precision, matrix, unitLower(a.matrix()).times(upper(a.matrix()), N), N, N, "LU"));
    }

    private static void solveByLu(Form form, Matrix matrix, Object pivots) {
        Precision p = form.precision;
        Matrix solution = random(p, N, RIGHT_SIDES, 2);
        Operand a = Operand.matrix(p, matrix, N, N);
        Operand b = Operand.matrix(p, matrix.op('T').times(solution, N), N, RIGHT_SIDES);
        form.routine("getrf").with("m", N, "n", N, "a", a, "ipiv", pivots).run();
        form.routine("getrs").with("trans", CUBLAS_OP_T, "n", N, "nrhs", RIGHT_SIDES, "a", a, "ipiv", pivots, "b", b)
                .run();
        verify(() -> assertSame(p, solution, b.matrix(), N, RIGHT_SIDES, "getrs"));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void rowsAreExchanged(Form form) {
        int[] pivots = {3, 4, 3, 1};
        Matrix matrix = random(form.precision, pivots.length, N, 1);
        Operand a = Operand.matrix(form.precision, matrix, pivots.length, N);
        form.routine("laswp").with("n", N, "a", a, "k1", 1, "k2", pivots.length, "incx", 1,
                "ipiv", Operand.hostInts(pivots).onDevice()).run();
        verify(() -> assertSame(form.precision, interchanged(matrix, pivots), a.matrix(), pivots.length, N, "laswp"));
    }

    @ParameterizedTest
    @MethodSource(Form.TYPED)
    void aSymmetricFactorisationSolves(Form form) {
        Precision p = form.precision;
        Operand a = Operand.matrix(p, symmetric(p), N, N);
        Operand pivots = Operand.intOutput(N);
        form.routine("sytrf").with("uplo", CUBLAS_FILL_MODE_LOWER, "n", N, "a", a, "ipiv", pivots).run();
        long[] widened = Arrays.stream(pivots.ints()).asLongStream().toArray();
        Matrix solution = random(p, N, RIGHT_SIDES, 2);
        for (Object given : new Object[] {widened, Operand.longs(widened)}) {
            Operand b = Operand.matrix(p, symmetric(p).times(solution, N), N, RIGHT_SIDES);
            new Routine("cusolverDnXsytrs", p, form.handle()).with("uplo", CUBLAS_FILL_MODE_LOWER, "n", N,
                    "nrhs", RIGHT_SIDES, "a", a, "ipiv", given, "b", b).run();
            verify(() -> assertSame(p, solution, b.matrix(), N, RIGHT_SIDES, "sytrs with " + given.getClass()));
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void aSolveNeedsNoInfo(Form form) {
        Precision p = form.precision;
        Matrix factor = lower(hermitian(p, N, 1));
        Matrix solution = random(p, N, 1, 2);
        Operand b = Operand.matrix(p, product(N, factor, factor.op('C')).times(solution, N), N, 1);
        form.routine("potrs").with("uplo", CUBLAS_FILL_MODE_LOWER, "n", N, "nrhs", 1, "b", b, "info", new Pointer(),
                "a", Operand.matrix(p, factor, N, N)).run();
        verify(() -> assertSame(p, solution, b.matrix(), N, 1, "potrs"));
    }

    /** Indefinite, and not Hermitian if it is complex. */
    private static Matrix symmetric(Precision precision) {
        Matrix half = random(precision, N, N, 1);
        return half.plus(half.op('T')).plus((i, j) -> new Complex(i != j ? 0 : i % 2 == 0 ? 8 : -8, 0));
    }
}
