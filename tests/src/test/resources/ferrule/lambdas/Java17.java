import ferrule.Device;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

public class Java17 {
    record Complex(double re, double im) {
        Complex {
            if (Double.isNaN(re)) {
                throw new IllegalArgumentException("re is " + re);
            }
        }

        Complex times(Complex other) {
            return new Complex(Math.fma(re, other.re, -im * other.im), re * other.im + im * other.re);
        }
    }

    record Model(float[] weights, Complex turn, Kind kind) { }

    enum Kind { FLAT, STEEP }

    public static void main(String[] arguments) {
        var model = new Model(new float[] {1, 2, 3}, new Complex(0.6, 0.8), Kind.STEEP);
        Object any = model;
        IntToDoubleFunction value = i -> {
            var z = new Complex(1, 0);
            for (int k = 0; k < i; k++) {
                z = z.times(model.turn());
            }
            int generated = z.hashCode() % 1000 + (z.equals(model.turn()) ? 5000 : 0);
            return z.re() + generated + Math.multiplyHigh(-i, Long.MAX_VALUE) + switch (model.kind()) {
                case FLAT -> 0;
                case STEEP -> {
                    yield any instanceof Model m ? m.weights()[java.util.Objects.checkIndex(i % 3, 3)] : -1;
                }
            };
        };
        try (Device gpu = Device.open()) {
            double[] actual = new double[9];
            gpu.forEach(actual.length, i -> actual[i] = value.applyAsDouble(i));
            System.out.println("agrees: " + Arrays.equals(IntStream.range(0, 9).mapToDouble(value).toArray(), actual));
            try {
                gpu.forEach(1, i -> actual[i] = new Complex(0.0 / i, 0).re());
            } catch (IllegalArgumentException e) {
                System.out.println(e);
            }
        }
    }
}
