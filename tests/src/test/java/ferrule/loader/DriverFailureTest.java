package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What programs and the doctor say of a driver that is missing, too old, or does not start. */
@OnLinuxHost
class DriverFailureTest {
    @TempDir
    Path dir;

    private final Jvm jvm = new Jvm();

    private Jvm.Result call(String... calls) throws Exception {
        return jvm.startMain(ApiProbe.class, calls).await().exitsWith(0);
    }

    private Path useDriver(String name, int version, int status) throws Exception {
        Path driver = Libraries.driver(dir.resolve(name), version, status);
        jvm.property("ferrule.driver", driver);
        return driver;
    }

    @Test
    void withoutADriverEveryCallSaysTheSame() throws Exception {
        String[] answers = call("cuInit", "cuInit", "cuMemAlloc", "isAvailable").output.split("--\n");
        assumeTrue(answers[3].equals("false\n"), "this machine has a driver");
        assertTrue(answers[0].startsWith("java.lang.UnsatisfiedLinkError: No NVIDIA driver was found"), answers[0]);
        assertEquals(answers[0], answers[1]);
        assertEquals(answers[0], answers[2]);

        jvm.ferrule("doctor").exitsWith(1).cause("No NVIDIA driver was found").remedy("-Dferrule.driver=sim")
                .has("JVM ", "libferrule-linux-x86_64.so", "tried libcuda.so.1");
        jvm.ferrule("devices").exitsWith(1).cause("No NVIDIA driver was found");
        assertEquals("False no-driver True []\n", JsonOracle.print(dir, jvm.ferrule("doctor", "--json").output,
                "j['usable'], j['problem']['code'], j['bridge']['loaded'], j['devices']"));
    }

    @Test
    void theToolkitsStub() throws Exception {
        Path stub = useDriver("libcuda.so", 13000, 34);
        call("cuInit").cause("CUDA_ERROR_STUB_LIBRARY").has(stub + " is the toolkit's stub");
        jvm.ferrule("doctor").exitsWith(1).cause(stub + " is the toolkit's stub").remedy("stubs folder");
    }

    @Test
    void aKernelModuleOfAnotherVersion() throws Exception {
        Path driver = useDriver("libcuda.so.580.65.06", 13000, 803);
        Path link = Files.createSymbolicLink(dir.resolve("libcuda.so.1"), driver);
        jvm.property("ferrule.driver", link);
        call("cuInit").cause("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH").has("kernel module differ", "580.65.06");
        Libraries.write(dir.resolve("proc/nvidia/version"),
                "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.183.01  Sun May 12 19:39:15 UTC 2024\n");
        jvm.mounts("--bind|" + dir.resolve("proc") + "|/proc/driver").ferrule("doctor").exitsWith(1)
                .cause(link + " is 580.65.06, and the kernel module is 535.183.01").remedy("Reboot");
    }

    @Test
    void noVisibleDevice() throws Exception {
        useDriver("libcuda.so.1", 13000, 100);
        jvm.ferrule("devices").exitsWith(1).cause("No CUDA device is visible").lacks("CUDA_VISIBLE_DEVICES");
        jvm.variable("CUDA_VISIBLE_DEVICES", "7");
        call("cuInit").cause("CUDA_ERROR_NO_DEVICE").has("CUDA_VISIBLE_DEVICES is \"7\"");
    }

    @Test
    void aFunctionNewerThanTheDriverNamesBothVersionsAndFailsAlone() throws Exception {
        useDriver("libcuda.so.1", 11080, 0);
        call("cuStreamGetId", "cuInit")
                .cause("UnsupportedOperationException: cuStreamGetId needs CUDA 12.0", "supports CUDA 11.8")
                .remedy("Update the NVIDIA driver").has("--\n0\n");
    }

    @Test
    void nvrtcOfBothMajorVersionsFindsItsBuiltins() throws Exception {
        for (String home : new String[] {"ferrule.cuda.home", "ferrule.test.cuda12.home"}) {
            jvm.property("ferrule.cuda.home", System.getProperty(home));
            call("nvrtc").has("compiled with status 0");
        }
    }

    @Test
    void theDebugLevelReachesTheConsoleFromBothHalves() throws Exception {
        jvm.property("ferrule.driver", "sim");
        call("cuInit").lacks("FINE");
        jvm.property("ferrule.cuda.home", System.getProperty("ferrule.cuda.home"));
        call("debug", "nvrtc").has("FINE: opened /", "(-Dferrule.cuda.home): loaded");
        jvm.variable("FERRULE_LOG", "loud");
        call("cuInit").has("FERRULE_LOG is \"loud\", but must be quiet,");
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

    @Test
    void theCommandLine() throws Exception {
        jvm.ferrule("--help").exitsWith(0).cause("Usage");
        jvm.ferrule().exitsWith(2).has("Usage");
        jvm.ferrule("doctr").exitsWith(2).cause("Unknown command doctr");
        jvm.ferrule("doctor", "-Dferrule.driver=sim").exitsWith(2).cause("settings go before -jar");
        jvm.ferrule("devices", "0").exitsWith(2).cause("Unexpected argument 0");
    }

    @Test
    void theDoctorFindsTheSimulatorsJarBesideItsOwn() throws Exception {
        Path jar = Libraries.copy(Jvm.JAR, dir.resolve("dist 1/ferrule-9.9.jar"));
        Libraries.copy(Jvm.SIM_JAR, dir.resolve("dist 1/ferrule-sim-9.9.jar"));
        String json = jvm.property("ferrule.driver", "sim").jar(jar, "doctor", "--json").exitsWith(0).output;
        assertEquals("True None True True\n", JsonOracle.print(dir, json,
                "j['usable'], j['problem'], j['driver']['simulator'], j['devices'][0]['kernelRan']"));
        jvm.jar(jar, "devices").exitsWith(0).cause("Device 0", "compute capability");
    }
}
