package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Outputs.stringOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUatomicOperation.*;
import static jcuda.driver.CUdevice_P2PAttribute.*;
import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.CUexecAffinityType.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdevprop;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WithContext
class DeviceTest {
    private CUdevice device;

    @BeforeEach
    void findDevice() {
        device = TestDevice.device();
    }

    @Test
    void errorsHaveNamesAndDescriptions() {
        assertEquals("CUDA_ERROR_OUT_OF_MEMORY", stringOf(name -> cuGetErrorName(CUDA_ERROR_OUT_OF_MEMORY, name)));
        assertTrue(stringOf(text -> cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, text)).contains("memory"));
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuGetErrorName(12345, new String[1]));
    }

    @Test
    void theStatusIsReturnedWhenExceptionsAreOff() {
        int count = intOf(JCudaDriver::cuDeviceGetCount);
        assertFails(CUDA_ERROR_INVALID_DEVICE, () -> cuDeviceGet(new CUdevice(), count));

        setExceptionsEnabled(false);
        assertEquals(CUDA_ERROR_INVALID_DEVICE, cuDeviceGet(new CUdevice(), count));
        assertEquals(CUDA_SUCCESS, cuDeviceGet(new CUdevice(), count - 1));
        assertEquals(CUDA_ERROR_INVALID_VALUE, cuInit(1));
    }

    @Test
    void theDriverIsOneThatFerruleSupports() {
        assertTrue(intOf(JCudaDriver::cuDriverGetVersion) >= 12000);
    }

    @Test
    void theNameIsCutToTheLengthGiven() {
        byte[] whole = new byte[256];
        cuDeviceGetName(whole, whole.length, device);
        byte[] cut = {9, 9, 9, 9, 9, 9};
        cuDeviceGetName(cut, 4, device);

        String name = new String(whole, StandardCharsets.UTF_8).trim();
        assertEquals(!TestDevice.isGpu(), name.toLowerCase(Locale.ROOT).contains("simulat"), name);
        assertArrayEquals(Arrays.copyOf(whole, 3), Arrays.copyOf(cut, 3));
        assertArrayEquals(new byte[] {9, 9}, Arrays.copyOfRange(cut, 4, 6));
    }

    @Test
    void theUuidIsStable() {
        CUuuid first = filled(new CUuuid(), uuid -> cuDeviceGetUuid(uuid, device));

        assertFalse(Arrays.equals(new byte[16], first.bytes));
        assertArrayEquals(first.bytes, filled(new CUuuid(), uuid -> cuDeviceGetUuid(uuid, device)).bytes);
    }

    @Test
    void totalMemoryAgreesWithTheContext() {
        long[] free = new long[1];
        long[] total = new long[1];
        cuMemGetInfo(free, total);

        assertEquals(total[0], longOf(bytes -> cuDeviceTotalMem(bytes, device)));
        assertTrue(free[0] > 0 && free[0] <= total[0], free[0] + " of " + total[0] + " bytes are free");
    }

    @Test
    void thePciBusIdLeadsBackToTheDevice() {
        String id = stringOf(text -> cuDeviceGetPCIBusId(text, 32, device));

        assertEquals(TestDevice.attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID), Integer.parseInt(id.split(":")[1], 16), id);
        assertEquals(device, filled(new CUdevice(), found -> cuDeviceGetByPCIBusId(found, id)));
    }

    @Test
    @SuppressWarnings("deprecation")
    void theOldQueriesAgreeWithTheAttributes() {
        int[] major = new int[1];
        int[] minor = {-1};
        cuDeviceComputeCapability(major, minor, device);
        CUdevprop properties = filled(new CUdevprop(), output -> cuDeviceGetProperties(output, device));

        assertEquals(TestDevice.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR), major[0]);
        assertEquals(TestDevice.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR), minor[0]);
        assertEquals(32, properties.SIMDWidth);
        assertArrayEquals(new int[] {1024, 1024, 64}, properties.maxThreadsDim);
        assertArrayEquals(new int[] {Integer.MAX_VALUE, 65535, 65535}, properties.maxGridSize);
        assertEquals(TestDevice.attribute(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY), properties.totalConstantMemory);
    }

    @Test
    @NeedsGpu("textures")
    void linearTexturesHaveALimit() {
        long width = longOf(limit -> cuDeviceGetTexture1DLinearMaxWidth(limit, CU_AD_FORMAT_FLOAT, 1, device));

        assertTrue(width >= 1 << 27, width + " elements");
    }

    @Test
    @NeedsGpu("a bus between host and device")
    void hostAtomicsAgreeWithTheAttribute() {
        int[] operations = {CU_ATOMIC_OPERATION_INTEGER_ADD, CU_ATOMIC_OPERATION_FLOAT_MAX};
        int[] capabilities = {-1, -1};

        cuDeviceGetHostAtomicCapabilities(capabilities, operations, 2, device);

        boolean all = TestDevice.attribute(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED) != 0;
        assertTrue(capabilities[0] >= 0, Arrays.toString(capabilities));
        assertEquals(all, capabilities[1] != 0, Arrays.toString(capabilities));
    }

    @Test
    void affinitySupportIsAnswered() {
        int supported = intOf(answer -> cuDeviceGetExecAffinitySupport(answer, CU_EXEC_AFFINITY_TYPE_SM_COUNT, device));

        assertTrue(supported == 0 || supported == 1, "answer " + supported);
    }

    @Test
    void aDeviceIsNotItsOwnPeer() {
        CUcontext other = Fixtures.otherContext(0);

        assertEquals(0, intOf(can -> cuDeviceCanAccessPeer(can, device, device)));
        assertFails(CUDA_ERROR_INVALID_DEVICE,
                () -> cuDeviceGetP2PAttribute(new int[1], CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, device, device));
        assertFails(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, () -> cuCtxEnablePeerAccess(other, 0));
        assertFails(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED, () -> cuCtxDisablePeerAccess(other));
    }
}
