package ferrule.lambdas;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Body;
import ferrule.testing.HostOnly;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A check that the translator leaves out must be one that cannot fail. Random loops run on the shortest array that
 * they can, and on one that is an element shorter. {@code -Dferrule.test.seed} and {@code -Dferrule.test.classes}
 * choose others.
 */
@HostOnly
public class ProvenBoundsTest extends WithDevice {
    private static final int FIRST_SEED = Integer.getInteger("ferrule.test.seed", 0);
    private static final int CLASSES = Integer.getInteger("ferrule.test.classes", 60);
    private static final int LAUNCHES = 30;
    private static final int LONGEST = 150;
    private static final int[] EXTREMES = {-1, -3, 1 << 16, 1 << 30, Integer.MAX_VALUE, Integer.MAX_VALUE - 1,
        Integer.MIN_VALUE, Integer.MIN_VALUE + 1};
    private static final String FAULT = "fault";

    /** What a generated class implements. */
    public interface Loops {
        int at(int x, int y, int m, int n, int[] data, int[] links);
    }

    @Test
    void noCheckThatCanFailIsLeftOut(@TempDir Path folder) throws Exception {
        List<Object> files = new ArrayList<>();
        for (int seed = FIRST_SEED; seed < FIRST_SEED + CLASSES; seed++) {
            files.add(Javac.write(folder.resolve("Loops" + seed + ".java"), RandomLoops.source(seed)));
        }
        Javac.compile(folder, files.toArray());
        int unchecked = 0;
        int copied = 0;
        try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()},
                getClass().getClassLoader())) {
            for (int seed = FIRST_SEED; seed < FIRST_SEED + CLASSES; seed++) {
                Loops loops = (Loops) loader.loadClass("Loops" + seed).getConstructor().newInstance();
                Random random = new Random(seed);
                for (int launch = 0; launch < LAUNCHES; launch++) {
                    compare(seed, new Launch(loops, random));
                }
                String source = gpu.sourceOf(new Launch(loops, random).body(new int[0], new int[0]));
                unchecked += source.indexOf("goto failed") > source.indexOf("_checked") ? 1 : 0;
                copied += source.contains("#pragma unroll 1") ? 1 : 0;
            }
        }
        System.out.println(CLASSES + " kernels: " + unchecked + " without checks, " + copied + " with a fast loop");
        assertTrue(unchecked > CLASSES / 10 && copied > CLASSES / 20, "the proofs are exercised");
    }

    private static void compare(int seed, Launch launch) {
        int shortest = 0;
        while (shortest < LONGEST && launch.outcome(shortest, launch::onJvm).equals(FAULT)) {
            shortest++;
        }
        for (int length : new int[] {shortest, Math.max(shortest - 1, 0), LONGEST}) {
            assertEquals(launch.outcome(length, launch::onJvm),
                    launch.outcome(length, body -> gpu.forEach(launch.width, launch.height, body)),
                    () -> launch + ", length " + length + "\n" + RandomLoops.source(seed));
        }
    }

    private static final class Launch {
        final int width;
        final int height;
        private final Loops loops;
        private final int m;
        private final int n;
        private final int[] links;

        Launch(Loops loops, Random random) {
            this.loops = loops;
            width = 1 + random.nextInt(5);
            height = 1 + random.nextInt(3);
            m = number(random, 6);
            n = number(random, 6);
            links = new int[random.nextInt(4) == 0 ? random.nextInt(8) : LONGEST];
            Arrays.setAll(links, i -> number(random, 40));
        }

        private static int number(Random random, int rarity) {
            return random.nextInt(rarity) == 0 ? EXTREMES[random.nextInt(EXTREMES.length)] : random.nextInt(9);
        }

        Body.Of2D body(int[] data, int[] results) {
            return (x, y) -> results[y * width + x] = loops.at(x, y, m, n, data, links);
        }

        void onJvm(Body.Of2D body) {
            for (int i = 0; i < width * height; i++) {
                body.run(i % width, i / width);
            }
        }

        /** Any thread may be the first to fault, so faults are not told apart. */
        String outcome(int length, Consumer<Body.Of2D> runner) {
            int[] data = new int[length];
            Arrays.setAll(data, i -> i * i + 7);
            int[] results = new int[width * height];
            try {
                runner.accept(body(data, results));
                return Arrays.toString(results);
            } catch (ArithmeticException | ArrayIndexOutOfBoundsException expected) {
                return FAULT;
            }
        }

        @Override
        public String toString() {
            return width + " by " + height + ", m " + m + ", n " + n + ", links " + Arrays.toString(links);
        }
    }
}
