package ferrule.loader;

import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a load that succeeds opens, logs, and leaves alone. */
@OnLinuxHost
class SuccessfulLoadTest {
    @TempDir
    Path dir;

    private final ChildJvm jvm = ChildJvm.bare();

    @Test
    void nvrtcOfBothMajorVersionsFindsItsBuiltins() throws Exception {
        for (String home : new String[] {"ferrule.cuda.home", "ferrule.test.cuda12.home"}) {
            jvm.property("ferrule.cuda.home", System.getProperty(home));
            jvm.run(ApiProbe.class, "nvrtc").has("compiled with status 0");
        }
    }

    @Test
    void theDebugLevelReachesTheConsoleFromBothHalves() throws Exception {
        jvm.property("ferrule.driver", "sim");
        jvm.run(ApiProbe.class, "cuInit").lacks("FINE");
        jvm.property("ferrule.cuda.home", System.getProperty("ferrule.cuda.home"));
        jvm.run(ApiProbe.class, "debug", "nvrtc").has("FINE: opened /", "(-Dferrule.cuda.home): loaded");
        jvm.environment("FERRULE_LOG", "loud");
        jvm.run(ApiProbe.class, "cuInit").has("FERRULE_LOG is \"loud\", but must be quiet,");
    }

    @Test
    void aSuccessfulLoadStartsNoneOfTheJdksSlowMachinery() throws Exception {
        Path driver = Libraries.driver(dir.resolve("libcuda.so.1"), 13000, 0);
        String classes = jvm.environment("LD_LIBRARY_PATH", driver.getParent()).option("-verbose:class")
                .run(Probe.class, "DRIVER")
                .has("loaded " + driver).output;
        new Child.Result(0, classes.substring(classes.indexOf(Probe.class.getName())))
                .lacks("java.util.logging.", "java.util.Formatter", "java.util.stream.", "SecureRandom", "$$Lambda",
                        "EnumSet", "LinkerCache");
    }
}
