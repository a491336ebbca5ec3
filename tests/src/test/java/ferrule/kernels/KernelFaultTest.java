package ferrule.kernels;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kernels that fail or print. Each runs in a child, because a fault spoils its process and the driver does the I/O. */
class KernelFaultTest {
    private static final Map<String, CompletableFuture<String>> OUTPUTS = new HashMap<>();

    private static Path ptx;

    /** Runs a kernel from a PTX file and prints the outcome. */
    static final class Child {
        private Child() {
        }

        public static void main(String[] arguments) {
            setExceptionsEnabled(true);
            cuInit(0);
            cuCtxCreate(new CUcontext(), 0, TestDevice.device());
            CUmodule module = new CUmodule();
            cuModuleLoad(module, arguments[0]);
            CUdeviceptr data = new CUdeviceptr();
            cuMemAlloc(data, 400);
            cuMemsetD8(data, (byte) 0, 400);
            cuLaunchKernel(Kernels.function(module, arguments[1]), 2, 1, 1, 64, 1, 1, 0, null, Kernels.arguments(data),
                    null);
            setExceptionsEnabled(false);
            System.out.println("outcome: " + CUresult.stringFor(cuCtxSynchronize()));
        }
    }

    @BeforeAll
    static void startChildren(@TempDir Path folder) throws IOException {
        String text = Kernels.ptx(Sources.read("faults.cu"));
        ptx = Files.write(folder.resolve("faults.ptx"), text.getBytes(StandardCharsets.US_ASCII));
        // A GPU takes seconds over each child, so they run side by side.
        Stream.of("wildWrite", "misalignedRead", "sharedOverrun", "trapping", "asserting", "printing")
                .forEach(KernelFaultTest::output);
    }

    @ParameterizedTest
    @CsvSource({
        "wildWrite, CUDA_ERROR_ILLEGAL_ADDRESS",
        "misalignedRead, CUDA_ERROR_MISALIGNED_ADDRESS",
        "sharedOverrun, CUDA_ERROR_ILLEGAL_ADDRESS",
        "trapping, CUDA_ERROR_LAUNCH_FAILED",
    })
    void faultGivesItsCode(String kernel, String code) {
        String output = assertOutput(kernel, "outcome: " + code);
        assertTrue(TestDevice.isGpu() || output.contains(kernel + ", block (1,0,0), thread (5,0,0)"), output);
    }

    @Test
    void failedAssertionIsPrinted() {
        assertOutput("asserting", "outcome: CUDA_ERROR_ASSERT",
                "void asserting(int *): block: [1,0,0], thread: [5,0,0] Assertion `!chosen()` failed.");
    }

    @Test
    void printfFormatsAsC() {
        assertOutput("printing", "outcome: CUDA_SUCCESS",
                "[-1|    5|ff  |1099511627776|z|text|2.50| 1.235e+04|1e-05|+0042|%]");
    }

    @Test
    @HostOnly
    void oneElementPastTheEndIsReportedWithItsLineAndAllocation() throws IOException {
        String output = assertOutput("offByOne", "outcome: CUDA_ERROR_ILLEGAL_ADDRESS", "400-byte",
                "offByOne, block (1,0,0), thread (36,0,0)");
        Matcher line = Pattern.compile("PTX line (\\d+)").matcher(output);
        assertTrue(line.find(), output);
        String instruction = Files.readAllLines(ptx).get(Integer.parseInt(line.group(1)) - 1);
        assertTrue(instruction.contains("st.global"), instruction);
    }

    private static CompletableFuture<String> output(String kernel) {
        return OUTPUTS.computeIfAbsent(kernel,
                name -> CompletableFuture.supplyAsync(ChildJvm.of(Child.class, ptx.toString(), name)::output));
    }

    private static String assertOutput(String kernel, String... parts) {
        String output = output(kernel).join();
        for (String part : parts) {
            assertTrue(output.contains(part), () -> "expected \"" + part + "\" in:\n" + output);
        }
        return output;
    }
}
