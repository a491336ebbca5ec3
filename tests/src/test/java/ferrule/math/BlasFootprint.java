package ferrule.math;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/**
 * Random sizes and options for a BLAS routine, and the elements that it then touches. They are found by walking the
 * routine's loops, so this shares no formula with the checks.
 */
final class BlasFootprint {
    final int m;
    final int n;
    final int k;
    final int kl;
    final int ku;
    final int batch;
    final char uplo;
    final char side;
    final char diag;
    final char trans;
    final char transb;

    private final BlasFunction function;
    private final Map<Character, Integer> strides = new HashMap<>();
    private final Map<Character, Integer> ends = new HashMap<>();

    /** Unless it is {@code degenerate}, each operand's last element has an effect. */
    BlasFootprint(BlasFunction function, Random random, boolean degenerate) {
        this.function = function;
        m = degenerate ? random.nextInt(7) : 3 + random.nextInt(3);
        n = degenerate ? random.nextInt(7) : m - 1 + random.nextInt(3);
        k = degenerate ? random.nextInt(7) : 1 + random.nextInt(function.is(".b.v") ? n - 1 : 5);
        kl = degenerate ? random.nextInt(4) : 1;
        ku = degenerate ? random.nextInt(4) : 1;
        batch = function.batching.isEmpty() ? 1 : degenerate ? random.nextInt(4) : 2;
        uplo = pick(random, "LU");
        side = pick(random, "LR");
        diag = function.parameters.contains("diag") ? pick(random, "NU") : 'N';
        trans = pick(random, function.is("syr(k|2k|kx)") ? "NT" : function.is("her(k|2k|kx)") ? "NC" : "NTC");
        transb = pick(random, "NTC");
        for (char matrix : "ABC".toCharArray()) {
            strides.put(matrix, Math.max(1, storedRows(matrix)) + random.nextInt(3));
        }
        boolean backwards = degenerate || !isForwardOnly() && function.batching.isEmpty();
        for (char vector : "xy".toCharArray()) {
            strides.put(vector, (1 + random.nextInt(3)) * (backwards && random.nextInt(3) == 0 ? -1 : 1));
        }
        walk();
    }

    /** The leading dimension of a matrix, or the stride of a vector. */
    int stride(char operand) {
        return strides.get(operand);
    }

    /** For one member of a batch. */
    int end(char operand) {
        return batch == 0 ? 0 : ends.getOrDefault(operand, 0);
    }

    private static char pick(Random random, String letters) {
        return letters.charAt(random.nextInt(letters.length()));
    }

    private boolean isForwardOnly() {
        return function.is("am..|asum|nrm2|scal");
    }

    private int storedRows(char matrix) {
        boolean plain = (matrix == 'B' && function.is("gemm|geam") ? transb : trans) == 'N';
        if (function.is(".b.v")) {
            return function.is("gbmv") ? kl + ku + 1 : k + 1;
        }
        if (function.is("...(k|2k|kx)")) {
            return matrix == 'C' || plain ? n : k;
        }
        if (function.is("gemm|geam") && matrix != 'C') {
            int inner = function.is("gemm") ? k : matrix == 'A' ? n : m;
            return matrix == 'A' ? plain ? m : inner : plain ? inner : n;
        }
        if (function.is("symm|hemm|tr.m") && matrix == 'A') {
            return side == 'L' ? m : n;
        }
        return function.parameters.contains("m") ? m : n;
    }

    private void walk() {
        int rows = function.parameters.contains("m") ? m : n;
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < n; j++) {
                visit(i, j);
            }
        }
    }

    private void visit(int i, int j) {
        if (function.is("g.mv")) {
            element('x', trans == 'N' ? j : i);
            element('y', trans == 'N' ? i : j);
            if (function.is("gemv")) {
                element('A', i, j);
            } else {
                inBand(i, j, kl, ku);
            }
        } else if (function.is("ger.?|dgmm")) {
            element('x', function.is("dgmm") && side == 'R' ? j : i);
            element('y', j);
            element('A', i, j);
            element('C', i, j);
        } else if (function.is("gemm|geam|symm|hemm|tr.m|...(k|2k|kx)")) {
            level3(i, j);
        } else if (!isForwardOnly() || stride('x') > 0) {
            element('x', i);
            element('y', i);
            inTriangle(i, j);
        }
    }

    private void level3(int i, int j) {
        element('C', i, j);
        if (function.is("geam")) {
            afterOperation('A', trans, i, j);
            afterOperation('B', transb, i, j);
        } else if (function.is("symm|hemm|tr.m")) {
            element('B', i, j);
            for (int l = 0; l < (side == 'L' ? m : n); l++) {
                inTriangle(side == 'L' ? i : j, l);
            }
        } else {
            for (int l = 0; l < k; l++) {
                afterOperation('A', trans, i, l);
                if (function.is("gemm")) {
                    afterOperation('B', transb, l, j);
                } else {
                    afterOperation('B', trans, j, l);
                }
            }
        }
    }

    private void inTriangle(int i, int j) {
        boolean lower = uplo == 'L';
        if ((lower ? i < j : i > j) || diag == 'U' && i == j) {
            return;
        }
        int before = 0;
        for (int column = 0; column < j; column++) {
            before += lower ? n - column : column + 1;
        }
        touch('P', before + (lower ? i - j : i));
        if (function.is(".b.v")) {
            inBand(i, j, lower ? k : 0, lower ? 0 : k);
        } else {
            element('A', i, j);
        }
    }

    private void inBand(int i, int j, int below, int above) {
        if (i - j <= below && j - i <= above) {
            element('A', above + i - j, j);
        }
    }

    private void afterOperation(char matrix, char operation, int i, int j) {
        element(matrix, operation == 'N' ? i : j, operation == 'N' ? j : i);
    }

    private void element(char matrix, int row, int column) {
        touch(matrix, row + column * stride(matrix));
    }

    private void element(char vector, int index) {
        touch(vector, index * Math.abs(stride(vector)));
    }

    private void touch(char operand, int index) {
        ends.merge(operand, index + 1, Math::max);
    }
}
