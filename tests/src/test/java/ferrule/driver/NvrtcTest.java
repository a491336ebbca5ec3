package ferrule.driver;

import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Outputs.stringOf;
import static jcuda.nvrtc.JNvrtc.*;
import static jcuda.nvrtc.nvrtcResult.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.WithContext;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

class NvrtcTest {
    private static final String KERNEL = "extern \"C\" __global__ void one(int *out) { *out = 1; }";

    private final nvrtcProgram program = new nvrtcProgram();

    @BeforeEach
    void enableExceptions() {
        JNvrtc.setExceptionsEnabled(true);
    }

    @AfterEach
    void destroyProgram() {
        JNvrtc.setExceptionsEnabled(false);
        if (!program.equals(new nvrtcProgram())) {
            assertEquals(NVRTC_SUCCESS, nvrtcDestroyProgram(program));
        }
    }

    @Test
    void describesItself() {
        int[] architectures = new int[intOf(JNvrtc::nvrtcGetNumSupportedArchs)];
        nvrtcGetSupportedArchs(architectures);

        assertTrue(intOf(major -> nvrtcVersion(major, new int[1])) >= 12);
        assertTrue(IntStream.of(architectures).anyMatch(number -> number == 75), Arrays.toString(architectures));
        assertTrue(architectures[architectures.length - 1] >= 90, Arrays.toString(architectures));
        assertEquals("NVRTC_ERROR_COMPILATION", nvrtcGetErrorString(NVRTC_ERROR_COMPILATION));
    }

    @Test
    @WithContext
    void headersOptionsAndTemplatesMakeAKernelThatRuns() {
        String source = "#include \"a.h\"\n#include \"b/b.h\"\n// gr\u00f6\u00dfe \ud83d\ude00\r\n"
                + "template <int N> __global__ void put(int *out) { *out = A + B + C + N; }";
        String[] headers = {"#define A 1000", "#define B 200"};
        nvrtcCreateProgram(program, source, "put.cu", 2, headers, new String[] {"a.h", "b/b.h"});
        nvrtcAddNameExpression(program, "put<4>");
        nvrtcCompileProgram(program, 2, new String[] {"-DC=30", Kernels.ARCHITECTURE});
        String ptx = stringOf(text -> nvrtcGetPTX(program, text));
        String name = stringOf(lowered -> nvrtcGetLoweredName(program, "put<4>", lowered));

        CUdeviceptr out = DeviceData.zeros(Sizeof.INT);
        Kernels.run(Kernels.function(Kernels.load(ptx), name), 1, 1, out);

        assertArrayEquals(new int[] {1234}, DeviceData.ints(out, 1));
        assertEquals(ptx.length() + 1, longOf(size -> nvrtcGetPTXSize(program, size)));
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "under wine, NVRTC refuses a program name outside ASCII")
    void anErrorIsInTheLogWithItsFileAndLine() {
        nvrtcCreateProgram(program, "\n__global__ void broken() { undeclared = 1; }", "caf\u00e9.cu", 0, null, null);

        CudaException thrown = assertThrows(CudaException.class, () -> nvrtcCompileProgram(program, 0, null));

        assertTrue(thrown.getMessage().startsWith("NVRTC_ERROR_COMPILATION"), thrown.getMessage());
        String log = stringOf(text -> nvrtcGetProgramLog(program, text));
        assertTrue(log.contains("caf\u00e9.cu(2)") && log.contains("undeclared"), log);
        assertEquals(Samples.cString(log).length, longOf(size -> nvrtcGetProgramLogSize(program, size)));
    }

    @Test
    void theStatusIsReturnedWhenExceptionsAreOff() {
        JNvrtc.setExceptionsEnabled(false);
        nvrtcCreateProgram(program, KERNEL, null, 0, null, null);

        assertEquals(NVRTC_ERROR_INVALID_OPTION, nvrtcCompileProgram(program, 1, new String[] {"--no-such-option"}));
    }

    @Test
    void aRealArchitectureGivesACubin() {
        compile("--gpu-architecture=sm_75");
        byte[] cubin = new byte[(int) longOf(size -> nvrtcGetCUBINSize(program, size))];

        nvrtcGetCUBIN(program, cubin);

        assertEquals("\177ELF", new String(cubin, 0, 4, StandardCharsets.US_ASCII));
        assertThrows(IllegalArgumentException.class, () -> nvrtcGetCUBIN(program, new byte[cubin.length - 1]));
    }

    @Test
    void linkTimeOptimizationGivesTheSameIrUnderBothNames() {
        compile("-dlto", "-rdc=true");
        byte[] ir = new byte[(int) longOf(size -> nvrtcGetLTOIRSize(program, size))];
        byte[] nvvm = new byte[(int) longOf(size -> nvrtcGetNVVMSize(program, size))];

        nvrtcGetLTOIR(program, ir);
        nvrtcGetNVVM(program, nvvm);

        assertFalse(Arrays.equals(new byte[ir.length], ir));
        assertArrayEquals(ir, nvvm);
    }

    @Test
    void optixIrIsWrittenOnRequest() {
        compile("--optix-ir");
        byte[] ir = new byte[(int) longOf(size -> nvrtcGetOptiXIRSize(program, size))];

        nvrtcGetOptiXIR(program, ir);

        assertFalse(Arrays.equals(new byte[ir.length], ir));
    }

    @Test
    void countsPastTheirArraysAreRefused() {
        assertThrows(IllegalArgumentException.class,
                () -> nvrtcCreateProgram(program, KERNEL, null, 2, new String[] {""}, new String[] {"a.h"}));
        assertThrows(IllegalArgumentException.class, () -> nvrtcGetSupportedArchs(new int[1]));
    }

    private void compile(String... options) {
        nvrtcCreateProgram(program, KERNEL, null, 0, null, null);
        nvrtcCompileProgram(program, options.length, options);
    }
}
