package ferrule;

import ferrule.internal.algebra.FftShape;
import java.util.Objects;

/**
 * The shape of one signal of a Fourier transform, for {@link Scope#fft} and {@link Scope#inverseFft}. It has one to
 * three sizes, of which the last runs along memory. An array may hold any number of signals, one after another.
 *
 * <p>A complex number is two elements: its real part, and then its imaginary part.
 */
public final class Fft {
    final FftShape shape;

    private Fft(boolean isReal, long[] sizes) {
        shape = new FftShape(isReal, Objects.requireNonNull(sizes, "sizes"));
    }

    /** Returns the shape of a complex signal, whose spectrum has the same sizes. */
    public static Fft complex(long... sizes) {
        return new Fft(false, sizes);
    }

    /**
     * Returns the shape of a real signal. For a last size of {@code n}, its spectrum has {@code n / 2 + 1} complex
     * numbers in that dimension, since the others are their conjugates.
     */
    public static Fft real(long... sizes) {
        return new Fft(true, sizes);
    }

    /** Returns text such as {@code Fft[real 480 x 640]}. */
    @Override
    public String toString() {
        return "Fft[" + shape + "]";
    }
}
