package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

class VectorAddTest {
    @Test
    void addsAsJavaDoesWhenTheLastBlockIsPartlyFilled() throws IOException {
        int n = 10_007;
        Random random = new Random(1);
        float[] a = new float[n];
        float[] b = new float[n];
        float[] expected = new float[n];
        for (int i = 0; i < n; i++) {
            a[i] = (float) random.nextGaussian();
            b[i] = (float) random.nextGaussian();
            expected[i] = a[i] + b[i];
        }

        assertArrayEquals(expected, VectorAdd.add(a, b));
    }
}
