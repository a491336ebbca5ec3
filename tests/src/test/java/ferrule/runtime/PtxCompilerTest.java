package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.longOf;
import static jcuda.nvptxcompiler.JNvPTXCompiler.*;
import static jcuda.nvptxcompiler.nvPTXCompileResult.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import jcuda.CudaException;
import jcuda.Sizeof;
import jcuda.driver.CUdevice_attribute;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import jcuda.nvptxcompiler.nvPTXCompilerHandle;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against NVIDIA's nvJitLink, which needs no GPU. */
class PtxCompilerTest {
    private static final String PTX = ".version 7.0\n.target sm_75\n.address_size 64\n"
            + ".visible .entry answer(.param .u64 p) { .reg .b64 a; ld.param.u64 a, [p]; st.u32 [a], 42; ret; }\n";

    private final nvPTXCompilerHandle compiler = new nvPTXCompilerHandle();

    @BeforeEach
    void returnStatuses() {
        assumeTrue(Sizeof.POINTER == 8, "NVIDIA has no 32-bit nvJitLink");
        setExceptionsEnabled(false);
    }

    @Test
    void theVersionIsThatOfCuda() {
        int[] major = new int[1];
        int[] minor = {-1};
        nvPTXCompilerGetVersion(major, minor);
        assertTrue(major[0] >= 12 && minor[0] >= 0 && minor[0] < 10, major[0] + "." + minor[0]);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--gpu-name=sm_80,--verbose", "--gpu-name sm_80,-v", "-arch,sm_80,--maxrregcount 32,-v"})
    void optionsAreThoseOfPtxas(String options) {
        assertEquals(NVPTXCOMPILE_SUCCESS, compile(PTX, options.split(",")), this::errorLog);
        assertEquals("ELF", new String(cubin(), 1, 3, StandardCharsets.US_ASCII));
        assertTrue(infoLog().contains("'answer' for 'sm_80'"), infoLog());
        assertEquals("", errorLog());
    }

    /** Where there is a driver, nvJitLink would take the second from its cache. */
    @Test
    void theSameCodeHasItsLogAgain() {
        for (int time = 0; time < 2; time++) {
            assertEquals(NVPTXCOMPILE_SUCCESS, compile(PTX, "-v"), this::errorLog);
            assertTrue(infoLog().contains("'answer' for 'sm_75'"), infoLog());
        }
    }

    @Test
    void aFileAsPeopleSaveItCompilesForItsOwnTarget() {
        String saved = "\ufeff// r\u00e9sum\u00e9\n/* .target */\n" + PTX;
        assertEquals(NVPTXCOMPILE_SUCCESS, compile(saved.replace("\n", "\r\n"), "-v"), this::errorLog);
        assertTrue(infoLog().contains("for 'sm_75'"), infoLog());
    }

    @Test
    void aFailureComesWithItsLog() {
        assertFailure("'rat'", PTX.replace("ret;", "rat;"));
        assertFailure("bogus", PTX, "--bogus");
        assertFailure("is not PTX", "// .version 7.0\nhello");
        assertFailure("\"sm_7\" is not the name of a GPU", PTX, "--gpu-name=sm_7");
        assertFailure("cuLinkAddData", PTX, "--compile-only");
        assertEquals(NVPTXCOMPILE_ERROR_COMPILER_INVOCATION_INCOMPLETE,
                nvPTXCompilerGetCompiledProgramSize(compiler, new long[1]));
        setExceptionsEnabled(true);
        String message = assertThrows(CudaException.class, () -> compile(PTX.replace("7.0", "99.0"))).getMessage();
        assertTrue(message.matches("(?s)NVPTXCOMPILE_ERROR_UNSUPPORTED_PTX_VERSION in nvPTXCompilerCompile.*99\\.0.*"),
                message);
    }

    @Test
    void mistakesAreRefused() {
        assertEquals(NVPTXCOMPILE_ERROR_INVALID_COMPILER_HANDLE, nvPTXCompilerCompile(compiler, 0, null));
        RuntimeFixture.assertRefused(IllegalArgumentException.class,
                "nvPTXCompilerCreate: ptxCode needs 9 bytes but has 8",
                () -> nvPTXCompilerCreate(compiler, 9, new byte[8]));
        compile(PTX);
        assertThrows(IllegalArgumentException.class, () -> nvPTXCompilerGetCompiledProgram(compiler, new byte[8]));
        nvPTXCompilerDestroy(compiler);
        RuntimeFixture.assertRefused(IllegalStateException.class,
                "nvPTXCompilerCompile: compiler was destroyed by nvPTXCompilerDestroy",
                () -> nvPTXCompilerCompile(compiler, 0, null));
    }

    @Test
    @NeedsGpu("machine code")
    @WithContext
    void theCubinRuns() {
        compile(PTX, "--gpu-name=sm_"
                + TestDevice.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + TestDevice.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
        CUmodule module = new CUmodule();
        JCudaDriver.cuModuleLoadData(module, cubin());
        CUdeviceptr out = DeviceData.zeros(4);
        Kernels.run(Kernels.function(module, "answer"), 1, 1, out);
        assertArrayEquals(new int[] {42}, DeviceData.ints(out, 1));
    }

    private int compile(String ptx, String... options) {
        byte[] code = ptx.getBytes(StandardCharsets.UTF_8);
        nvPTXCompilerCreate(compiler, code.length, code);
        return nvPTXCompilerCompile(compiler, options.length, options);
    }

    private void assertFailure(String logged, String ptx, String... options) {
        assertEquals(NVPTXCOMPILE_ERROR_COMPILATION_FAILURE, compile(ptx, options));
        assertTrue(errorLog().contains(logged), errorLog());
    }

    private static byte[] output(Consumer<long[]> size, Consumer<byte[]> content) {
        return filled(new byte[(int) longOf(size)], content);
    }

    private byte[] cubin() {
        return output(it -> nvPTXCompilerGetCompiledProgramSize(compiler, it),
                it -> nvPTXCompilerGetCompiledProgram(compiler, it));
    }

    private String errorLog() {
        return new String(output(it -> nvPTXCompilerGetErrorLogSize(compiler, it),
                it -> nvPTXCompilerGetErrorLog(compiler, it)), StandardCharsets.UTF_8);
    }

    private String infoLog() {
        return new String(output(it -> nvPTXCompilerGetInfoLogSize(compiler, it),
                it -> nvPTXCompilerGetInfoLog(compiler, it)), StandardCharsets.UTF_8);
    }
}
