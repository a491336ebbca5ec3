package ferrule.objects;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Event;
import ferrule.Graph;
import ferrule.Kernel;
import ferrule.PinnedArray;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.Jdks;
import ferrule.testing.TestDevice;
import ferrule.testing.VirtualThreads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.Test;

class DeviceTest extends OnDevice {
    @Test
    void aDeviceDescribesItself() {
        assertEquals(0, gpu.ordinal());
        assertEquals(TestDevice.isGpu(), !gpu.name().equals("Ferrule simulator (no GPU)"), gpu.name());
        assertTrue(gpu.freeMemory() > 0 && gpu.freeMemory() <= gpu.totalMemory());
        assertWrong("no device " + Device.count(), () -> Device.open(Device.count()));
        assertWrong("no device -1", () -> Device.open(-1));
    }

    @Test
    void closingReleasesWhatItOwnsAndLeavesTheOtherDevice() {
        DeviceArray<int[]> survivor = gpu.allocate(int[].class, 1);
        int tracked = Lifetimes.count();
        Device other = Device.open();
        Kernel add = other.compile(SOURCE).kernel("add");
        DeviceArray<int[]> array = other.allocate(int[].class, 1);
        PinnedArray<int[]> pinned = other.allocatePinned(int[].class, 1);
        DeviceStream stream = other.newStream();
        Event event = stream.record();
        Graph graph = other.capture(into -> add.launch(into, ONE, array, 1));
        Pointer pointer = array.pointer();
        add.launch(stream, ONE, survivor, 42);
        other.close();
        other.close();
        assertEquals(tracked, Lifetimes.count(), "modules, streams, events, graphs and pinned memory");
        assertWrong("has 0 bytes", () -> gpu.wrap(pointer, int[].class, 1));
        assertRefused(IllegalStateException.class, "The array is closed, because its device is", array::toArray);
        assertClosed(pinned::asByteBuffer);
        assertClosed(stream::synchronize);
        assertClosed(event::synchronize);
        assertClosed(graph::launch);
        assertClosed(() -> add.launch(ONE, survivor, 1));
        assertClosed(() -> other.copyOf(new int[1]));
        assertClosed(() -> other.run(() -> fail("must not run")));
        assertArrayEquals(new int[] {42}, survivor.toArray());
    }

    @Test
    void poolThreadsShareADevice() throws Exception {
        Stress.run(Executors.newFixedThreadPool(6), 60, gpu);
    }

    @Test
    void virtualThreadsShareADevice() throws IOException {
        ChildJvm.of(Stress.class).javaHome(Jdks.from24()).environment("FERRULE_SIM_DEVICES", "2")
                .option("-Djdk.virtualThreadScheduler.parallelism=3").output();
    }

    static final class Stress {
        private Stress() {
        }

        public static void main(String[] args) throws Exception {
            try (Device first = Device.open(); Device last = Device.open(Device.count() - 1)) {
                run(VirtualThreads.executor(), 300, first, last);
            }
        }

        static void run(ExecutorService threads, int tasks, Device... devices) throws Exception {
            List<Future<?>> results = new ArrayList<>();
            for (Device device : devices) {
                Kernel add = device.compile(SOURCE).kernel("add");
                for (int i = 0; i < tasks / devices.length; i++) {
                    int start = i;
                    results.add(threads.submit(() -> task(device.ordinal(), add, start)));
                }
            }
            threads.shutdown();
            for (Future<?> result : results) {
                result.get();
            }
        }

        private static Void task(int ordinal, Kernel add, int start) throws InterruptedException {
            try (Device device = Device.open(ordinal)) {
                DeviceArray<int[]> counter = device.copyOf(new int[] {start});
                DeviceStream stream = device.newStream();
                for (int i = 0; i < 3; i++) {
                    Thread.sleep(1);
                    add.launch(stream, ONE, counter, 1);
                }
                device.capture(into -> {
                    assertDoesNotThrow(() -> Thread.sleep(1));
                    add.launch(into, ONE, counter, 10);
                }).launch(stream);
                device.run(() -> {
                    assertDoesNotThrow(() -> Thread.sleep(1));
                    assertEquals(device.handle(), current());
                });
                assertWrong("overlap", () -> counter.copyFrom(counter));
                assertEquals(start + 13, stream.completion().thenApply(done -> counter.toArray()).join()[0]);
            }
            assertEquals(new CUcontext(), current(), "no context is left on any thread");
            return null;
        }
    }

    /** The simulator faults on any access to freed memory, and the fault would fail the last line. */
    @Test
    void closingRacesSafelyWithLaunches() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        for (int round = 0; round < 30; round++) {
            Device device = Device.open();
            Kernel add = device.compile(SOURCE).kernel("add");
            DeviceArray<int[]> counter = device.allocate(int[].class, 1);
            CountDownLatch running = new CountDownLatch(2);
            List<Future<?>> launchers = new ArrayList<>();
            for (DeviceStream stream : new DeviceStream[] {device.newStream(), gpu.defaultStream()}) {
                launchers.add(threads.submit(() -> assertClosed(() -> {
                    add.launch(stream, ONE, counter, 1);
                    running.countDown();
                    while (true) {
                        add.launch(stream, ONE, counter, 1);
                        Thread.yield();
                    }
                })));
            }
            running.await();
            (round % 2 == 0 ? counter : device).close();
            for (Future<?> launcher : launchers) {
                launcher.get();
            }
            device.close();
        }
        threads.shutdown();
        assertDoesNotThrow(gpu::synchronize);
    }

    @Test
    void aResetAndAKernelFaultGiveExceptions() {
        ChildJvm.of(Disasters.class).output();
    }

    static final class Disasters {
        private Disasters() {
        }

        public static void main(String[] args) {
            Device before = Device.open();
            DeviceArray<int[]> lost = before.allocate(int[].class, 1);
            assertEquals(0, cuDevicePrimaryCtxReset(TestDevice.device()));
            Device device = Device.open();
            DeviceArray<int[]> fresh = device.copyOf(new int[] {7});
            assertRefused(IllegalStateException.class, "reset or destroyed", lost::toArray);
            before.close();
            assertArrayEquals(new int[] {7}, fresh.toArray(), "closing freed nothing at the old address");

            DeviceStream stream = device.newStream();
            device.compile(SOURCE).kernel("add").launch(stream, ONE, 0L, 1);
            for (int i = 0; i < 2; i++) {
                CompletableFuture<Void> future = stream.completion();
                assertFault(assertThrows(ExecutionException.class, () -> future.get(30, TimeUnit.SECONDS)).getCause());
            }
            assertFault(assertThrows(CudaException.class, fresh::toArray));
            assertFault(assertThrows(CudaException.class, device::close));
            device.close();
            assertClosed(fresh::toArray);
        }

        private static void assertFault(Throwable thrown) {
            assertEquals(CUresult.CUDA_ERROR_ILLEGAL_ADDRESS, ((CudaException) thrown).getCode(), thrown.toString());
        }
    }

    @Test
    @HostOnly
    void twoGpusOnADriverOlderThanNvrtc() {
        ChildJvm.of(TwoGpus.class).environment("FERRULE_SIM_DEVICES", "2")
                .environment("FERRULE_SIM_DRIVER_VERSION", "12.4").output();
    }

    static final class TwoGpus {
        private TwoGpus() {
        }

        public static void main(String[] args) {
            try (Device first = Device.open(0); Device second = Device.open(1)) {
                Kernel add = first.compile(SOURCE).kernel("add");
                DeviceArray<int[]> here = first.copyOf(new int[] {40});
                DeviceArray<int[]> there = second.allocate(int[].class, 1);
                add.launch(first.newStream(), ONE, here, 2);
                there.copyFrom(here);
                second.defaultStream().waitFor(first.defaultStream());
                assertArrayEquals(new int[] {42}, there.toArray());
                assertWrong("belongs to device 1, but is used on device 0", () -> add.launch(ONE, there, 1));
                assertWrong("The program belongs to device 0", () -> add.launch(second.newStream(), ONE, there, 1));
            }
            int[] active = {1};
            cuDevicePrimaryCtxGetState(TestDevice.device(), new int[1], active);
            assertEquals(0, active[0], "the last device released the context");
        }
    }
}
