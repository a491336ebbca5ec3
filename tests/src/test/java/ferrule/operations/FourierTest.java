package ferrule.operations;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.DeviceArray;
import ferrule.Fft;
import ferrule.FloatArray;
import ferrule.Graph;
import ferrule.testing.NeedsGpu;
import ferrule.testing.NeedsMuchMemory;
import ferrule.testing.WithScope;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transforms against the sum that defines them. */
@NeedsGpu("cuFFT does not run on the simulator")
class FourierTest extends WithScope {
    private static final long[][] SHAPES = {{1}, {2}, {7}, {256}, {131}, {4, 6}, {5, 1}, {1, 5}, {3, 4, 5}, {2, 1, 8}};

    /** Of a real signal, the second half of each row is left out. */
    private static double[] spectra(long[] sizes, double[] signals, boolean isReal) {
        int points = (int) Arrays.stream(sizes).reduce(1, (a, b) -> a * b);
        int last = (int) sizes[sizes.length - 1];
        double[] full = new double[isReal ? 2 * signals.length : signals.length];
        for (int to = 0; to < full.length / 2; to++) {
            for (int from = to / points * points; from < (to / points + 1) * points; from++) {
                double turns = 0;
                long stride = points;
                for (long size : sizes) {
                    stride /= size;
                    turns += (double) (to / stride * (from / stride) % size) / size;
                }
                double real = isReal ? signals[from] : signals[2 * from];
                double imaginary = isReal ? 0 : signals[2 * from + 1];
                full[2 * to] += real * Math.cos(2 * Math.PI * turns) + imaginary * Math.sin(2 * Math.PI * turns);
                full[2 * to + 1] += imaginary * Math.cos(2 * Math.PI * turns) - real * Math.sin(2 * Math.PI * turns);
            }
        }
        return IntStream.range(0, full.length).filter(i -> !isReal || i / 2 % last <= last / 2)
                .mapToDouble(i -> full[i]).toArray();
    }

    @ParameterizedTest
    @CsvSource({"FLOAT, true", "FLOAT, false", "DOUBLE, true", "DOUBLE, false"})
    void transformsAreRightAndLeaveTheirInputs(Precision precision, boolean isReal) {
        Random random = new Random(7);
        for (long[] sizes : SHAPES) {
            Fft shape = isReal ? Fft.real(sizes) : Fft.complex(sizes);
            int points = (int) Arrays.stream(sizes).reduce(1, (a, b) -> a * b);
            int batch = 1 + 2 * random.nextInt(2);
            double tolerance = 200 * precision.roundoff;
            for (int offset = 0; offset < 2; offset++) {
                String what = batch + " of " + shape + " from " + offset;
                DeviceArray<?> signals = precision.copyAt(scope, offset,
                        random.doubles(batch * points * (isReal ? 1 : 2), -1, 1).toArray());
                double[] given = Precision.read(signals);
                double[] transformed = Precision.read(scope.fft(shape, signals));
                assertArrayEquals(spectra(sizes, given, isReal), transformed, tolerance * Math.sqrt(points), what);
                assertArrayEquals(given, Precision.read(signals), what);

                DeviceArray<?> spectra = precision.copyAt(scope, offset, transformed);
                assertArrayEquals(given, Precision.read(scope.inverseFft(shape, spectra)), tolerance, what);
                assertArrayEquals(transformed, Precision.read(spectra), what);
            }
        }
    }

    @Test
    void aLongSignalComesBackThroughItsWorkArea() {
        Fft shape = Fft.real(3 << 19);
        FloatArray signal = scope.floats(3 << 19);
        scope.fillUniform(signal, 1);
        float[] given = signal.toArray();
        assertArrayEquals(given, scope.inverseFft(shape, scope.fft(shape, signal)).toArray(), 1e-4f);
        assertArrayEquals(given, signal.toArray());
    }

    @Test
    @NeedsMuchMemory
    void aBatchPassesTwoToThe31Elements() {
        FloatArray signals = scope.floats((1L << 31) + 64);
        long last = signals.length() - 32;
        signals.slice(last, signals.length()).fill(1);
        FloatArray back = scope.inverseFft(Fft.complex(16), signals);
        assertArrayEquals(new float[] {0, 1, 1, 0}, back.slice(last - 1, last + 3).toArray(), 1e-6f);
    }

    @Test
    void aGraphKeepsItsPlansWhileOthersComeAndGo() {
        Fft shape = Fft.real(1000);
        FloatArray signal = scope.floats(1000);
        FloatArray[] back = new FloatArray[1];
        try (Graph graph = gpu.captureScope(captured ->
                back[0] = captured.keep(captured.inverseFft(shape, captured.fft(shape, signal))))) {
            for (int batch = 1; batch <= 40; batch++) {
                assertEquals(4, scope.fft(Fft.complex(4), ones(8 * batch)).get(8 * batch - 8), 1e-5);
            }
            for (int seed = 0; seed < 2; seed++) {
                scope.fillUniform(signal, seed);
                graph.launch(scope.stream());
                assertArrayEquals(signal.toArray(), back[0].toArray(), 1e-5f);
            }
        }
        back[0].close();
    }

    private FloatArray ones(int length) {
        FloatArray array = scope.floats(length);
        array.fill(1);
        return array;
    }
}
