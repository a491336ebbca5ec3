package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Outputs.stringOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUfunc_cache.*;
import static jcuda.driver.CUfunction_attribute.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.lifetime.Lifetimes;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUkernel;
import jcuda.driver.CUlibrary;
import jcuda.driver.CUmodule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

@WithContext
class LibraryTest {
    @Test
    void aKernelOfALibraryRunsAsItIsAndAsAFunction() {
        CUlibrary library = load(Samples.ptx());
        CUkernel add = kernel(library, "add");

        Samples.assertAdds(new CUfunction(add));
        Samples.assertAdds(function(add));
        CUmodule module = filled(new CUmodule(), found -> cuLibraryGetModule(found, library));
        Samples.assertAdds(Kernels.function(module, "add"));
        assertEquals(library, filled(new CUlibrary(), found -> cuKernelGetLibrary(found, add)));
        assertThrows(IllegalArgumentException.class, () -> Kernels.run(new CUfunction(add), 1, 1, 0L));
    }

    @Test
    void aLibraryFromAFileListsItsKernels(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("my library.ptx"), Samples.ptx().getBytes(StandardCharsets.UTF_8));
        CUlibrary library = filled(new CUlibrary(), loaded -> cuLibraryLoadFromFile(loaded, file.toString(), null));
        Cleanup.afterTest(() -> cuLibraryUnload(library));

        CUkernel[] kernels = new CUkernel[intOf(count -> cuLibraryGetKernelCount(count, library))];
        cuLibraryEnumerateKernels(kernels, kernels.length, library);

        assertEquals(Samples.KERNELS, Stream.of(kernels)
                .map(kernel -> stringOf(name -> cuKernelGetName(name, kernel))).sorted().collect(Collectors.toList()));
    }

    @Test
    void aKernelDescribesItsParametersAndTakesSettings() {
        CUkernel mixed = kernel(load(Samples.ptx()), "mixed");
        CUdevice device = TestDevice.device();
        int dynamicShared = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        long[] size = new long[1];

        cuKernelSetAttribute(dynamicShared, 60_000, mixed, device);
        cuKernelSetCacheConfig(mixed, CU_FUNC_CACHE_PREFER_SHARED, device);

        assertEquals(60_000, intOf(value -> cuKernelGetAttribute(value, dynamicShared, mixed, device)));
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuKernelSetCacheConfig(mixed, 9, device));
        assertEquals(24, longOf(offset -> cuKernelGetParamInfo(mixed, 3, offset, size)));
        assertEquals(Sizeof.FLOAT, size[0]);
    }

    @Test
    void eachContextHasItsOwnGlobals() {
        CUlibrary library = load(Samples.ptx());
        CUcontext other = Fixtures.otherContext(0);
        cuMemsetD32(counter(library), 99, 1);

        assertArrayEquals(new int[] {99}, DeviceData.ints(counter(library), 1));
        cuCtxSetCurrent(other);
        assertArrayEquals(new int[] {7}, DeviceData.ints(counter(library), 1));
    }

    @Test
    void aManagedVariableIsFound() {
        CUlibrary library = load(Kernels.ptx("__managed__ int shared[2] = {5, 6};"));
        CUdeviceptr shared = new CUdeviceptr();

        assertEquals(2 * Sizeof.INT, longOf(size -> cuLibraryGetManaged(shared, size, library, "shared")));
        assertArrayEquals(new int[] {5, 6}, DeviceData.ints(shared, 2));
    }

    @Test
    void aKernelOfAnUnloadedLibraryIsRefused() {
        CUlibrary library = new CUlibrary();
        cuLibraryLoadData(library, Pointer.to(Samples.cString(Samples.ptx())), null);
        CUkernel count = kernel(library, "count");

        cuLibraryUnload(library);

        assertThrows(IllegalStateException.class, () -> Kernels.run(new CUfunction(count), 1, 1));
    }

    @Test
    void whatALibraryHasInAContextEndsWithThatContext() {
        CUlibrary library = load(Samples.ptx());
        CUkernel add = kernel(library, "add");
        CUfunction survivor = function(add);
        int tracked = Lifetimes.count();
        CUcontext other = filled(new CUcontext(), created -> cuCtxCreate(created, 0, TestDevice.device()));
        CUfunction first = function(add);
        CUmodule module = filled(new CUmodule(), found -> cuLibraryGetModule(found, library));
        CUfunction[] functions = {first, Kernels.function(module, "add"), function(add)};

        cuCtxDestroy(other);

        for (CUfunction function : functions) {
            assertEndedBy("cuCtxDestroy", () -> Kernels.run(function, 1, 1, 0L, 0));
        }
        assertEndedBy("cuCtxDestroy", () -> Kernels.function(module, "add"));
        assertEquals(tracked, Lifetimes.count());
        Samples.assertAdds(survivor);
    }

    @Test
    void whatALibraryHasInAContextEndsWithTheLibrary() {
        CUlibrary library = new CUlibrary();
        cuLibraryLoadData(library, Pointer.to(Samples.cString(Samples.ptx())), null);
        CUfunction count = function(kernel(library, "count"));
        CUmodule module = filled(new CUmodule(), found -> cuLibraryGetModule(found, library));

        cuLibraryUnload(library);

        assertEndedBy("cuLibraryUnload", () -> Kernels.run(count, 1, 1));
        assertEndedBy("cuLibraryUnload", () -> Kernels.function(module, "count"));
    }

    private static void assertEndedBy(String function, Executable use) {
        String message = assertThrows(IllegalStateException.class, use).getMessage();
        assertTrue(message.endsWith(" by " + function), message);
    }

    private static CUfunction function(CUkernel kernel) {
        return filled(new CUfunction(), function -> cuKernelGetFunction(function, kernel));
    }

    private static CUlibrary load(String ptx) {
        CUlibrary library = new CUlibrary();
        cuLibraryLoadData(library, Pointer.to(Samples.cString(ptx)), null);
        Cleanup.afterTest(() -> cuLibraryUnload(library));
        return library;
    }

    private static CUkernel kernel(CUlibrary library, String name) {
        return filled(new CUkernel(), kernel -> cuLibraryGetKernel(kernel, library, name));
    }

    private static CUdeviceptr counter(CUlibrary library) {
        return filled(new CUdeviceptr(), global -> cuLibraryGetGlobal(global, null, library, "counter"));
    }
}
