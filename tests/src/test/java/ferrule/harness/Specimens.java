package ferrule.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.testing.NeedsMuchMemory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;

/** Tests that go wrong in each way the harness must notice. Their names keep them out of the suite itself. */
final class Specimens {
    private Specimens() {
    }

    private static native void callCarelessly();

    static final class Passes {
        @Test
        void isWatched() {
            assertTrue(JniWarningGuard.isWatching());
        }
    }

    static final class Fails {
        @Test
        void miscounts() {
            assertEquals(5, 2 + 2, "the sum");
        }
    }

    static final class Skips {
        @Test
        void wantsMore() {
            assumeTrue(false, "needs a second moon");
        }
    }

    static final class Dies {
        @Test
        void halts() {
            Runtime.getRuntime().halt(0);
        }
    }

    static final class Hangs {
        @Test
        void sleeps() throws InterruptedException {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static class Large {
        @Test
        @NeedsMuchMemory
        void isAlone() throws Exception {
            Path taken = Files.createFile(Paths.get(System.getProperty("specimen.device")));
            Thread.sleep(1000);
            Files.delete(taken);
        }
    }

    static final class AlsoLarge extends Large {
    }

    static final class Prints {
        public static void main(String[] line) {
            System.out.println(line[0]);
        }
    }

    static final class MisusesJni {
        @Test
        void drawsAWarning() {
            System.load(System.getProperty("specimen.library"));
            callCarelessly();
        }
    }
}
