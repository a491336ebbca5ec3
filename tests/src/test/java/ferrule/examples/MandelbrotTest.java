package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@HostOnly
class MandelbrotTest {
    private static final String STALE = "The demo is stale: run `cargo xtask demo --record`.";
    private static final int WIDTH = 600;
    private static final int HEIGHT = 400;

    private static int[] pixels(Path png) throws IOException {
        return ImageIO.read(png.toFile()).getRGB(0, 0, WIDTH, HEIGHT, null, 0, WIDTH);
    }

    @Test
    void theCommittedRecordingDrawsTheCommittedPictureWithoutNvrtc(@TempDir Path folder) throws IOException {
        Child.Result result = ChildJvm.of(Mandelbrot.class).directory(folder).property("ferrule.cuda.home", folder)
                .property("ferrule.cache.mib", 0).run();
        assertEquals(0, result.exitCode, STALE + "\n" + result.output);

        int[] onTheCpu = new int[WIDTH * HEIGHT];
        Arrays.setAll(onTheCpu, i -> 0xff000000 | Mandelbrot.colour(i % WIDTH / 170f - 2.4f, (i / WIDTH - 200) / 170f));
        assertArrayEquals(onTheCpu, pixels(folder.resolve("mandelbrot.png")));
        assertArrayEquals(onTheCpu, pixels(Paths.get(System.getProperty("ferrule.test.root"), "docs/mandelbrot.png")),
                STALE);
    }
}
