package jcuda;

/** A complex number of two {@code float}s. */
public class cuComplex {
    /** The real part. */
    public float x;
    /** The imaginary part. */
    public float y;

    private cuComplex() {
    }

    public static float cuCreal(cuComplex x) {
        return x.x;
    }

    public static float cuCimag(cuComplex x) {
        return x.y;
    }

    public static cuComplex cuCmplx(float r, float i) {
        cuComplex result = new cuComplex();
        result.x = r;
        result.y = i;
        return result;
    }

    public static cuComplex cuConj(cuComplex x) {
        return cuCmplx(x.x, -x.y);
    }

    public static cuComplex cuCadd(cuComplex x, cuComplex y) {
        return cuCmplx(x.x + y.x, x.y + y.y);
    }

    public static cuComplex cuCmul(cuComplex x, cuComplex y) {
        return cuCmplx(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
    }

    public static cuComplex cuCdiv(cuComplex x, cuComplex y) {
        // No square of a float overflows a double.
        double norm = (double) y.x * y.x + (double) y.y * y.y;
        double real = (double) x.x * y.x + (double) x.y * y.y;
        double imaginary = (double) x.y * y.x - (double) x.x * y.y;
        return cuCmplx((float) (real / norm), (float) (imaginary / norm));
    }

    public static float cuCabs(cuComplex x) {
        return (float) Math.hypot(x.x, x.y);
    }

    @Override
    public String toString() {
        return "(" + x + "," + y + ")";
    }
}
