package ferrule;

/**
 * Functions that give up Java's exact results for a GPU's fastest instructions. Outside a kernel they are computed with
 * {@link Math}, so the same code runs on the CPU, with slightly different results.
 */
public final class FastMath {
    private FastMath() {
    }

    /** Returns about the sine, which loses accuracy outside -pi to pi. */
    public static float sin(float x) {
        return (float) Math.sin(x);
    }

    /** Returns about the cosine, which loses accuracy outside -pi to pi. */
    public static float cos(float x) {
        return (float) Math.cos(x);
    }

    /** Returns about the hyperbolic tangent. */
    public static float tanh(float x) {
        return (float) Math.tanh(x);
    }

    /** Returns about e to the power of {@code x}. */
    public static float exp(float x) {
        return (float) Math.exp(x);
    }

    /** Returns about the natural logarithm. */
    public static float log(float x) {
        return (float) Math.log(x);
    }

    /** Returns about the square root. */
    public static float sqrt(float x) {
        return (float) Math.sqrt(x);
    }

    /** Returns about {@code 1 / sqrt(x)}. */
    public static float rsqrt(float x) {
        return (float) (1 / Math.sqrt(x));
    }

    /** Returns about {@code x} to the power of {@code y}, for a positive {@code x}. */
    public static float pow(float x, float y) {
        return (float) Math.pow(x, y);
    }

    /** Returns about {@code x / y}. */
    public static float divide(float x, float y) {
        return x / y;
    }

    /** Returns {@code a * b + c}, rounded once on a GPU and twice on the CPU. */
    public static float multiplyAdd(float a, float b, float c) {
        return a * b + c;
    }

    /** Returns {@code a * b + c}, rounded once on a GPU and twice on the CPU. */
    public static double multiplyAdd(double a, double b, double c) {
        return a * b + c;
    }
}
