package ferrule.copy;

import static ferrule.copy.Copies.*;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.ChildJvm;
import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.WithContext;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A copy that the driver would refuse fails with the driver's code, and writes nothing. */
@WithContext
class CopyErrorTest {
    private static final String SIZES = "ferrule.copy.Copies#sizeOfEachRoute";

    @ParameterizedTest
    @MethodSource(SIZES)
    void aRangePastTheAllocation(int size) {
        byte[] onDevice = random(6 * MIB, 1);
        byte[] onHost = random(size, 2);
        CUdeviceptr device = DeviceData.upload(onDevice);
        CUdeviceptr oneByteShort = device.withByteOffset(onDevice.length - size + 1);
        for (HostKind kind : new HostKind[] {HostKind.INTS, HostKind.DIRECT_BUFFER}) {
            HostKind.Memory host = kind.holding(onHost);
            assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuMemcpyHtoD(oneByteShort, host.pointer, size));
            assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuMemcpyDtoH(host.pointer, oneByteShort, size));
            assertSameBytes(onHost, host.bytes(), kind.toString());
        }
        assertSameBytes(onDevice, DeviceData.bytes(device, onDevice.length), "device memory");
    }

    @ParameterizedTest
    @MethodSource(SIZES)
    void noCurrentContext(int size) {
        CUdeviceptr device = DeviceData.zeros(size);
        Pointer array = Pointer.to(new byte[size]);
        CUcontext context = new CUcontext();
        cuCtxPopCurrent(context);
        try {
            assertFails(CUDA_ERROR_INVALID_CONTEXT, () -> cuMemcpyHtoD(device, array, size));
            assertFails(CUDA_ERROR_INVALID_CONTEXT, () -> cuMemcpyDtoH(array, device, size));
        } finally {
            cuCtxPushCurrent(context);
        }
    }

    @Test
    void theFaultOfAnEarlierKernel() {
        ChildJvm.of(AfterAFault.class, Kernels.ptx("extern \"C\" __global__ void store(int *p) { *p = 1; }")).output();
    }

    static final class AfterAFault {
        public static void main(String[] arguments) {
            newContext(0);
            CUdeviceptr device = new CUdeviceptr();
            cuMemAlloc(device, LARGE);
            assertRoundTrip(device, LARGE, 1);
            CUfunction store = Kernels.function(Kernels.load(arguments[0]), "store");
            byte[] array = random(LARGE, 2);
            cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, null, Kernels.arguments(16L), null);
            setExceptionsEnabled(false);
            assertEquals(CUDA_ERROR_ILLEGAL_ADDRESS, cuMemcpyDtoH(Pointer.to(array), device, LARGE));
            sizeOfEachRoute().forEach(size -> {
                assertEquals(CUDA_ERROR_ILLEGAL_ADDRESS, cuMemcpyDtoH(Pointer.to(array), device, size));
                assertEquals(CUDA_ERROR_ILLEGAL_ADDRESS, cuMemcpyHtoD(device, Pointer.to(array), size));
            });
            assertSameBytes(random(LARGE, 2), array, "the array");
        }
    }
}
