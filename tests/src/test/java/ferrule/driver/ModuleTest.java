package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Outputs.stringOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.CUfunc_cache.*;
import static jcuda.driver.CUfunctionLoadingState.*;
import static jcuda.driver.CUfunction_attribute.*;
import static jcuda.driver.CUjit_option.*;
import static jcuda.driver.CUmoduleLoadingMode.*;
import static jcuda.driver.CUoccupancy_flags.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUsharedconfig.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUoccupancyB2DSize;
import jcuda.driver.JCudaDriver;
import jcuda.driver.JITOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WithContext
class ModuleTest {
    private static final String BAD_PTX = ".version 8.0\n.target sm_75\n.address_size 64\n\nnonsense;\n";

    @Test
    void loadsFromAString() {
        assertLoadsSamples(module -> cuModuleLoadData(module, Samples.ptx()));
        assertLoadsSamples(module -> cuModuleLoadDataEx(module, Samples.ptx(), 0, new int[0], Pointer.to(new int[0])));
    }

    @Test
    void loadsFromBytesWithOrWithoutATerminator() {
        byte[] terminated = Samples.cString(Samples.ptx());

        assertLoadsSamples(module -> cuModuleLoadData(module, terminated));
        assertLoadsSamples(module -> cuModuleLoadData(module, Arrays.copyOf(terminated, terminated.length - 1)));
        assertLoadsSamples(module -> cuModuleLoadFatBinary(module, terminated));
        assertLoadsSamples(module -> cuModuleLoadDataEx(module, Pointer.to(terminated), 0, null, null));
    }

    @Test
    void loadsAFileWithWindowsLineEndsFromAPathWithSpaces(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("my kernels.ptx"),
                Samples.ptx().replace("\n", "\r\n").getBytes(StandardCharsets.UTF_8));

        assertLoadsSamples(module -> cuModuleLoad(module, file.toString()));
        assertFails(CUDA_ERROR_FILE_NOT_FOUND, () -> cuModuleLoad(new CUmodule(), file + ".absent"));
    }

    @Test
    void aJitErrorComesBackInTheLog() {
        JITOptions options = new JITOptions();
        options.putInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 1000);
        options.putBytes(CU_JIT_ERROR_LOG_BUFFER, new byte[1000]);

        assertFails(CUDA_ERROR_INVALID_PTX,
                () -> cuModuleLoadDataJIT(new CUmodule(), Pointer.to(Samples.cString(BAD_PTX)), options));

        String log = options.getString(CU_JIT_ERROR_LOG_BUFFER);
        assertTrue(log.contains("line 5"), log);
        assertEquals(log.length(), options.getInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES), 1);
    }

    @Test
    void optionsThatWereUsedBeforeStillTakeTheWholeLog() {
        JITOptions options = new JITOptions();
        options.putInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 1000);
        options.putBytes(CU_JIT_ERROR_LOG_BUFFER, new byte[1000]);
        assertLoadsSamples(module -> cuModuleLoadDataJIT(module, Pointer.to(Samples.cString(Samples.ptx())), options));
        assertEquals(0, options.getInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES));

        assertFails(CUDA_ERROR_INVALID_PTX,
                () -> cuModuleLoadDataJIT(new CUmodule(), Pointer.to(Samples.cString(BAD_PTX)), options));

        assertTrue(options.getString(CU_JIT_ERROR_LOG_BUFFER).contains("line 5"), options.toString());
    }

    @Test
    void theWallTimeIsWrittenBack() {
        JITOptions options = new JITOptions();
        options.putFloat(CU_JIT_WALL_TIME, -1);
        options.putInt(CU_JIT_OPTIMIZATION_LEVEL, 3);

        assertLoadsSamples(module -> cuModuleLoadDataJIT(module, Pointer.to(Samples.cString(Samples.ptx())), options));

        assertTrue(options.getFloat(CU_JIT_WALL_TIME) >= 0, options.toString());
        assertEquals(3, options.getInt(CU_JIT_OPTIMIZATION_LEVEL));
    }

    @Test
    void globalsAndConstantsAreSharedWithKernels() {
        CUmodule module = Kernels.module(Samples.SOURCE);
        CUdeviceptr counter = new CUdeviceptr();
        CUdeviceptr table = new CUdeviceptr();
        cuModuleGetGlobal(counter, null, module, "counter");
        assertEquals(4 * Sizeof.INT, longOf(size -> cuModuleGetGlobal(table, size, module, "table")));

        cuMemcpyHtoD(table, Pointer.to(new int[] {0, 0, 30, 0}), 4 * Sizeof.INT);
        Kernels.run(Kernels.function(module, "count"), 1, 1);

        assertArrayEquals(new int[] {37}, DeviceData.ints(counter, 1));
        assertFails(CUDA_ERROR_NOT_FOUND, () -> cuModuleGetGlobal(new CUdeviceptr(), null, module, "absent"));
    }

    @Test
    void aFunctionKnowsItsModuleAndItsLimits() {
        CUmodule module = Kernels.module(Samples.SOURCE);
        CUfunction reverse = Kernels.function(module, "reverse");

        assertEquals(module, filled(new CUmodule(), found -> cuFuncGetModule(found, reverse)));
        assertEquals(64, attribute(reverse, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
        assertEquals(64 * Sizeof.INT, attribute(reverse, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
        assertFails(CUDA_ERROR_NOT_FOUND, () -> Kernels.function(module, "absent"));
    }

    @Test
    void functionsAreListedLoadedAndDescribed() {
        CUmodule module = Kernels.module(Samples.SOURCE);
        CUfunction[] functions = new CUfunction[intOf(count -> cuModuleGetFunctionCount(count, module))];
        cuModuleEnumerateFunctions(functions, functions.length, module);

        List<String> names = new ArrayList<>();
        for (CUfunction function : functions) {
            cuFuncLoad(function);
            assertEquals(CU_FUNCTION_LOADING_STATE_LOADED, intOf(state -> cuFuncIsLoaded(state, function)));
            names.add(stringOf(name -> cuFuncGetName(name, function)));
        }
        long[] size = new long[1];
        assertEquals(24, longOf(offset -> cuFuncGetParamInfo(functions[names.indexOf("mixed")], 3, offset, size)));
        assertEquals(Sizeof.FLOAT, size[0]);
        Collections.sort(names);
        assertEquals(Samples.KERNELS, names);
    }

    @Test
    void aFunctionTakesSettings() {
        CUfunction add = Samples.kernel("add");

        cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60_000);
        cuFuncSetCacheConfig(add, CU_FUNC_CACHE_PREFER_SHARED);
        cuFuncSetSharedMemConfig(add, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);

        assertEquals(60_000, attribute(add, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuFuncSetCacheConfig(add, 9));
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuFuncSetSharedMemConfig(add, 9));
        Samples.assertAdds(add);
    }

    @Test
    void theLoadingModeIsOneOfTheTwo() {
        int mode = intOf(JCudaDriver::cuModuleGetLoadingMode);

        assertTrue(mode == CU_MODULE_EAGER_LOADING || mode == CU_MODULE_LAZY_LOADING, "mode " + mode);
    }

    @Test
    void occupancyFollowsThreadsAndSharedMemory() {
        CUfunction add = Samples.kernel("add");
        int threads = TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
        long room = longOf(bytes -> cuOccupancyAvailableDynamicSMemPerBlock(bytes, add, 8, 64));

        assertEquals(threads / 256, intOf(blocks -> cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, add, 256, 0)));
        int shared = TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
        assertEquals(shared / 8, room, 2048);
        assertEquals(8, intOf(blocks -> cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
                blocks, add, 64, room - 1024, CU_OCCUPANCY_DEFAULT)));
    }

    @Test
    void theSuggestedBlockSizeRespectsTheLimitAndAsksTheCallback() {
        CUfunction add = Samples.kernel("add");
        int[] grid = new int[1];
        assertEquals(128, intOf(block -> cuOccupancyMaxPotentialBlockSize(grid, block, add, null, 0, 128)));
        assertEquals(0, grid[0] % TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));

        List<Integer> asked = new ArrayList<>();
        CUoccupancyB2DSize tooMuchAbove64 = blockSize -> {
            asked.add(blockSize);
            return blockSize > 64 ? 1 << 20 : 0;
        };
        assertEquals(64, intOf(block -> cuOccupancyMaxPotentialBlockSizeWithFlags(
                grid, block, add, tooMuchAbove64, 0, 0, CU_OCCUPANCY_DEFAULT)));
        assertTrue(asked.contains(1024) && asked.contains(64), asked.toString());
    }

    private static int attribute(CUfunction function, int attribute) {
        return intOf(value -> cuFuncGetAttribute(value, attribute, function));
    }

    private static void assertLoadsSamples(Consumer<CUmodule> load) {
        CUmodule module = filled(new CUmodule(), load);
        Samples.assertAdds(Kernels.function(module, "add"));
        cuModuleUnload(module);
    }
}
