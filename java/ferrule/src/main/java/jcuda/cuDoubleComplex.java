package jcuda;

/** A complex number of two {@code double}s. */
public class cuDoubleComplex {
    /** The real part. */
    public double x;
    /** The imaginary part. */
    public double y;

    private cuDoubleComplex() {
    }

    public static double cuCreal(cuDoubleComplex x) {
        return x.x;
    }

    public static double cuCimag(cuDoubleComplex x) {
        return x.y;
    }

    public static cuDoubleComplex cuCmplx(double r, double i) {
        cuDoubleComplex result = new cuDoubleComplex();
        result.x = r;
        result.y = i;
        return result;
    }

    public static cuDoubleComplex cuConj(cuDoubleComplex x) {
        return cuCmplx(x.x, -x.y);
    }

    public static cuDoubleComplex cuCadd(cuDoubleComplex x, cuDoubleComplex y) {
        return cuCmplx(x.x + y.x, x.y + y.y);
    }

    public static cuDoubleComplex cuCmul(cuDoubleComplex x, cuDoubleComplex y) {
        return cuCmplx(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
    }

    public static cuDoubleComplex cuCdiv(cuDoubleComplex x, cuDoubleComplex y) {
        // Dividing by the length twice, not by its square, avoids an overflow.
        double length = cuCabs(y);
        cuDoubleComplex turned = cuCmul(x, cuCmplx(y.x / length, -y.y / length));
        return cuCmplx(turned.x / length, turned.y / length);
    }

    public static double cuCabs(cuDoubleComplex x) {
        return Math.hypot(x.x, x.y);
    }

    @Override
    public String toString() {
        return "(" + x + "," + y + ")";
    }
}
