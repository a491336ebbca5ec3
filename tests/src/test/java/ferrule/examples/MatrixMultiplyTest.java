package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.FloatArray;
import ferrule.Scope;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MatrixMultiplyTest {
    @Test
    void multipliesAsJavaDoesWhenTheSizeIsNoMultipleOfTheTile() throws IOException {
        int n = 53;
        Random random = new Random(1);
        float[] a = new float[n * n];
        float[] b = new float[n * n];
        // Small whole numbers keep every sum exact, whatever the order and the rounding.
        for (int i = 0; i < n * n; i++) {
            a[i] = random.nextInt(201) - 100;
            b[i] = random.nextInt(201) - 100;
        }
        float[] expected = new float[n * n];
        for (int i = 0; i < n * n; i++) {
            for (int k = 0; k < n; k++) {
                expected[i] += a[i / n * n + k] * b[k * n + i % n];
            }
        }

        float[] product = new float[n * n];
        float milliseconds = MatrixMultiply.multiply(n, a, b, product);

        assertArrayEquals(expected, product);
        assertTrue(milliseconds > 0, "the events measured " + milliseconds + " ms");

        try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
            FloatArray inJava = scope.floats(n * n);
            MatrixMultiplyInJava.multiply(scope, n, scope.copyOf(a), scope.copyOf(b), inJava);
            assertArrayEquals(expected, inJava.toArray());
        }
    }
}
