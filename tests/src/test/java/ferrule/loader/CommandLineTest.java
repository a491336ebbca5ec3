package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.ChildJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar as a program. */
@OnLinuxHost
class CommandLineTest {
    @TempDir
    Path dir;

    private final ChildJvm jvm = ChildJvm.bare();

    @Test
    void theCommandLine() throws Exception {
        jvm.jar(ChildJvm.JAR, "--help").exitsWith(0).cause("Usage");
        jvm.jar(ChildJvm.JAR).exitsWith(2).has("Usage");
        jvm.jar(ChildJvm.JAR, "doctr").exitsWith(2).cause("Unknown command doctr");
        jvm.jar(ChildJvm.JAR, "doctor", "-Dferrule.driver=sim").exitsWith(2).cause("settings go before -jar");
        jvm.jar(ChildJvm.JAR, "devices", "0").exitsWith(2).cause("Unexpected argument 0");
    }

    @Test
    void theDoctorFindsTheSimulatorsJarBesideItsOwn() throws Exception {
        Path jar = Libraries.copy(ChildJvm.JAR, dir.resolve("dist 1/ferrule-9.9.jar"));
        Libraries.copy(ChildJvm.SIM_JAR, dir.resolve("dist 1/ferrule-sim-9.9.jar"));
        String json = jvm.property("ferrule.driver", "sim").jar(jar, "doctor", "--json").exitsWith(0).output;
        assertEquals("True None True True\n", JsonOracle.print(dir, json,
                "j['usable'], j['problem'], j['driver']['simulator'], j['devices'][0]['kernelRan']"));
        jvm.jar(jar, "devices").exitsWith(0).cause("Device 0", "compute capability");
    }
}
