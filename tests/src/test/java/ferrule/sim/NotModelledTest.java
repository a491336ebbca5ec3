package ferrule.sim;

import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_SUPPORTED;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.loader.CudaLibrary;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.Kernels;
import ferrule.testing.Statuses;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import jcuda.driver.CUDA_ARRAY_DESCRIPTOR;
import jcuda.driver.CUarray;
import jcuda.driver.CUipcMemHandle;
import jcuda.driver.CUmodule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The simulator says what it is, and refuses by name what it does not model. */
@HostOnly
@WithContext
class NotModelledTest {
    @Test
    void theDeviceCallsItselfASimulator() {
        byte[] name = new byte[64];
        cuDeviceGetName(name, name.length, TestDevice.device());
        assertTrue(new String(name, StandardCharsets.US_ASCII).startsWith("Ferrule simulator"));
    }

    @Test
    void everyFunctionOfTheDriverIsExported() throws IOException {
        Set<String> missing = new TreeSet<>(DriverExports.versions().keySet());
        assertTrue(missing.size() > 500, missing.size() + " functions");
        missing.removeIf(CudaLibrary.DRIVER::hasSymbol);
        assertEquals(Collections.emptySet(), missing);
    }

    @Test
    void functionsThatAreNotModelledSaySo() {
        assertRefused("does not model cuArrayCreate", () -> cuArrayCreate(new CUarray(), new CUDA_ARRAY_DESCRIPTOR()));
        assertRefused("does not model cuIpcGetMemHandle",
                () -> cuIpcGetMemHandle(new CUipcMemHandle(), DeviceData.zeros(4)));
    }

    @Test
    void codeThatCannotRunIsRefusedWhenItIsLoaded() {
        byte[] cubin = Arrays.copyOf(new byte[] {0x7f, 'E', 'L', 'F', 2, 1, 1}, 64);
        assertRefused("cubin", () -> cuModuleLoadData(new CUmodule(), cubin));
        assertRefused("line 6", () -> Kernels.load(Scene.HEADER + ".entry k() {\n.reg .b32 a, b; .reg .b64 t;\n"
                + "tex.1d.v4.s32.s32 {a, a, a, a}, [t, {b}];\nret;\n}"));
    }

    @Test
    void attributesDenyWhatIsNotModelled() {
        assertEquals(0, TestDevice.attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED));
        assertEquals(0, TestDevice.attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH));
        assertEquals(1, TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED));
    }

    private static void assertRefused(String explanation, Executable call) {
        String message = Statuses.assertFails(CUDA_ERROR_NOT_SUPPORTED, call).getMessage();
        assertTrue(message.contains(explanation), message);
    }
}
