package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaError.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Jdks;
import ferrule.testing.VirtualThreads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceP2PAttr;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaPointerAttributes;
import org.junit.jupiter.api.Test;

/** Scenes on a simulator with two devices, each in a JVM of its own. */
@HostOnly
class SeveralDevicesTest {
    @Test
    void eachThreadHasItsOwnDeviceEvenOnAnOldDriver() {
        child("platform").environment("FERRULE_SIM_DRIVER_VERSION", "12.0").output();
    }

    @Test
    void virtualThreadsKeepTheirDeviceOnSharedCarriers() throws IOException {
        child("virtual").javaHome(Jdks.from24()).option("-Djdk.virtualThreadScheduler.parallelism=2")
                .output();
    }

    private static ChildJvm child(String scene) {
        return ChildJvm.of(SeveralDevicesTest.class, scene).environment("FERRULE_SIM_DEVICES", "2");
    }

    public static void main(String[] scene) throws Exception {
        JCuda.setExceptionsEnabled(true);
        JCudaDriver.setExceptionsEnabled(true);
        if (scene[0].equals("virtual")) {
            onVirtualThreads();
        } else {
            onPlatformThreads();
        }
    }

    private static void onPlatformThreads() throws Exception {
        assertEquals(12000, intOf(JCuda::cudaDriverGetVersion));
        assertEquals(32, filled(new cudaDeviceProp(), it -> cudaGetDeviceProperties(it, 1)).warpSize);
        Pointer onFirst = RuntimeFixture.upload(11);
        cudaSetDevice(1);
        assertWorksOn(1);
        Threads.onNew(() -> assertWorksOn(0));
        Threads.onNew(() -> {
            cudaSetValidDevices(new int[] {1, 0}, 2);
            assertWorksOn(1);
        });

        Pointer onSecond = RuntimeFixture.upload(0);
        assertEquals(1, intOf(it -> cudaDeviceCanAccessPeer(it, 1, 0)));
        assertEquals(1, intOf(
                it -> cudaDeviceGetP2PAttribute(it, cudaDeviceP2PAttr.cudaDevP2PAttrAccessSupported, 1, 0)));
        cudaDeviceEnablePeerAccess(0, 0);
        RuntimeFixture.assertFails(cudaErrorPeerAccessAlreadyEnabled, () -> cudaDeviceEnablePeerAccess(0, 0));
        cudaDeviceDisablePeerAccess(0);
        cudaMemcpyPeer(onSecond, 1, onFirst, 0, 4);
        assertArrayEquals(new int[] {11}, RuntimeFixture.download(onSecond, 1));

        cudaDeviceReset();
        assertWorksOn(1);
        cudaSetDevice(0);
        assertArrayEquals(new int[] {11}, RuntimeFixture.download(onFirst, 1));
    }

    private static void onVirtualThreads() throws Exception {
        cuInit(0);
        CUdevice second = filled(new CUdevice(), it -> cuDeviceGet(it, 1));
        CUcontext own = filled(new CUcontext(), it -> cuCtxCreate(it, 0, second));
        ExecutorService threads = VirtualThreads.executor();
        List<Future<?>> results = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            int way = i % 3;
            results.add(threads.submit(() -> {
                if (way == 1) {
                    cudaSetDevice(1);
                } else if (way == 2) {
                    cuCtxSetCurrent(own);
                }
                for (int step = 0; step < 3; step++) {
                    Thread.sleep(1);
                    assertWorksOn(Math.min(way, 1));
                    assertEquals(way == 2, own.equals(filled(new CUcontext(),
                            it -> cuStreamGetCtx(new CUstream(RuntimeFixture.stream()), it))));
                }
                return null;
            }));
        }
        for (Future<?> result : results) {
            result.get();
        }
    }

    private static void assertWorksOn(int device) {
        Pointer memory = RuntimeFixture.upload(1);
        assertEquals(device, intOf(JCuda::cudaGetDevice));
        assertEquals(device,
                filled(new cudaPointerAttributes(), it -> cudaPointerGetAttributes(it, memory)).device);
        cudaFree(memory);
    }
}
