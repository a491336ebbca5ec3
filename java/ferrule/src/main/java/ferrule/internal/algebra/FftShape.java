package ferrule.internal.algebra;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The sizes of one signal, and how many elements it and its spectrum have. */
public final class FftShape {
    private static final int MOST_DIMENSIONS = 3;

    public final boolean isReal;

    final long points;
    /** What cuFFT is told: without the sizes of 1, which change nothing. The last size of a real signal is special. */
    final long[] plannedSizes;

    private final long[] sizes;

    public FftShape(boolean isReal, long[] given) {
        if (given.length == 0 || given.length > MOST_DIMENSIONS) {
            throw new IllegalArgumentException("A Fourier transform has 1 to 3 sizes, not " + given.length);
        }
        this.isReal = isReal;
        sizes = given.clone();
        long product = 1;
        for (long size : sizes) {
            if (size < 1 || size > Layout.MOST_ELEMENTS / product) {
                throw new IllegalArgumentException("A Fourier transform cannot have the sizes " + describe(sizes));
            }
            product *= size;
        }
        points = product;
        plannedSizes = IntStream.range(0, sizes.length)
                .filter(i -> sizes[i] > 1 || i == sizes.length - 1 && (isReal || points == 1))
                .mapToLong(i -> sizes[i]).toArray();
    }

    /** The numbers, real or complex, of a signal or of its spectrum. */
    long numbers(boolean ofSpectrum) {
        long last = sizes[sizes.length - 1];
        return isReal && ofSpectrum ? points / last * (last / 2 + 1) : points;
    }

    /** The elements that those take in an array. */
    public long elements(boolean ofSpectrum) {
        return isReal && !ofSpectrum ? points : 2 * numbers(ofSpectrum);
    }

    private static String describe(long[] sizes) {
        return Arrays.stream(sizes).mapToObj(Long::toString).collect(Collectors.joining(" x "));
    }

    @Override
    public String toString() {
        return (isReal ? "real " : "complex ") + describe(sizes);
    }
}
