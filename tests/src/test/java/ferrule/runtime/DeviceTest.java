package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaError.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceAttr;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaFuncCache;
import jcuda.runtime.cudaLimit;
import jcuda.runtime.cudaSharedMemConfig;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

class DeviceTest extends RuntimeFixture {
    @Test
    void theDriverHasItsOwnVersionAndTheRuntimeAFixedOne() {
        initialize();
        int driver = intOf(JCuda::cudaDriverGetVersion);
        assertEquals(intOf(JCudaDriver::cuDriverGetVersion), driver);
        assertEquals(12000, intOf(JCuda::cudaRuntimeGetVersion));
    }

    @Test
    void propertiesAreTheDriversAttributes() {
        cudaDeviceProp properties = filled(new cudaDeviceProp(), it -> cudaGetDeviceProperties(it, 0));
        byte[] name = filled(new byte[256], it -> cuDeviceGetName(it, it.length, TestDevice.device()));
        assertEquals(new String(name, StandardCharsets.UTF_8).trim(), properties.getName());
        assertEquals("    name=" + properties.getName(), properties.toFormattedString().split("\n")[1]);
        assertEquals(longOf(total -> cuDeviceTotalMem(total, TestDevice.device())), properties.totalGlobalMem);
        assertArrayEquals(new int[] {1024, 1024, 64}, properties.maxThreadsDim);
        assertEquals(intOf(it -> cudaDeviceGetAttribute(it, cudaDeviceAttr.cudaDevAttrMultiProcessorCount, 0)),
                properties.multiProcessorCount);
        assertEquals(0, intOf(device -> cudaChooseDevice(device, properties)));
    }

    @Test
    void aDeviceIsFoundByItsBusId() {
        String id = filled(new String[1], it -> cudaDeviceGetPCIBusId(it, 32, 0))[0];
        assertEquals(0, intOf(device -> cudaDeviceGetByPCIBusId(device, id)));
        assertEquals(0, intOf(can -> cudaDeviceCanAccessPeer(can, 0, 0)));
    }

    @Test
    void flagsReachThePrimaryContext() {
        cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid);
        assertEquals(cudaDeviceScheduleYield | cudaDeviceMapHost, intOf(JCuda::cudaGetDeviceFlags));
        cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceMapHost);
        assertEquals(cudaDeviceScheduleSpin,
                intOf(flags -> cuDevicePrimaryCtxGetState(TestDevice.device(), flags, new int[1])));
    }

    @Test
    @SuppressWarnings("deprecation")
    void settingsOfTheContextComeBack() {
        cudaDeviceSetLimit(cudaLimit.cudaLimitStackSize, 2048);
        assertEquals(2048, longOf(it -> cudaThreadGetLimit(it, cudaLimit.cudaLimitStackSize)));
        cudaThreadSetLimit(cudaLimit.cudaLimitStackSize, 1024);
        assertEquals(1024, longOf(it -> cudaDeviceGetLimit(it, cudaLimit.cudaLimitStackSize)));
        cudaDeviceSetCacheConfig(cudaFuncCache.cudaFuncCachePreferL1);
        assertEquals(cudaFuncCache.cudaFuncCachePreferL1, intOf(JCuda::cudaThreadGetCacheConfig));
        cudaThreadSetCacheConfig(cudaFuncCache.cudaFuncCachePreferNone);
        assertEquals(cudaFuncCache.cudaFuncCachePreferNone, intOf(JCuda::cudaDeviceGetCacheConfig));
        cudaDeviceSetSharedMemConfig(cudaSharedMemConfig.cudaSharedMemBankSizeFourByte);
        assertEquals(cudaSharedMemConfig.cudaSharedMemBankSizeFourByte, intOf(JCuda::cudaDeviceGetSharedMemConfig));
    }

    @Test
    @NeedsGpu("a profiler interface and a persisting L2 cache")
    void callsWithoutAVisibleEffectSucceed() {
        assertEquals(cudaSuccess, cudaProfilerStart());
        assertEquals(cudaSuccess, cudaProfilerStop());
        assertEquals(cudaSuccess, cudaCtxResetPersistingL2Cache());
    }

    @Test
    @SuppressWarnings("deprecation")
    void aResetEndsEverythingAndTheNextCallStartsAfresh() {
        cudaStream_t stream = stream();
        Pointer pinned = filled(new Pointer(), it -> cudaMallocHost(it, 16));
        cudaDeviceReset();
        assertRefused(IllegalStateException.class,
                "cudaStreamSynchronize: stream was destroyed along with its owner by cudaDeviceReset",
                () -> cudaStreamSynchronize(stream));
        assertThrows(IllegalStateException.class, () -> cudaFreeHost(pinned));
        Pointer memory = upload(7);
        assertArrayEquals(new int[] {7}, download(memory, 1));
        cudaThreadExit();
        assertFails(cudaErrorInvalidValue, () -> cudaFree(memory));
    }

    @Test
    void theRuntimeWorksInAContextThatTheDriverMadeCurrent() {
        CUcontext own = filled(new CUcontext(), it -> cuCtxCreate(it, 0, TestDevice.device()));
        cudaStream_t stream = stream();
        assertEquals(own, filled(new CUcontext(), it -> cuStreamGetCtx(new CUstream(stream), it)));
        cuCtxDestroy(own);
        assertThrows(IllegalStateException.class, () -> cudaStreamQuery(stream));
    }

    @Test
    void eachThreadHasItsOwnLastError() throws Exception {
        JCuda.setExceptionsEnabled(false);
        assertEquals(cudaErrorInvalidDevice, cudaSetValidDevices(new int[] {intOf(JCuda::cudaGetDeviceCount)}, 1));
        Threads.onNew(() -> {
            assertEquals(cudaSuccess, cudaPeekAtLastError());
            assertEquals(cudaSuccess, cudaSetValidDevices(new int[] {0}, 1));
            assertEquals(0, intOf(JCuda::cudaGetDevice));
        });
        assertEquals(cudaSuccess, cudaDeviceSynchronize());
        assertEquals(cudaErrorInvalidDevice, cudaPeekAtLastError());
        JCuda.setExceptionsEnabled(true);
        assertFails(cudaErrorInvalidDevice, JCuda::cudaGetLastError);
        assertEquals(cudaSuccess, cudaGetLastError());
    }

    @Test
    void everyStatusHasANameAndADescription() throws IllegalAccessException {
        for (Field field : cudaError.class.getFields()) {
            int status = field.getInt(null);
            if (status != jcudaInternalError) {
                assertEquals(cudaError.stringFor(status), cudaGetErrorName(status));
                assertNotEquals(cudaGetErrorString(12345), cudaGetErrorString(status), field.getName());
            }
        }
        assertEquals("out of memory", cudaGetErrorString(cudaErrorMemoryAllocation));
    }
}
