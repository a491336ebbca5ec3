package ferrule.sim;

import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.harness.InProcessRunner;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.driver.CUdevice;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Ferrule on a CUDA 12.0 driver: a copy of the simulator without the exports that came later. */
@HostOnly
@EnabledOnOs(value = OS.LINUX, disabledReason = "hides exports by editing an ELF file")
class OlderDriverTest {
    /** These test JCuda's API, and some newer functions with it. */
    private static final String[] DRIVER_TESTS = {
        "ferrule.driver.ContextTest", "ferrule.driver.CopyTest", "ferrule.driver.DeviceTest",
        "ferrule.driver.GraphNodeTest", "ferrule.driver.GraphTest", "ferrule.driver.LaunchTest",
        "ferrule.driver.MemoryTest", "ferrule.driver.ModuleTest", "ferrule.driver.StreamTest",
    };
    /** Before CUDA 12.4 nothing can refuse too few kernel arguments. */
    private static final List<String> NEED_PARAMETER_INFO = Arrays.asList("tooFewOrTooShortArgumentsAreRefusedByName",
            "theCheckFollowsAHandleThatIsReusedAfterAnUnload", "aKernelNodeWithTooFewArgumentsIsRefused");
    private static final Pattern OTHER_FAILURE =
            Pattern.compile("FAILED \\w+\\b(?![^|]*\\| +java.lang.UnsupportedOperationException: cu)");

    private static Path driver;

    @BeforeAll
    static void hideNewerExports(@TempDir Path folder) throws IOException {
        driver = folder.resolve("libcuda.so.1");
        Map<String, Integer> versions = DriverExports.versions();
        Set<String> hidden =
                DriverExports.writeSimulatorWithout(name -> versions.getOrDefault(name, 0) > 12000, driver);
        assertTrue(hidden.contains("cuFuncGetParamInfo") && hidden.contains("cuCtxCreate_v4"), hidden.toString());
    }

    /** These use JCuda's signatures alone, many of them for functions that have a newer version. */
    @Test
    void jcudasApiNeedsNoNewerExport() {
        String output = onOlderDriver(InProcessRunner.class, "ferrule.sim.OrderingTest", "ferrule.sim.CaptureRuleTest",
                "ferrule.sim.WrongCallTest#devicesAndContexts", "ferrule.sim.WrongCallTest#memory",
                "ferrule.sim.WrongCallTest#streamsAndEvents", "ferrule.sim.WrongCallTest#modulesAndLaunches",
                "ferrule.sim.WrongCallTest#graphs").environment("FERRULE_SIM_DRIVER_VERSION", "12.0").output();
        assertTrue(output.matches("(?s).* \\d{3} passed, 0 failed, 0 skipped.*"), output);
    }

    /** The reported version stays, because a 12.0 driver would refuse the PTX of the NVRTC that those tests use. */
    @Test
    void theDriverTestsPassUnlessTheyCallANewerFunction() throws ClassNotFoundException {
        List<String> selectors = new ArrayList<>();
        for (String name : DRIVER_TESTS) {
            for (Method method : Class.forName(name, false, getClass().getClassLoader()).getDeclaredMethods()) {
                if (method.isAnnotationPresent(Test.class) && !NEED_PARAMETER_INFO.contains(method.getName())) {
                    selectors.add(name + "#" + method.getName());
                }
            }
        }
        String output = onOlderDriver(InProcessRunner.class, selectors.toArray(new String[0])).run().output;
        Matcher failure = OTHER_FAILURE.matcher(output);
        assertFalse(failure.find(), () -> output.substring(failure.start()));
        Matcher tally = Pattern.compile("(\\d+) passed").matcher(output);
        assertTrue(tally.find() && Integer.parseInt(tally.group(1)) > 70, output);
    }

    @Test
    void theRuntimeApiNeedsNoNewerExport() {
        String output = onOlderDriver(InProcessRunner.class, "ferrule.runtime.DeviceTest", "ferrule.runtime.MemoryTest",
                "ferrule.runtime.StreamTest", "ferrule.runtime.MistakeTest").output();
        assertTrue(output.matches("(?s).* \\d{2} passed, 0 failed.*"), output);
    }

    @Test
    void aNewerFunctionFailsAloneAndNamesItsVersion() {
        String output = onOlderDriver(NewerCall.class).environment("FERRULE_SIM_DRIVER_VERSION", "12.0").output();
        assertTrue(output.matches("(?s).*cuStreamGetDevice.*12\\.8.*12\\.0.*"), output);
        assertTrue(output.contains("afterwards: 12"), output);
    }

    @Test
    void missingKernelArgumentsArriveAsZeros() {
        onOlderDriver(TooFewArguments.class).environment("FERRULE_SIM_DRIVER_VERSION", "12.0").output();
    }

    private static ChildJvm onOlderDriver(Class<?> main, String... arguments) {
        return ChildJvm.of(main, arguments).property("ferrule.driver", driver.toString());
    }

    static final class TooFewArguments {
        private TooFewArguments() {
        }

        public static void main(String[] arguments) {
            setExceptionsEnabled(true);
            cuInit(0);
            cuCtxSetCurrent(TestDevice.context());
            Scene scene = new Scene();
            scene.append(7, null);
            Kernels.run(scene.append, 1, 1, scene.memory);
            assertEquals(70, scene.digits());
            assertFails(CUresult.CUDA_ERROR_INVALID_VALUE,
                    () -> cuLaunchKernel(scene.append, 1, 1, 1, 1, 1, 1, 0, null, null, null));
        }
    }

    static final class NewerCall {
        private NewerCall() {
        }

        public static void main(String[] arguments) {
            setExceptionsEnabled(true);
            cuInit(0);
            cuCtxSetCurrent(TestDevice.context());
            Scene scene = new Scene();
            scene.append(1, scene.stream);
            System.out.println(assertThrows(UnsupportedOperationException.class,
                    () -> cuStreamGetDevice(scene.stream, new CUdevice())).getMessage());
            scene.append(2, scene.stream);
            System.out.println("afterwards: " + scene.digits());
        }
    }
}
