package ferrule.objects;

import static ferrule.testing.Failures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.CompileException;
import ferrule.Device;
import ferrule.Program;
import ferrule.Source;
import ferrule.loader.OnLinuxHost;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import jcuda.CudaException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The standard headers work with NVRTC alone, and the toolkit's are found in each kind of installation. */
class HeadersTest extends OnDevice {
    private static final Source STANDARD = Source.resource(HeadersTest.class, "standard.cu");
    private static final String TOOLKIT = "#include <cuda_fp16.h>\n#include <cub/block/block_reduce.cuh>\n"
            + "#include <cuda/std/cstdint>\n#include <cuda/std/limits>\n#include <cooperative_groups.h>\n";
    private static final String SEVEN = "extern \"C\" __global__ void answer(int *out) { *out = 7; }";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"11", "17", "20"})
    void theStandardHeadersHaveTheRightValues(String version) {
        Program program = gpu.compile(STANDARD.options("-std=c++" + version));
        assertEquals("", program.log());
        assertEquals(0, answer(gpu, program), "the line of standard.cu");
    }

    @Test
    void theyMixWithTheToolkitsInEitherOrder() {
        Source toolkitFirst = STANDARD.header("toolkit.h", TOOLKIT).options("--pre-include=toolkit.h");
        assertEquals(0, answer(gpu, gpu.compile(toolkitFirst)));
        assertEquals(7, answer(gpu, gpu.compile("#include <stdint.h>\n#include <float.h>\n#include <limits>\n"
                + "#include <cmath>\n#include <type_traits>\n#include <utility>\n" + TOOLKIT + SEVEN)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_functions.h", "vector_types.h"})
    void aHeaderForTheHostDoesNoHarm(String name) {
        assertEquals(7, answer(gpu, gpu.compile("#include <" + name + ">\n" + SEVEN)));
    }

    @Test
    void aSourceThatDoesWithoutThemSeesNone() {
        assertEquals(7, answer(gpu, gpu.compile("#if __has_include(<stdint.h>)\n#error\n#endif\n" + SEVEN)));
    }

    @Test
    void aHeaderOfOnesOwnIsKeptBesideThem() throws IOException {
        Files.createDirectories(folder.resolve("lib"));
        Files.write(folder.resolve("lib/all.h"), Collections.singleton("#include \"math.h\""));
        Files.write(folder.resolve("lib/math.h"), Collections.singleton("#define OWN 1"));
        Source source = Source.of("#include <stdint.h>\n#include <lib/all.h>\nstatic_assert(OWN, \"\");" + SEVEN);
        assertEquals(7, answer(gpu, gpu.compile(source.includePath(folder))));
    }

    @Test
    void anErrorBehindThemIsReportedAtItsLine() {
        assertRefused(CompileException.class, "program.cu(2): error", () -> gpu.compile("#include <stdint.h>\nx y;"));
    }

    @Test
    @OnLinuxHost
    void withNvrtcAloneAMissingHeaderNamesItsPackage() throws IOException {
        for (String name : new String[] {"libnvrtc.so.13", "libnvrtc-builtins.so.13.0"}) {
            Files.copy(home().resolve("lib").resolve(name), folder.resolve(name));
        }
        String output = compileIn(folder, "standard", "cuda_fp16.h", "cub/cub.cuh", "curand_kernel.h", "complex",
                "launches");
        for (String part : new String[] {"standard gives 0", "package nvidia-cuda-runtime.", "nvidia-cuda-cccl.",
            "pip install \"cuda-toolkit[cudart]>=13,<13.1\"", "cuda-toolkit[curand]", "Include <cuda/std/complex>",
            "the device runtime (cudadevrt) is missing"}) {
            assertTrue(output.contains(part), part + " in\n" + output);
        }
    }

    @Test
    @OnLinuxHost
    void theHeadersOfCondaAreBesideTheRealLibrary() throws IOException {
        Files.createDirectories(folder.resolve("include"));
        Files.createDirectories(folder.resolve("lib"));
        List<File> links = new ArrayList<>();
        for (File file : home().resolve("lib").toFile().listFiles()) {
            Path link = Files.createSymbolicLink(folder.resolve("lib").resolve(file.getName()), file.toPath());
            links.add(link.toFile());
        }
        String output = compileIn(folder, "toolkit");
        // JUnit would warn of each.
        links.forEach(File::delete);
        assertTrue(output.contains("toolkit gives 7"), output);
    }

    @Test
    @HostOnly
    void theHeadersOfCuda12AreInSeveralWheels() {
        String output = compileIn(Paths.get(System.getProperty("ferrule.test.cuda12.home")), "toolkit", "standard");
        assertTrue(output.contains("toolkit gives 7") && output.contains("standard gives 0"), output);
    }

    private static Path home() {
        return Paths.get(System.getProperty("ferrule.cuda.home")).toAbsolutePath();
    }

    private static String compileIn(Path home, String... programs) {
        return ChildJvm.of(Compiling.class, programs).property("ferrule.cuda.home", home.toString())
                .timeout(Duration.ofMinutes(2)).output();
    }

    static final class Compiling {
        private Compiling() {
        }

        public static void main(String[] names) {
            try (Device device = Device.open()) {
                for (String name : names) {
                    Source source = name.equals("standard") ? STANDARD : name.equals("launches") ? ProgramTest.LAUNCHES
                            : Source.of((name.equals("toolkit") ? TOOLKIT : "#include <" + name + ">\n") + SEVEN);
                    try {
                        System.out.println(name + " gives " + answer(device, device.compile(source)));
                    } catch (CudaException e) {
                        System.out.println(e.getMessage());
                    }
                }
            }
        }
    }
}
