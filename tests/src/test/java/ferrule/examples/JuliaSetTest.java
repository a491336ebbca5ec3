package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.Device;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class JuliaSetTest {
    @Test
    void everyPixelEscapesWhenItDoesInJava() throws IOException {
        int width = 101;
        int height = 59;
        float scale = JuliaSet.VIEW_WIDTH / width;
        int[] expected = new int[width * height];
        Arrays.setAll(expected, i -> escapeSteps((i % width - width / 2) * scale, (height / 2 - i / width) * scale));

        assertArrayEquals(expected, JuliaSet.escapeSteps(width, height));
        try (Device gpu = Device.open()) {
            assertArrayEquals(expected, JuliaSetInJava.escapeSteps(gpu, width, height));
        }
    }

    private static int escapeSteps(float startRe, float startIm) {
        float re = startRe;
        float im = startIm;
        int steps = 0;
        while (steps < JuliaSet.STEP_LIMIT && re * re + im * im <= 4) {
            float nextRe = re * re - im * im + JuliaSet.C_RE;
            im = 2 * re * im + JuliaSet.C_IM;
            re = nextRe;
            steps++;
        }
        return steps;
    }
}
