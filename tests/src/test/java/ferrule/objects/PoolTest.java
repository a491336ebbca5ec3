package ferrule.objects;

import static ferrule.testing.Deadlines.assertPrompt;
import static ferrule.testing.Deadlines.eventually;
import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.ByteArray;
import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.IntArray;
import ferrule.MemoryUsage;
import ferrule.PinnedArray;
import ferrule.Program;
import ferrule.Scope;
import ferrule.testing.ChildJvm;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import jcuda.CudaException;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUipcMemHandle;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolTest extends OnDevice {
    private static final int MIB = 1 << 20;

    @BeforeEach
    void startEmpty() {
        gpu.limitMemory(Long.MAX_VALUE);
        gpu.trimMemory();
    }

    @Test
    void memoryIsReusedAndZeroedAgain() {
        DeviceArray<int[]> first = gpu.allocate(int[].class, MIB);
        PinnedArray<int[]> pinned = gpu.allocatePinned(int[].class, MIB);
        first.fill(-1);
        pinned.fill(-1);
        assertEquals(4 * MIB, gpu.memoryUsage().inUse());
        assertEquals(4 * MIB, gpu.memoryUsage().pinnedInUse());
        first.close();
        pinned.close();
        eventually(() -> gpu.memoryUsage().pooled() == 4 * MIB && gpu.memoryUsage().pinnedPooled() == 4 * MIB);
        eventually(() -> gpu.memoryUsage().inUse() == 0);
        assertTrue(gpu.memoryUsage().peak() >= 4 * MIB);
        try (DeviceArray<int[]> second = gpu.allocate(int[].class, MIB);
                PinnedArray<int[]> again = gpu.allocatePinned(int[].class, MIB)) {
            assertEquals(0, gpu.memoryUsage().pooled() + gpu.memoryUsage().pinnedPooled());
            assertArrayEquals(new int[MIB], second.toArray());
            assertArrayEquals(new int[MIB], again.toArray());
        }
        for (int i = 0; i < 3; i++) {
            try (Scope scope = gpu.scope()) {
                IntArray array = scope.ints(MIB);
                assertArrayEquals(new int[MIB], array.toArray());
                array.fill(-1);
            }
        }
        gpu.trimMemory();
        MemoryUsage usage = gpu.memoryUsage();
        assertEquals(0, usage.inUse() + usage.pooled() + usage.pinnedInUse() + usage.pinnedPooled(), usage.toString());
    }

    @Test
    void allocatingAndClosingWaitForNoUnrelatedWork() {
        Program program = gpu.compile(SOURCE);
        DeviceStream busy = gpu.newStream();
        stall(busy);
        CompletableFuture.runAsync(busy::synchronize);
        assertPrompt(() -> {
            DeviceArray<int[]> array = gpu.allocate(int[].class, MIB);
            gpu.wrap(array.pointer(), int[].class, 1).close();
            array.fill(busy, 1);
            array.close();
            gpu.allocatePinned(int[].class, 1).close();
            gpu.wrap(program.handle()).close();
            gpu.newStream().close();
            gpu.scope().close();
        });
    }

    /** A stalled stream is given a write to an array, which is then closed. No later array may get that write. */
    @ParameterizedTest
    @ValueSource(strings = {"stream", "scope", "pointer in a scope", "pointer", "default stream", "raw stream",
        "destroyed raw stream"})
    void memoryIsNotReusedUnderWorkInFlight(String way) {
        CUstream raw = new CUstream();
        gpu.run(() -> assertEquals(0, cuStreamCreate(raw, CUstream_flags.CU_STREAM_NON_BLOCKING)));
        Scope maker = gpu.scope();
        Scope next = gpu.scope();
        List<DeviceArray<int[]>> victims = Arrays.asList(gpu.allocate(int[].class, 100), maker.ints(100));
        maker.synchronize();
        DeviceStream stream = way.contains("scope") ? gpu.scope().stream() : gpu.newStream();
        CUstream target = way.contains("raw") ? raw : way.contains("default") ? new CUstream() : stream.handle();
        CompletableFuture<Void> stall = stall(target);
        for (DeviceArray<int[]> victim : victims) {
            if (way.equals("stream") || way.equals("scope")) {
                victim.fill(stream, -1);
            } else {
                CUdeviceptr pointer = victim.pointer();
                gpu.run(() -> assertEquals(0, cuMemsetD32Async(pointer, -1, 100, target)));
            }
        }
        if (way.startsWith("destroyed")) {
            gpu.run(() -> assertEquals(0, cuStreamDestroy(raw)));
        }
        assertPrompt(() -> victims.forEach(DeviceArray::close));
        assertDoesNotThrow(() -> Thread.sleep(30));
        assertTrue(gpu.memoryUsage().inUse() >= 800, "both are held back");
        List<DeviceArray<int[]>> later = Arrays.asList(gpu.allocate(int[].class, 100), maker.ints(100), next.ints(100));
        stall.complete(null);
        gpu.trimMemory();
        later.forEach(array -> assertArrayEquals(new int[100], array.toArray()));
        if (!way.startsWith("destroyed")) {
            gpu.run(() -> assertEquals(0, cuStreamDestroy(raw)));
        }
    }

    @Test
    void atTheLimitAnAllocationWaitsForClosedArraysAndThenSaysWhoHoldsWhat() throws Exception {
        gpu.limitMemory(10 * MIB);
        gpu.allocate(byte[].class, MIB);
        Scope holder = gpu.scope("report");
        holder.bytes(2 * MIB);
        holder.bytes(2 * MIB);
        Scope slow = gpu.scope();
        CompletableFuture<Void> stall = stall(slow.stream());
        slow.bytes(4 * MIB);
        slow.close();
        Scope asker = gpu.scope();
        CompletableFuture<ByteArray> waiting = CompletableFuture.supplyAsync(() -> asker.bytes(3 * MIB));
        assertThrows(TimeoutException.class, () -> waiting.get(50, TimeUnit.MILLISECONDS));
        stall.complete(null);
        assertEquals(3 * MIB, waiting.get().length());
        CudaException full = assertThrows(CudaException.class, () -> asker.bytes(3 * MIB));
        assertEquals(CUresult.CUDA_ERROR_OUT_OF_MEMORY, full.getCode());
        assertTrue(full.getMessage().endsWith("Requested 3145728 bytes, but Device.limitMemory allows 10485760 in all."
                + " Ferrule's arrays hold 8388608:\n  4194304 bytes in 2 arrays of scope \"report\"\n"
                + "  3145728 bytes in 1 array of scopes without a name\n"
                + "  1048576 bytes in 1 array of the device, outside any scope"), full.getMessage());
        assertWrong("cannot be -1", () -> gpu.limitMemory(-1));
    }

    @Test
    void whatIsPooledBeyondALimitGoesBack() {
        gpu.allocate(byte[].class, 100 * MIB).close();
        try (Scope scope = gpu.scope()) {
            scope.bytes(100 * MIB).get(0);
        }
        gpu.limitMemory(64 * MIB);
        assertTrue(gpu.memoryUsage().pooled() <= 64 * MIB, gpu.memoryUsage().toString());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFullDeviceGetsBackWhatIsPooled(boolean driverPool) {
        ChildJvm.of(Full.class).environment("FERRULE_SIM_MEMORY", "256M").property("ferrule.memory.pool", driverPool)
                .property("ferrule.driver", "sim").output();
    }

    static final class Full {
        private Full() {
        }

        public static void main(String[] args) {
            try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
                gpu.allocate(byte[].class, 240 * MIB);
                Runnable poolTheRest = () -> {
                    gpu.allocate(byte[].class, 12 * MIB).close();
                    assertEquals(12 * MIB, gpu.memoryUsage().pooled());
                    assertEquals(16 * MIB, gpu.freeMemory());
                };
                poolTheRest.run();
                scope.bytes(15 * MIB).close();
                gpu.trimMemory();
                poolTheRest.run();
                gpu.run(() -> assertEquals(0, cuMemAlloc(new CUdeviceptr(), 14 * MIB), "the bindings get it too"));
                assertRefused(CudaException.class, "2097152 of the device's 268435456 are free. Other code and other"
                        + " processes hold 14680064. Ferrule's arrays hold 251658240:", () -> scope.bytes(3 * MIB));
            }
        }
    }

    @Test
    void moreThanASixteenthOfTheDeviceIsNotKept() {
        gpu.allocate(byte[].class, gpu.totalMemory() / 15).close();
        eventually(() -> {
            gpu.allocate(byte[].class, 1).close();
            return gpu.memoryUsage().pooled() < MIB;
        });
    }

    @Test
    void scopesWorkWithoutTheDriversPool() {
        ChildJvm.of(OrderingPropertyTest.class).property("ferrule.memory.pool", false).output();
    }

    @Test
    @NeedsGpu("the simulator has no IPC")
    void anArrayOfTheDeviceHasAnIpcHandle() {
        for (int i = 0; i < 2; i++) {
            try (DeviceArray<int[]> array = gpu.allocate(int[].class, 1000)) {
                gpu.run(() -> assertEquals(0, cuIpcGetMemHandle(new CUipcMemHandle(), array.pointer())));
            }
        }
    }
}
