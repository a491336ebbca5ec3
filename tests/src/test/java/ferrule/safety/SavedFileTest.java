package ferrule.safety;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Child;
import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUjitInputType;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmodule;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Images and sources work as editors save them. */
@WithContext
class SavedFileTest {
    private static final String SOURCE = "extern \"C\" __global__ void answer(int* p) {\n  *p = 42;\n}";

    private static String asSaved(String text) {
        return "\uFEFF// Gr\u00f6\u00dfe, \u8a08\u7b97\r\n" + text.replace("\n", "\r\n");
    }

    private static void assertRuns(CUmodule module) {
        CUdeviceptr result = DeviceData.zeros(4);
        Kernels.run(Kernels.function(module, "answer"), 1, 1, result);
        assertEquals(42, DeviceData.ints(result, 1)[0]);
        cuModuleUnload(module);
    }

    @Test
    void ptxLoadsByEveryRoute(@TempDir Path folder) throws IOException {
        String saved = asSaved(Kernels.ptx(SOURCE).trim());
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, saved);
        assertRuns(module);
        for (byte[] bytes : Arrays.asList(saved.getBytes(UTF_8), saved.substring(1).getBytes(ISO_8859_1))) {
            cuModuleLoadData(module, bytes);
            assertRuns(module);
            cuModuleLoadDataJIT(module, Pointer.to(bytes), null);
            assertRuns(module);
            cuModuleLoad(module, Files.write(folder.resolve("my kernel.ptx"), bytes).toString());
            assertRuns(module);

            CUlinkState linker = new CUlinkState();
            Pointer linked = new Pointer();
            cuLinkCreate(null, linker);
            cuLinkAddData(linker, CUjitInputType.CU_JIT_INPUT_PTX, Pointer.to(bytes), bytes.length, "saved", null);
            cuLinkComplete(linker, linked, null);
            cuModuleLoadDataEx(module, linked, 0, null, null);
            cuLinkDestroy(linker);
            assertRuns(module);
        }
    }

    /** A shell makes the file, since this JVM's locale may be one in which Java cannot name it. */
    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs sh")
    void aPathWithAccentsLoadsInAnyLocale(@TempDir Path folder) throws Exception {
        Files.write(folder.resolve("k.ptx"), Kernels.ptx(SOURCE).getBytes(UTF_8));
        String accented = "\"$(printf 'd\\303\\251j\\303\\240 vu.ptx')\"";
        Child.tool(folder, "sh", "-c", "mv k.ptx " + accented);
        CUmodule module = new CUmodule();
        cuModuleLoad(module, folder + "/d\u00e9j\u00e0 vu.ptx");
        assertRuns(module);
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "under wine, NVRTC refuses a program name outside ASCII")
    void sourcesAndHeadersCompile() {
        nvrtcProgram program = new nvrtcProgram();
        JNvrtc.setExceptionsEnabled(true);
        JNvrtc.nvrtcCreateProgram(program, asSaved("#include \"h.h\"\n" + SOURCE.replace("42", "ANSWER")),
                "d\u00e9j\u00e0 vu.cu", 1, new String[] {asSaved("#define ANSWER \\\n 42")}, new String[] {"h.h"});
        JNvrtc.nvrtcCompileProgram(program, 2, new String[] {Kernels.ARCHITECTURE, "-lineinfo"});
        String[] ptx = new String[1];
        JNvrtc.nvrtcGetPTX(program, ptx);
        JNvrtc.nvrtcDestroyProgram(program);
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, ptx[0]);
        assertRuns(module);
    }

    @Test
    void aCubinThatIsCutShortIsRefused() {
        nvrtcProgram program = new nvrtcProgram();
        JNvrtc.nvrtcCreateProgram(program, SOURCE, null, 0, null, null);
        JNvrtc.nvrtcCompileProgram(program, 1, new String[] {"-arch=sm_90"});
        long[] size = new long[1];
        JNvrtc.nvrtcGetCUBINSize(program, size);
        byte[] cubin = new byte[(int) size[0]];
        Refusals.assertWrong(() -> JNvrtc.nvrtcGetCUBIN(program, new byte[8]), "nvrtcGetCUBIN: cubin", "has 8");
        JNvrtc.nvrtcGetCUBIN(program, cubin);
        JNvrtc.nvrtcDestroyProgram(program);
        for (int length = 4; length < cubin.length; length += 37) {
            byte[] cut = Arrays.copyOf(cubin, length);
            Refusals.assertWrong(() -> cuModuleLoadData(new CUmodule(), cut), "cuModuleLoadData: image is cut short");
        }
    }
}
