package ferrule.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Child;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.NeedsGpu;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import jcuda.runtime.cudaDeviceProp;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares the runtime API with NVIDIA's libcudart, call by call. On a GPU both run now. Elsewhere Ferrule is compared
 * with what libcudart 13.0 answered on an H200, which {@code oracle/*.txt} records.
 */
class LibcudartTest {
    /** All processes start at once, since each spends most of its time waiting for a context. */
    @TestFactory
    @NeedsGpu("libcudart runs only on NVIDIA's driver")
    List<DynamicTest> agreesWithLibcudart(@TempDir Path folder) {
        ExecutorService threads = Executors.newCachedThreadPool();
        List<DynamicTest> tests = new ArrayList<>();
        for (String scenario : "startup contexts no-device fault memory streams arrays properties".split(" ")) {
            Future<String> inC = threads.submit(() -> runInC(scenario, Files.createTempDirectory(folder, scenario)));
            Future<String> inJava = threads.submit(() -> runInJava(scenario));
            tests.add(DynamicTest.dynamicTest(scenario, () -> assertSameLines(inC.get(), inJava.get())));
        }
        threads.shutdown();
        return tests;
    }

    @ParameterizedTest
    @ValueSource(strings = {"startup", "contexts", "no-device", "memory", "streams"})
    @HostOnly
    void agreesWithItsRecordedAnswers(String scenario) throws IOException {
        assertSameLines(Scenario.text(scenario + ".txt"), runInJava(scenario));
    }

    @Test
    void theScenariosCoverEachFieldOfTheProperties() throws IOException {
        String scenario = Scenario.text("properties.inc");
        for (Field field : cudaDeviceProp.class.getFields()) {
            assertTrue(Pattern.compile("\\(p\\." + field.getName() + "\\b").matcher(scenario).find(), field.getName());
        }
    }

    private static String runInJava(String scenario) {
        ChildJvm child = ChildJvm.of(Scenario.class, scenario);
        if (scenario.equals("no-device")) {
            child.environment("CUDA_VISIBLE_DEVICES", "").environment("FERRULE_SIM_DEVICES", "0");
        }
        return child.output();
    }

    private static String runInC(String scenario, Path folder) throws IOException {
        for (String file : Arrays.asList("oracle.c", scenario + ".inc")) {
            Files.write(folder.resolve(file), Scenario.text(file).getBytes(StandardCharsets.UTF_8));
        }
        String toolkit = System.getenv().getOrDefault("CUDA_HOME", "/usr/local/cuda");
        Child.tool(folder, "gcc", "-O1", "-w", "-I" + toolkit + "/include",
                "-DSCENARIO=\"" + scenario + ".inc\"", "oracle.c", "-o", "oracle", "-L" + toolkit + "/lib64",
                "-Wl,-rpath," + toolkit + "/lib64", "-lcudart", "-l:libcuda.so.1", "-lpthread");
        Path oracle = folder.resolve("oracle");
        return scenario.equals("no-device") ? Child.tool(folder, "env", "CUDA_VISIBLE_DEVICES=", oracle)
                : Child.tool(folder, oracle);
    }

    private static void assertSameLines(String libcudart, String ferrule) {
        String[] expected = libcudart.split("\\R");
        String[] actual = ferrule.split("\\R");
        assertEquals(expected.length, actual.length, ferrule);
        StringBuilder differences = new StringBuilder();
        for (int i = 0; i < expected.length; i++) {
            if (!expected[i].equals(actual[i])) {
                differences.append("\n" + (i + 1) + " libcudart " + expected[i] + "\n" + (i + 1) + " Ferrule   "
                        + actual[i]);
            }
        }
        assertTrue(differences.length() == 0, differences::toString);
    }
}
