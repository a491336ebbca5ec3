package ferrule.math;

import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The numbers of the reference computations. */
public final class Complex {
    public static final Complex ZERO = new Complex(0, 0);
    public static final Complex ONE = new Complex(1, 0);

    public final double re;
    public final double im;

    public Complex(double re, double im) {
        this.re = re;
        this.im = im;
    }

    public static Complex sum(int count, IntFunction<Complex> term) {
        return IntStream.range(0, count).mapToObj(term).reduce(ZERO, Complex::plus);
    }

    public Complex plus(Complex other) {
        return new Complex(re + other.re, im + other.im);
    }

    public Complex minus(Complex other) {
        return new Complex(re - other.re, im - other.im);
    }

    public Complex times(Complex other) {
        return new Complex(re * other.re - im * other.im, re * other.im + im * other.re);
    }

    public Complex over(Complex other) {
        return times(other.conjugate()).times(new Complex(1 / (other.abs() * other.abs()), 0));
    }

    public Complex conjugate() {
        return new Complex(re, -im);
    }

    public Complex real() {
        return new Complex(re, 0);
    }

    public double abs() {
        return Math.hypot(re, im);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "(%.6f, %.6f)", re, im);
    }
}
