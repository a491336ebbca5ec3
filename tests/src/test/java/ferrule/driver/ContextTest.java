package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUctx_flags.*;
import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.CUexecAffinityType.*;
import static jcuda.driver.CUfunc_cache.*;
import static jcuda.driver.CUlimit.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUsharedconfig.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Gate;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.driver.CUcontext;
import jcuda.driver.CUctxCreateParams;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUexecAffinityParam;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;

@WithContext
class ContextTest {
    private static final CUcontext NONE = new CUcontext();

    @Test
    void contextsFormAStack() {
        CUcontext shared = TestDevice.context();
        CUcontext other = Fixtures.otherContext(CU_CTX_SCHED_BLOCKING_SYNC);

        cuCtxPushCurrent(other);
        assertEquals(other, current());
        assertEquals(CU_CTX_SCHED_BLOCKING_SYNC, intOf(JCudaDriver::cuCtxGetFlags) & CU_CTX_SCHED_MASK);
        assertEquals(TestDevice.device(), filled(new CUdevice(), JCudaDriver::cuCtxGetDevice));
        assertEquals(other, filled(new CUcontext(), JCudaDriver::cuCtxPopCurrent));
        assertEquals(shared, current());

        cuCtxSetCurrent(other);
        cuCtxPopCurrent(new CUcontext());
        assertEquals(NONE, current());
        assertFails(CUDA_ERROR_INVALID_CONTEXT, () -> cuMemAlloc(new CUdeviceptr(), 4));
        assertNotEquals(longOf(id -> cuCtxGetId(shared, id)), longOf(id -> cuCtxGetId(other, id)));
    }

    @Test
    void aContextMadeWithParametersIsAddressedWithoutBeingCurrent() {
        CUcontext other = new CUcontext();
        cuCtxCreate(other, new CUctxCreateParams(), CU_CTX_SCHED_SPIN, TestDevice.device());
        Cleanup.afterTest(() -> cuCtxDestroy(other));
        cuCtxSetFlags(CU_CTX_SCHED_YIELD);
        assertEquals(CU_CTX_SCHED_YIELD, intOf(JCudaDriver::cuCtxGetFlags) & CU_CTX_SCHED_MASK);
        AtomicInteger calls = new AtomicInteger();
        cuLaunchHostFunc(null, unused -> calls.incrementAndGet(), null);
        cuCtxPopCurrent(new CUcontext());

        cuCtxSynchronize(other);

        assertEquals(1, calls.get());
        assertEquals(TestDevice.device(), filled(new CUdevice(), device -> cuCtxGetDevice(device, other)));
    }

    @Test
    @NeedsGpu("events on whole contexts")
    void oneContextWaitsForAllWorkOfAnother() {
        CUcontext other = Fixtures.otherContext(0);
        CUevent everything = TestDevice.event();
        CUstream held = TestDevice.stream();
        cuCtxSetCurrent(other);
        CUstream follower = TestDevice.stream();
        CUevent followed = TestDevice.event();
        Gate gate = new Gate(held);

        cuCtxRecordEvent(TestDevice.context(), everything);
        cuCtxWaitEvent(other, everything);
        cuEventRecord(followed, follower);

        assertFails(CUDA_ERROR_NOT_READY, () -> cuEventQuery(followed));
        gate.open();
        assertEquals(CUDA_SUCCESS, cuEventSynchronize(followed));
    }

    @Test
    @NeedsGpu("execution affinity")
    void aContextWithoutAnAffinityHasEveryMultiprocessor() {
        int type = CU_EXEC_AFFINITY_TYPE_SM_COUNT;

        CUexecAffinityParam affinity = filled(new CUexecAffinityParam(), read -> cuCtxGetExecAffinity(read, type));

        assertEquals(TestDevice.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), affinity.smCount.val);
    }

    @Test
    void eachThreadHasItsOwnStack() throws InterruptedException, ExecutionException {
        CUcontext shared = TestDevice.context();
        CUdeviceptr data = DeviceData.upload(new int[] {42});

        int[] read = CompletableFuture.supplyAsync(() -> {
            assertEquals(NONE, current());
            cuCtxSetCurrent(shared);
            return DeviceData.ints(data, 1);
        }, task -> new Thread(task).start()).get();

        assertArrayEquals(new int[] {42}, read);
    }

    @Test
    void thePrimaryContextIsSharedAndCounted() {
        CUdevice device = TestDevice.device();
        cuDevicePrimaryCtxSetFlags(device, CU_CTX_SCHED_YIELD);
        assertFalse(primaryIsActive());

        CUcontext first = filled(new CUcontext(), context -> cuDevicePrimaryCtxRetain(context, device));
        CUcontext second = filled(new CUcontext(), context -> cuDevicePrimaryCtxRetain(context, device));
        assertEquals(first, second);
        assertEquals(TestDevice.context(), current());
        int flags = intOf(output -> cuDevicePrimaryCtxGetState(device, output, new int[1]));
        assertEquals(CU_CTX_SCHED_YIELD, flags & CU_CTX_SCHED_MASK);

        cuDevicePrimaryCtxRelease(device);
        assertTrue(primaryIsActive());
        cuDevicePrimaryCtxReset(device);
        assertFalse(primaryIsActive());
        cuDevicePrimaryCtxRelease(device);
    }

    @Test
    void aLimitReadsBackAsSet() {
        long before = longOf(limit -> cuCtxGetLimit(limit, CU_LIMIT_STACK_SIZE));
        Cleanup.afterTest(() -> cuCtxSetLimit(CU_LIMIT_STACK_SIZE, before));

        cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2 * before);

        assertEquals(2 * before, longOf(limit -> cuCtxGetLimit(limit, CU_LIMIT_STACK_SIZE)));
    }

    @Test
    void theCacheConfigurationReadsBackAsSet() {
        Cleanup.afterTest(() -> cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_NONE));

        cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1);

        assertEquals(CU_FUNC_CACHE_PREFER_L1, intOf(JCudaDriver::cuCtxGetCacheConfig));
    }

    @Test
    void sharedMemoryBanksStayFourBytesWide() {
        cuCtxSetSharedMemConfig(CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);

        assertEquals(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE, intOf(JCudaDriver::cuCtxGetSharedMemConfig));
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> cuCtxSetSharedMemConfig(9));
    }

    @Test
    void theApiVersionIsThatOfTheCreatingFunction() {
        assertEquals(3020, intOf(version -> cuCtxGetApiVersion(TestDevice.context(), version)));
    }

    @Test
    @SuppressWarnings("deprecation")
    void attachingGivesTheCurrentContext() {
        CUcontext attached = filled(new CUcontext(), context -> cuCtxAttach(context, 0));
        assertEquals(TestDevice.context(), attached);

        cuCtxDetach(attached);

        assertEquals(TestDevice.context(), current());
    }

    @Test
    void profilerControlNeedsAContext() {
        assertEquals(CUDA_SUCCESS, cuProfilerStart());
        assertEquals(CUDA_SUCCESS, cuProfilerStop());

        cuCtxSetCurrent(NONE);
        assertFails(CUDA_ERROR_INVALID_CONTEXT, JCudaDriver::cuProfilerStart);
        assertFails(CUDA_ERROR_INVALID_CONTEXT, JCudaDriver::cuProfilerStop);
    }

    private static CUcontext current() {
        return filled(new CUcontext(), JCudaDriver::cuCtxGetCurrent);
    }

    private static boolean primaryIsActive() {
        return intOf(active -> cuDevicePrimaryCtxGetState(TestDevice.device(), new int[1], active)) != 0;
    }
}
