package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.longOf;
import static jcuda.driver.CUjitInputType.*;
import static jcuda.driver.CUjit_option.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Cleanup;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUlinkState;
import jcuda.driver.CUmodule;
import jcuda.driver.JITOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WithContext
@NeedsGpu("the linker makes cubins")
class LinkerTest {
    private static final String CALLER = "extern __device__ int plus(int, int);\n"
            + "extern \"C\" __global__ void add(int *data, int n) { data[threadIdx.x] = plus(data[threadIdx.x], n); }";
    private static final String CALLEE = "__device__ int plus(int a, int b) { return a + b; }";
    private static final int LOG_BYTES = 8192;

    @Test
    void linksDataAndAFileIntoAModule(@TempDir Path folder) throws IOException {
        Path callee = Files.write(folder.resolve("the callee.ptx"), Samples.cString(Kernels.ptx(CALLEE, "-rdc=true")));
        JITOptions options = withLog(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES);
        options.putInt(CU_JIT_LOG_VERBOSE, 1);
        CUlinkState linker = linker(options);

        addCaller(linker);
        // The driver writes to the log long after cuLinkCreate returned, so it must survive a moving collection.
        System.gc();
        cuLinkAddFile(linker, CU_JIT_INPUT_PTX, callee.toString(), new JITOptions());
        Pointer cubin = new Pointer();
        long size = longOf(bytes -> cuLinkComplete(linker, cubin, bytes));

        CUmodule module = filled(new CUmodule(), loaded -> cuModuleLoadDataEx(loaded, cubin, 0, null, null));
        Cleanup.afterTest(() -> cuModuleUnload(module));
        Samples.assertAdds(Kernels.function(module, "add"));
        assertTrue(size > 500, size + " bytes");
        assertTrue(options.getString(CU_JIT_INFO_LOG_BUFFER).contains("add"), options.toString());
    }

    @Test
    void anUndefinedFunctionIsNamedInTheLog() {
        JITOptions options = withLog(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
        CUlinkState linker = linker(options);
        addCaller(linker);

        assertThrows(CudaException.class, () -> cuLinkComplete(linker, new Pointer(), new long[1]));

        assertTrue(options.getString(CU_JIT_ERROR_LOG_BUFFER).contains("plus"), options.toString());
    }

    private static JITOptions withLog(int buffer, int size) {
        JITOptions options = new JITOptions();
        options.putBytes(buffer, new byte[LOG_BYTES]);
        options.putInt(size, LOG_BYTES);
        return options;
    }

    private static CUlinkState linker(JITOptions options) {
        CUlinkState linker = filled(new CUlinkState(), state -> cuLinkCreate(options, state));
        Cleanup.afterTest(() -> cuLinkDestroy(linker));
        return linker;
    }

    private static void addCaller(CUlinkState linker) {
        byte[] ptx = Samples.cString(Kernels.ptx(CALLER, "-rdc=true"));
        cuLinkAddData(linker, CU_JIT_INPUT_PTX, Pointer.to(ptx), ptx.length, "caller.ptx", null);
    }
}
