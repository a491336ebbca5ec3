package ferrule.examples;

import ferrule.Device;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import javax.imageio.ImageIO;

/** Draws the Mandelbrot set into mandelbrot.png, with one GPU thread for each pixel. */
public class Mandelbrot {
    public static void main(String[] args) throws IOException {
        int width = 600;
        int height = 400;
        int[] pixels = new int[width * height];
        try (Device gpu = Device.open()) {
            gpu.forEach(width, height, (x, y) -> pixels[y * width + x] = colour(x / 170f - 2.4f, (y - 200) / 170f));
        }
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        image.setRGB(0, 0, width, height, pixels, 0, width);
        ImageIO.write(image, "png", new File("mandelbrot.png"));
    }

    static int colour(float a, float b) {
        float re = 0;
        float im = 0;
        for (int step = 0; step < 64; step++) {
            float next = re * re - im * im + a;
            im = 2 * re * im + b;
            re = next;
            if (re * re + im * im > 4) {
                return Math.min(255, 10 * step) << 16 | 4 * step << 8 | 48 + step;
            }
        }
        return 0;
    }
}
