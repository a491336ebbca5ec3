package ferrule.math;

import static ferrule.math.BlasProblem.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** What each BLAS routine computes, straight from its definition, for one member of a batch. */
final class BlasReference {
    private final BlasProblem problem;
    private final BlasFunction function;
    private final int base;
    private final Complex alpha;
    private final Complex beta;
    private final Matrix x = (i, j) -> read('x', index('x', i, 0));
    private final Matrix y = (i, j) -> read('y', index('y', i, 0));
    private final Matrix b = (i, j) -> read('B', index('B', i, j));
    private final Matrix c = (i, j) -> read('C', index('C', i, j));
    /** Changes wait until everything has been read. */
    private final List<Runnable> writes = new ArrayList<>();

    BlasReference(BlasProblem problem, int member) {
        this.problem = problem;
        this.function = problem.function;
        this.base = member * ROOM;
        this.alpha = problem.alpha;
        this.beta = problem.beta;
    }

    /** Gives the operands what the routine assumes of them. */
    void prepare() {
        for (int i = 0; i < (function.is("t.sv") ? N : M); i++) {
            if (function.is("t.sv|trsm")) {
                write(first(), index(first(), i, i), read(first(), index(first(), i, i)).plus(new Complex(4, 0)));
            }
            for (int j = 0; function.is("...kx") && j < M; j++) {
                write('B', index('B', i, j), a().at(i, j).times(new Complex(2, 0)));
            }
        }
        char hermitian = function.is("her(k|2k|kx)") ? 'C' : first();
        for (int i = 0; function.is("h.r.*") && i < N; i++) {
            write(hermitian, index(hermitian, i, i), read(hermitian, index(hermitian, i, i)).real());
        }
        commit();
    }

    /** Changes the operands as the routine does, and returns its result, or null if it has none. */
    Complex compute() {
        Complex result = function.is("am..|asum|nrm2|dot.?") ? reduction() : null;
        if (function.is("axpy|copy|swap|scal|rotm?")) {
            level1();
        } else if (function.is("...v|ger.?|[sh].r2?")) {
            level2();
        } else if (result == null) {
            level3();
        }
        commit();
        return result;
    }

    private Complex reduction() {
        double[] sizes = IntStream.range(0, N).mapToDouble(i -> Math.abs(x.at(i, 0).re) + Math.abs(x.at(i, 0).im))
                .toArray();
        switch (function.routine) {
            case "amax":
            case "amin":
                int sign = function.is("amax") ? 1 : -1;
                int best = IntStream.range(0, N).reduce((i, j) -> sign * sizes[j] > sign * sizes[i] ? j : i).getAsInt();
                return new Complex(best + 1, 0);
            case "asum":
                return new Complex(Arrays.stream(sizes).sum(), 0);
            case "nrm2":
                return new Complex(Math.sqrt(x.op('C').times(x, N).at(0, 0).re), 0);
            default:
                return x.op(function.is("dotc") ? 'C' : 'T').times(y, N).at(0, 0);
        }
    }

    private void level1() {
        Complex[] h = problem.rotation;
        switch (function.routine) {
            case "axpy":
                store('y', N, 1, x.scaled(alpha).plus(y));
                break;
            case "copy":
                store('y', N, 1, x);
                break;
            case "scal":
                store('x', N, 1, x.scaled(alpha));
                break;
            case "swap":
                rotate(Complex.ZERO, Complex.ONE, Complex.ONE, Complex.ZERO);
                break;
            case "rot":
                rotate(problem.cosine, Complex.ZERO.minus(problem.sine.conjugate()), problem.sine, problem.cosine);
                break;
            default:
                rotate(h[1], h[2], h[3], h[4]);
        }
    }

    private void rotate(Complex h11, Complex h21, Complex h12, Complex h22) {
        store('x', N, 1, x.scaled(h11).plus(y.scaled(h12)));
        store('y', N, 1, x.scaled(h21).plus(y.scaled(h22)));
    }

    private void level2() {
        char adjoint = function.is("h.*|gerc") ? 'C' : 'T';
        if (function.is("g.mv")) {
            boolean plain = problem.trans == 'N';
            store('y', plain ? M : N, 1, a().op(problem.trans).times(x, plain ? N : M).scaled(alpha)
                    .plus(y.scaled(beta)));
        } else if (function.is("[sh].mv")) {
            store('y', N, 1, mirrored().times(x, N).scaled(alpha).plus(y.scaled(beta)));
        } else if (function.is("t..v")) {
            store('x', N, 1, triangular(N).times(x, N));
        } else if (function.is("ger.?")) {
            store('A', M, N, x.times(y.op(adjoint), 1).scaled(alpha).plus(a()));
        } else {
            Matrix update = x.times((function.is("...2") ? y : x).op(adjoint), 1).scaled(alpha);
            storeTriangle(first(), (function.is("...2") ? update.plus(update.op(adjoint)) : update).plus(a()));
        }
    }

    private void level3() {
        boolean left = problem.side == 'L';
        char adjoint = function.is("h.*") ? 'C' : 'T';
        if (function.is("gemm")) {
            store('C', M, N, a().op(problem.trans).times(b.op(problem.transb), K).scaled(alpha).plus(c.scaled(beta)));
        } else if (function.is("symm|hemm")) {
            store('C', M, N, (left ? mirrored().times(b, M) : b.times(mirrored(), N)).scaled(alpha)
                    .plus(c.scaled(beta)));
        } else if (function.is("tr.m")) {
            Matrix product = left ? triangular(M).times(b, M) : b.times(triangular(N), N);
            store(problem.operands.containsKey('C') ? 'C' : 'B', M, N, product.scaled(alpha));
        } else if (function.is("...(k|2k|kx)")) {
            Matrix other = (function.is("...k") ? a() : b).op(problem.trans);
            Matrix update = a().op(problem.trans).times(other.op(adjoint), K).scaled(alpha);
            storeTriangle('C', (function.is("...2k") ? update.plus(update.op(adjoint)) : update).plus(c.scaled(beta)));
        } else if (function.is("geam")) {
            store('C', M, N, a().op(problem.trans).scaled(alpha).plus(b.op(problem.transb).scaled(beta)));
        } else if (function.is("dgmm")) {
            store('C', M, N, (i, j) -> a().at(i, j).times(x.at(left ? i : j, 0)));
        } else {
            char from = function.is("tpttr") ? 'P' : 'A';
            storeTriangle(from == 'P' ? 'A' : 'P', (i, j) -> read(from, index(from, i, j)));
        }
    }

    private char first() {
        return problem.operands.containsKey('A') ? 'A' : 'P';
    }

    /** The first matrix as it is stored, with zeros outside a band. */
    private Matrix a() {
        return (i, j) -> read(first(), index(first(), i, j));
    }

    private Matrix mirrored() {
        boolean hermitian = function.is("h.*");
        Matrix mirror = a().op(hermitian ? 'C' : 'T');
        return (i, j) -> i == j && hermitian ? a().at(i, j).real() : (isInTriangle(i, j) ? a() : mirror).at(i, j);
    }

    /** What a triangular routine multiplies by, which for a solver is the inverse. */
    private Matrix triangular(int order) {
        Matrix stored = (i, j) -> i == j && problem.diag == 'U' ? Complex.ONE
                : isInTriangle(i, j) ? a().at(i, j) : Complex.ZERO;
        return function.is("t.s.") ? stored.op(problem.trans).inverse(order) : stored.op(problem.trans);
    }

    private boolean isInTriangle(int i, int j) {
        return problem.uplo == 'L' ? i >= j : i <= j;
    }

    /** -1 for an element outside a band. */
    private int index(char operand, int i, int j) {
        boolean lower = problem.uplo == 'L';
        int stride = strideOf(operand);
        if (operand == 'x' || operand == 'y') {
            return i * stride;
        }
        if (operand == 'P') {
            return i + (lower ? (2 * N - j - 1) * j / 2 : j * (j + 1) / 2);
        }
        if (!function.is(".b.v")) {
            return i + j * stride;
        }
        int below = function.is("gbmv") ? KL : lower ? K - 1 : 0;
        int above = function.is("gbmv") ? KU : lower ? 0 : K - 1;
        return i - j > below || j - i > above ? -1 : above + i - j + j * stride;
    }

    private Complex read(char operand, int index) {
        return index < 0 ? Complex.ZERO : problem.operands.get(operand)[base + index];
    }

    private void write(char operand, int index, Complex value) {
        writes.add(() -> problem.operands.get(operand)[base + index] = value);
    }

    private void store(char operand, int rows, int columns, Matrix values) {
        for (int i = 0; i < rows * columns; i++) {
            write(operand, index(operand, i % rows, i / rows), values.at(i % rows, i / rows));
        }
    }

    private void storeTriangle(char operand, Matrix values) {
        for (int i = 0; i < N * N; i++) {
            if (isInTriangle(i % N, i / N)) {
                write(operand, index(operand, i % N, i / N), values.at(i % N, i / N));
            }
        }
    }

    private void commit() {
        writes.forEach(Runnable::run);
        writes.clear();
    }
}
