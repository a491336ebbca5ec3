package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUdevResourceType.*;
import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.CUgreenCtxCreate_flags.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUstream_flags.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Gate;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.stream.IntStream;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevResource;
import jcuda.driver.CUdevResourceDesc;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUgreenCtx;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WithContext
@NeedsGpu("green contexts")
class GreenContextTest {
    private static final int SMS = CU_DEV_RESOURCE_TYPE_SM;

    private final CUgreenCtx green = new CUgreenCtx();
    private final CUstream stream = new CUstream();
    private CUcontext context;

    @BeforeEach
    void takeSixteenMultiprocessors() {
        CUdevice device = TestDevice.device();
        CUdevResource whole = filled(new CUdevResource(), resource -> cuDeviceGetDevResource(device, resource, SMS));
        CUdevResource[] part = {new CUdevResource()};
        CUdevResource rest = new CUdevResource();
        cuDevSmResourceSplitByCount(part, new int[] {1}, whole, rest, 0, 16);
        assertEquals(TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) - 16, rest.sm.smCount);

        CUdevResourceDesc description = new CUdevResourceDesc();
        cuDevResourceGenerateDesc(description, part, 1);
        cuGreenCtxCreate(green, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
        Cleanup.afterTest(() -> cuGreenCtxDestroy(green));
        cuGreenCtxStreamCreate(stream, green, CU_STREAM_NON_BLOCKING, 0);
        Cleanup.afterTest(() -> cuStreamDestroy(stream));
        context = filled(new CUcontext(), converted -> cuCtxFromGreenCtx(converted, green));
        cuCtxSetCurrent(context);
    }

    @Test
    void aKernelStaysOnItsMultiprocessors() {
        CUfunction where = Kernels.function("extern \"C\" __global__ void where(unsigned *out) {"
                + " asm(\"mov.u32 %0, %%smid;\" : \"=r\"(out[blockIdx.x])); }", "where");
        CUdeviceptr out = DeviceData.zeros(4096 * Sizeof.INT);

        cuLaunchKernel(where, 4096, 1, 1, 1024, 1, 1, 0, stream, Kernels.arguments(out), null);
        cuStreamSynchronize(stream);

        assertEquals(16, IntStream.of(DeviceData.ints(out, 4096)).distinct().count());
    }

    @Test
    void itsStreamAndItsContextLeadBackToIt() {
        assertEquals(green, filled(new CUgreenCtx(), found -> cuStreamGetGreenCtx(stream, found)));
        assertEquals(green, filled(new CUgreenCtx(), found -> cuStreamGetCtx(stream, new CUcontext(), found)));
        assertEquals(16, filled(new CUdevResource(), part -> cuGreenCtxGetDevResource(green, part, SMS)).sm.smCount);
        assertEquals(16, filled(new CUdevResource(), part -> cuCtxGetDevResource(context, part, SMS)).sm.smCount);
        assertEquals(longOf(id -> cuCtxGetId(context, id)), longOf(id -> cuGreenCtxGetId(green, id)));
    }

    @Test
    void eventsOrderItsWorkAsAWhole() {
        CUevent done = TestDevice.event();
        CUevent outside = TestDevice.event();
        cuCtxSetCurrent(TestDevice.context());
        CUstream held = TestDevice.stream();
        CUevent released = TestDevice.event();
        Gate gate = new Gate(held);
        cuEventRecord(released, held);

        cuGreenCtxWaitEvent(green, released);
        cuEventRecord(outside, stream);
        cuGreenCtxRecordEvent(green, done);

        assertFails(CUDA_ERROR_NOT_READY, () -> cuEventQuery(done));
        gate.open();
        cuEventSynchronize(done);
        assertEquals(CUDA_SUCCESS, cuEventQuery(outside));
    }
}
