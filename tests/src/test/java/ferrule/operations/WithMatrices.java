package ferrule.operations;

import ferrule.DeviceArray;
import ferrule.Matrix;
import ferrule.testing.WithScope;
import java.util.Arrays;
import java.util.Random;

/** Matrices of small integers, which keep every sum exact in whatever order it is made. */
abstract class WithMatrices extends WithScope {
    /** A system with this many rows goes to cuSOLVER in either precision. */
    static final int LIBRARY_ROWS = 128;

    final Random random = new Random(5);

    double[] integers(int count) {
        return random.ints(count, -3, 4).asDoubleStream().toArray();
    }

    static double[] product(double[] a, double[] b, int m, int n, int k) {
        double[] c = new double[m * n];
        for (int i = 0; i < c.length; i++) {
            for (int l = 0; l < k; l++) {
                c[i] += a[i / n * k + l] * b[l * n + i % n];
            }
        }
        return c;
    }

    static double[] transpose(double[] values, int rows, int columns) {
        double[] flipped = new double[values.length];
        Arrays.setAll(flipped, i -> values[i % rows * columns + i / rows]);
        return flipped;
    }

    /** Returns a view with these values by rows, on a slice that may be unaligned. */
    Matrix<DeviceArray<?>> matrix(Precision precision, double[] values, int rows, int columns,
            boolean isTransposed) {
        DeviceArray<?> array = precision.copyAt(scope, random.nextInt(2),
                isTransposed ? transpose(values, rows, columns) : values);
        return isTransposed ? Matrix.<DeviceArray<?>>of(array, columns, rows).transposed()
                : Matrix.of(array, rows, columns);
    }
}
