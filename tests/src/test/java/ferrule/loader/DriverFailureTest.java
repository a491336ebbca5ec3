package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.testing.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What programs and the doctor say of a driver that is missing, too old, or does not start. */
@OnLinuxHost
class DriverFailureTest {
    @TempDir
    Path dir;

    private final ChildJvm jvm = ChildJvm.bare();

    private Path useDriver(String name, int version, int status) throws Exception {
        Path driver = Libraries.driver(dir.resolve(name), version, status);
        jvm.property("ferrule.driver", driver);
        return driver;
    }

    @Test
    void withoutADriverEveryCallSaysTheSame() throws Exception {
        String[] answers = jvm.run(ApiProbe.class, "cuInit", "cuInit", "cuMemAlloc", "isAvailable")
                .output.split("--\n");
        assumeTrue(answers[3].equals("false\n"), "this machine has a driver");
        assertTrue(answers[0].startsWith("java.lang.UnsatisfiedLinkError: No NVIDIA driver was found"), answers[0]);
        assertEquals(answers[0], answers[1]);
        assertEquals(answers[0], answers[2]);

        jvm.jar(ChildJvm.JAR, "doctor").exitsWith(1).cause("No NVIDIA driver was found").remedy("-Dferrule.driver=sim")
                .has("JVM ", "libferrule-linux-x86_64.so", "tried libcuda.so.1");
        jvm.jar(ChildJvm.JAR, "devices").exitsWith(1).cause("No NVIDIA driver was found");
        assertEquals("False no-driver True []\n",
                JsonOracle.print(dir, jvm.jar(ChildJvm.JAR, "doctor", "--json").output,
                "j['usable'], j['problem']['code'], j['bridge']['loaded'], j['devices']"));
    }

    @Test
    void theToolkitsStub() throws Exception {
        Path stub = useDriver("libcuda.so", 13000, 34);
        jvm.run(ApiProbe.class, "cuInit").cause("CUDA_ERROR_STUB_LIBRARY").has(stub + " is the toolkit's stub");
        jvm.jar(ChildJvm.JAR, "doctor").exitsWith(1).cause(stub + " is the toolkit's stub").remedy("stubs folder");
    }

    @Test
    void aKernelModuleOfAnotherVersion() throws Exception {
        Path driver = useDriver("libcuda.so.580.65.06", 13000, 803);
        Path link = Files.createSymbolicLink(dir.resolve("libcuda.so.1"), driver);
        jvm.property("ferrule.driver", link);
        jvm.run(ApiProbe.class, "cuInit").cause("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH")
                .has("kernel module differ", "580.65.06");
        Libraries.write(dir.resolve("proc/nvidia/version"),
                "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.183.01  Sun May 12 19:39:15 UTC 2024\n");
        jvm.mounts("--bind|" + dir.resolve("proc") + "|/proc/driver").jar(ChildJvm.JAR, "doctor").exitsWith(1)
                .cause(link + " is 580.65.06, and the kernel module is 535.183.01").remedy("Reboot");
    }

    @Test
    void noVisibleDevice() throws Exception {
        useDriver("libcuda.so.1", 13000, 100);
        jvm.jar(ChildJvm.JAR, "devices").exitsWith(1).cause("No CUDA device is visible").lacks("CUDA_VISIBLE_DEVICES");
        jvm.environment("CUDA_VISIBLE_DEVICES", "7");
        jvm.run(ApiProbe.class, "cuInit").cause("CUDA_ERROR_NO_DEVICE").has("CUDA_VISIBLE_DEVICES is \"7\"");
    }

    @Test
    void aFunctionNewerThanTheDriverNamesBothVersionsAndFailsAlone() throws Exception {
        useDriver("libcuda.so.1", 11080, 0);
        jvm.run(ApiProbe.class, "cuStreamGetId", "cuInit")
                .cause("UnsupportedOperationException: cuStreamGetId needs CUDA 12.0", "supports CUDA 11.8")
                .remedy("Update the NVIDIA driver").has("--\n0\n");
    }
}
