package ferrule.safety;

import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.ChildJvm;
import ferrule.testing.Kernels;
import ferrule.testing.Statuses;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.concurrent.FutureTask;
import jcuda.CudaException;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** A {@link CudaException} starts with the code's name and goes on to the cause. */
@WithContext
class ExplanationTest {
    private static final String SOURCE = "extern \"C\" __global__ void one(int* p) { *p = 1; }";

    private static void assertExplains(int code, String function, Executable call, String... patterns) {
        CudaException thrown = Statuses.assertFails(code, call);
        String message = Statuses.explanation(thrown);
        assertEquals(code, thrown.getCode());
        assertTrue(message.matches("(?s)" + CUresult.stringFor(code) + " in " + function + ": \\w.*"), message);
        for (String pattern : patterns) {
            assertTrue(message.matches("(?s).*" + pattern + ".*"), () -> "no " + pattern + " in: " + message);
        }
    }

    @Test
    void aThreadWithoutAContextIsNamed() throws Exception {
        FutureTask<Void> task = new FutureTask<>(() -> assertExplains(CUDA_ERROR_INVALID_CONTEXT, "cuMemAlloc",
                () -> cuMemAlloc(new CUdeviceptr(), 4), "Thread \"worker-7\" has no current context",
                "cuCtxSetCurrent"), null);
        new Thread(task, "worker-7").start();
        task.get();
    }

    @Test
    void aSyntaxErrorComesWithTheJitLog() {
        String ptx = Kernels.ptx(SOURCE).replace("ret;", "rat;");
        int line = ptx.substring(0, ptx.indexOf("rat;")).split("\n", -1).length;
        assertExplains(CUDA_ERROR_INVALID_PTX, "cuModuleLoadData", () -> cuModuleLoadData(new CUmodule(), ptx),
                "JIT log: .*line " + line);
    }

    @Test
    void ptxThatIsTooNewIsHeldAgainstDriverAndDevice() {
        String ptx = Kernels.ptx(SOURCE);
        assertExplains(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "cuModuleLoadData",
                () -> cuModuleLoadData(new CUmodule(), ptx.replaceFirst("\\.version \\S+", ".version 19.9")),
                "\\.version 19\\.9", "the driver is for CUDA 1\\d\\.\\d", "Update the driver");
        String message = assertThrows(CudaException.class,
                () -> cuModuleLoadData(new CUmodule(), ptx.replace("sm_75", "sm_120"))).getMessage();
        assertTrue(message.matches("(?s).*\\.target sm_120.*the device is sm_\\d+.*"), message);
    }

    @Test
    void outOfMemoryGivesRequestedAndFreeBytes() {
        long bytes = Sizeof.POINTER == 8 ? 1L << 50 : -1;
        assertExplains(CUDA_ERROR_OUT_OF_MEMORY, "cuMemAlloc", () -> cuMemAlloc(new CUdeviceptr(), bytes),
                "Requested " + bytes + " bytes.* \\d+ of the device's \\d+ are free");
    }

    @Test
    void aMissingKernelListsTheOnesThatExist() {
        CUmodule module = Kernels.module("__global__ void add(int* p) {}");
        assertExplains(CUDA_ERROR_NOT_FOUND, "cuModuleGetFunction",
                () -> cuModuleGetFunction(new CUfunction(), module, "add"),
                "it has _Z3addPi", "extern \"C\"");
    }

    @Test
    void aMissingFileIsNamed() {
        assertExplains(CUDA_ERROR_FILE_NOT_FOUND, "cuModuleLoad", () -> cuModuleLoad(new CUmodule(), "no such.ptx"),
                "Cannot read .+no such\\.ptx");
    }

    @Test
    void aCompileErrorComesWithTheLog() {
        nvrtcProgram program = new nvrtcProgram();
        JNvrtc.setExceptionsEnabled(true);
        JNvrtc.nvrtcCreateProgram(program, "\n__global__ void k() { nope; }", "k.cu", 0, null, null);
        Refusals.assertRefused(CudaException.class, () -> JNvrtc.nvrtcCompileProgram(program, 0, null),
                "NVRTC_ERROR_COMPILATION in nvrtcCompileProgram", "k.cu(2)", "nope");
        JNvrtc.nvrtcDestroyProgram(program);
    }

    @Test
    void aLostContextBlamesAnEarlierKernel() {
        assertTrue(ChildJvm.of(Fault.class, Kernels.ptx(SOURCE).replace("\n", "@@")).output().contains("explained"));
    }

    static final class Fault {
        public static void main(String[] arguments) {
            setExceptionsEnabled(true);
            assertExplains(CUDA_ERROR_NOT_INITIALIZED, "cuDeviceGetCount", () -> cuDeviceGetCount(new int[1]),
                    "cuInit\\(0\\)");
            cuInit(0);
            cuCtxSetCurrent(TestDevice.context());
            CUfunction kernel = Kernels.function(Kernels.load(arguments[0].replace("@@", "\n")), "one");
            assertThrows(CudaException.class, () -> {
                Kernels.run(kernel, 1, 1, new CUdeviceptr());
                cuCtxSynchronize();
            });
            assertExplains(CUDA_ERROR_ILLEGAL_ADDRESS, "cuMemAlloc", () -> cuMemAlloc(new CUdeviceptr(), 4),
                    "An earlier kernel failed", "context is lost", TestDevice.isGpu() ? "" : "one");
            System.out.println("explained");
        }
    }
}
