package ferrule.loader;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a load that succeeds opens, logs, and leaves alone. */
@OnLinuxHost
class SuccessfulLoadTest {
    @TempDir
    Path dir;

    private final Jvm jvm = new Jvm();

    @Test
    void nvrtcOfBothMajorVersionsFindsItsBuiltins() throws Exception {
        for (String home : new String[] {"ferrule.cuda.home", "ferrule.test.cuda12.home"}) {
            jvm.property("ferrule.cuda.home", System.getProperty(home));
            jvm.call("nvrtc").has("compiled with status 0");
        }
    }

    @Test
    void theDebugLevelReachesTheConsoleFromBothHalves() throws Exception {
        jvm.property("ferrule.driver", "sim");
        jvm.call("cuInit").lacks("FINE");
        jvm.property("ferrule.cuda.home", System.getProperty("ferrule.cuda.home"));
        jvm.call("debug", "nvrtc").has("FINE: opened /", "(-Dferrule.cuda.home): loaded");
        jvm.variable("FERRULE_LOG", "loud");
        jvm.call("cuInit").has("FERRULE_LOG is \"loud\", but must be quiet,");
    }

    @Test
    void aSuccessfulLoadStartsNoneOfTheJdksSlowMachinery() throws Exception {
        Path driver = Libraries.driver(dir.resolve("libcuda.so.1"), 13000, 0);
        String classes = jvm.variable("LD_LIBRARY_PATH", driver.getParent()).option("-verbose:class").probe("DRIVER")
                .has("loaded " + driver).output;
        new Jvm.Result(0, classes.substring(classes.indexOf(Probe.class.getName())))
                .lacks("java.util.logging.", "java.util.Formatter", "java.util.stream.", "SecureRandom", "$$Lambda",
                        "EnumSet", "LinkerCache");
    }
}
