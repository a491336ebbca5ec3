package ferrule.math;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The arguments of one BLAS call. All sizes and strides differ, so that no two can be mistaken for each other. */
final class BlasProblem {
    static final int M = 5;
    static final int N = 4;
    static final int K = 3;
    static final int KL = 1;
    static final int KU = 2;
    static final int BATCH = 3;
    /** The elements that each operand has for each member of a batch. */
    static final int ROOM = 64;

    final BlasFunction function;
    /** By the operand's letter: A, B, C, P for a packed matrix, x and y. */
    final Map<Character, Complex[]> operands = new TreeMap<>();
    final Complex alpha;
    final Complex beta;
    final Complex cosine = new Complex(0.625, 0);
    final Complex sine;
    /** The flag that makes all four elements count, and the matrix by columns. */
    final Complex[] rotation = Precision.D.values(new double[] {-1, 0.5, -0.25, 0.75, 1.5});
    final char uplo;
    final char side;
    final char diag;
    final char trans;
    final char transb;

    /** Variants 0 to 2 between them take each value of each option. */
    BlasProblem(BlasFunction function, int variant) {
        this.function = function;
        Random random = new Random(function.method.getName().hashCode() + variant);
        for (String parameter : function.parameters) {
            if (operandOf(parameter) != 0) {
                operands.put(operandOf(parameter), function.precision.random(random, BATCH * ROOM));
            }
        }
        alpha = new Complex(0.75, precisionOf("alpha").isComplex() && !function.is("herkx") ? -0.5 : 0);
        beta = new Complex(-1.25, precisionOf("beta").isComplex() ? 0.25 : 0);
        sine = new Complex(0.375, precisionOf("s").isComplex() ? 0.125 : 0);
        uplo = "LUL".charAt(variant);
        side = "LRR".charAt(variant);
        diag = "NUN".charAt(variant);
        trans = (function.is("syr(k|2k|kx)") ? "NTT" : function.is("her(k|2k|kx)") ? "NCC" : "NTC").charAt(variant);
        transb = "TCN".charAt(variant);
    }

    /** 0 if the parameter is no matrix or vector. */
    static char operandOf(String parameter) {
        return parameter.equals("AP") ? 'P' : parameter.matches("[ABCxy](array)?") ? parameter.charAt(0) : 0;
    }

    /** The leading dimension of a matrix, or the stride of a vector. */
    static int strideOf(char operand) {
        return operand == 'x' ? 2 : operand == 'y' ? 3 : 9 + operand - 'A';
    }

    Precision precisionOf(String scalar) {
        boolean real = scalar.matches("s?c") || function.hasRealScalar
                || scalar.equals("alpha") && function.is("her|hpr|herk")
                || scalar.equals("beta") && function.is("her(k|2k|kx)");
        return real ? function.precision.real() : function.precision;
    }

    /** Null if the parameter is no input scalar. */
    Complex[] valuesOf(String parameter) {
        if (parameter.matches("s?param")) {
            return rotation;
        }
        Complex value = parameter.equals("alpha") ? alpha : parameter.equals("beta") ? beta
                : parameter.matches("s?c") ? cosine : parameter.matches("[sc]?s") ? sine : null;
        return value == null ? null : new Complex[] {value};
    }

    int batch() {
        return function.batching.isEmpty() ? 1 : BATCH;
    }
}
