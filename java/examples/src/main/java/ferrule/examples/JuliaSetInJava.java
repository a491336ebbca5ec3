package ferrule.examples;

import ferrule.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Draws the picture of {@link JuliaSet} with a kernel in Java, and writes it to the file given, or to julia.png. */
public final class JuliaSetInJava {
    private static final Complex C = new Complex(JuliaSet.C_RE, JuliaSet.C_IM);
    private static final int WIDTH = 800;
    private static final int HEIGHT = 480;

    /** On the GPU this is two registers, and nothing is allocated. */
    private static final class Complex {
        final float re;
        final float im;

        Complex(float re, float im) {
            this.re = re;
            this.im = im;
        }

        Complex squaredPlus(Complex c) {
            return new Complex(re * re - im * im + c.re, 2 * re * im + c.im);
        }

        float norm() {
            return re * re + im * im;
        }
    }

    private JuliaSetInJava() {
    }

    public static void main(String[] args) throws IOException {
        Path file = Paths.get(args.length > 0 ? args[0] : "julia.png").toAbsolutePath();
        int[] colours = new int[WIDTH * HEIGHT];
        try (Device gpu = Device.open()) {
            int[] steps = escapeSteps(gpu, WIDTH, HEIGHT);
            gpu.forEach(steps.length, i -> colours[i] = JuliaSet.colour(steps[i]));
        }
        Files.write(file, Png.encode(colours, WIDTH, HEIGHT));
        System.out.println("Wrote a Julia set of " + WIDTH + " x " + HEIGHT + " pixels to " + file);
    }

    static int[] escapeSteps(Device gpu, int width, int height) {
        int[] steps = new int[width * height];
        float scale = JuliaSet.VIEW_WIDTH / width;
        gpu.forEach(width, height, (x, y) -> {
            Complex z = new Complex((x - width / 2) * scale, (height / 2 - y) * scale);
            int step = 0;
            while (step < JuliaSet.STEP_LIMIT && z.norm() <= 4) {
                z = z.squaredPlus(C);
                step++;
            }
            steps[y * width + x] = step;
        });
        return steps;
    }
}
