package ferrule.copy;

import static ferrule.copy.Copies.*;
import static jcuda.driver.CUmemorytype.*;
import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy in the default stream also follows the blocking streams of the context that has allocated the memory. */
@WithContext
@NeedsGpu("the order between contexts")
class OtherContextTest {
    private static final int WIDTH = 1024;
    private static final int PITCH = 2048;
    private static final String LATE = "extern \"C\" __global__ void late(char *data, int n) {"
            + " for (long long start = clock64(); clock64() - start < 100000000;) {}"
            + " for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = 7; }";

    private enum Form { LINEAR, IN_DEFAULT_STREAM, RECTANGLE, BOX }

    @ParameterizedTest
    @ValueSource(ints = {64 * KIB, 640 * KIB, 8 * MIB})
    void aCopyComesAfterTheOwnersKernel(int size) {
        CUfunction late = Kernels.function(LATE, "late");
        CUdeviceptr device = DeviceData.zeros(2 * size);
        CUstream blocking = TestDevice.stream();
        CUcontext other = newContext(0);
        try {
            // The first copies set things up, which can take longer than the kernel.
            assertRoundTrip(device, 2 * size, 0);
            for (Form form : Form.values()) {
                for (CUstream stream : new CUstream[] {null, blocking}) {
                    Runnable launch = () -> inOwner(() -> {
                        cuMemsetD8(device, (byte) 0, 2 * size);
                        cuCtxSynchronize();
                        cuLaunchKernel(late, 1, 1, 1, 1024, 1, 1, 0, stream, Kernels.arguments(device, 2 * size), null);
                    });
                    byte[] sevens = new byte[size];
                    Arrays.fill(sevens, (byte) 7);
                    byte[] received = new byte[size];
                    launch.run();
                    copy(form, false, received, device);
                    assertSameBytes(sevens, received, form + " from the device, after " + stream);

                    byte[] sent = random(size, 1);
                    launch.run();
                    copy(form, true, sent, device);
                    cuCtxSynchronize();
                    inOwner(JCudaDriver::cuCtxSynchronize);
                    copy(form, false, received, device);
                    assertSameBytes(sent, received, form + " to the device, after " + stream);
                }
            }
        } finally {
            cuCtxDestroy(other);
        }
    }

    private static void inOwner(Runnable work) {
        cuCtxPushCurrent(TestDevice.context());
        try {
            work.run();
        } finally {
            cuCtxPopCurrent(null);
        }
    }

    private static int copy(Form form, boolean up, byte[] array, CUdeviceptr device) {
        Pointer host = Pointer.to(array);
        int size = array.length;
        switch (form) {
            case LINEAR:
                return up ? cuMemcpyHtoD(device, host, size) : cuMemcpyDtoH(host, device, size);
            case IN_DEFAULT_STREAM:
                return up ? cuMemcpyHtoDAsync(device, host, size, null) : cuMemcpyDtoHAsync(host, device, size, null);
            case RECTANGLE:
                CUDA_MEMCPY2D rectangle = new CUDA_MEMCPY2D();
                rectangle.srcMemoryType = up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
                rectangle.dstMemoryType = up ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
                rectangle.srcHost = rectangle.dstHost = host;
                rectangle.srcDevice = rectangle.dstDevice = device;
                rectangle.srcPitch = up ? WIDTH : PITCH;
                rectangle.dstPitch = up ? PITCH : WIDTH;
                rectangle.WidthInBytes = WIDTH;
                rectangle.Height = size / WIDTH;
                return cuMemcpy2D(rectangle);
            default:
                CUDA_MEMCPY3D box = new CUDA_MEMCPY3D();
                box.srcMemoryType = up ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
                box.dstMemoryType = up ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
                box.srcHost = box.dstHost = host;
                box.srcDevice = box.dstDevice = device;
                box.srcPitch = up ? WIDTH : PITCH;
                box.dstPitch = up ? PITCH : WIDTH;
                box.WidthInBytes = WIDTH;
                box.Depth = 2;
                box.Height = box.srcHeight = box.dstHeight = size / WIDTH / 2;
                return cuMemcpy3D(box);
        }
    }
}
