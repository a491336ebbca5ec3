package ferrule.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds a newer JDK than the one that the tests may be running on. */
public final class Jdks {
    private Jdks() {
    }

    /** Returns this JDK or one installed beside it; without one, the test is skipped. */
    public static Path from24() throws IOException {
        Path found = null;
        for (File home : new File(System.getProperty("java.home")).getParentFile().listFiles()) {
            Path release = home.toPath().resolve("release");
            if (Files.exists(release) && Files.readAllLines(release).stream()
                    .anyMatch(line -> line.matches("JAVA_VERSION=\"(2[4-9]|[3-9]\\d).*"))) {
                found = home.toPath();
            }
        }
        assumeTrue(found != null, "needs a JDK 24 or later, as this JDK or beside it");
        return found;
    }
}
