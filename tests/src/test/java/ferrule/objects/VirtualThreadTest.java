package ferrule.objects;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceStream;
import ferrule.Event;
import ferrule.IntArray;
import ferrule.Kernel;
import ferrule.Scope;
import ferrule.testing.ChildJvm;
import ferrule.testing.Jdks;
import ferrule.testing.VirtualThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import jcuda.driver.CUcontext;
import org.junit.jupiter.api.Test;

class VirtualThreadTest {
    @Test
    void theyParkForWaitsAndRunTheirOwnCode() throws IOException {
        ChildJvm.of(VirtualThreadTest.class).javaHome(Jdks.from24())
                .option("-Djdk.virtualThreadScheduler.parallelism=2").output();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService threads = VirtualThreads.executor();
        try (Device gpu = Device.open()) {
            waitersHoldNoThread(gpu, threads);
            List<Future<?>> actions = new ArrayList<>();
            CountDownLatch allInside = new CountDownLatch(20);
            for (int i = 0; i < 20; i++) {
                actions.add(threads.submit(() -> actionStaysOnItsThread(gpu, allInside)));
            }
            for (Future<?> action : actions) {
                action.get(20, TimeUnit.SECONDS);
            }
        }
    }

    private static void waitersHoldNoThread(Device gpu, ExecutorService threads) throws Exception {
        Kernel add = gpu.compile(OnDevice.SOURCE).kernel("add");
        DeviceStream stalled = gpu.newStream();
        CompletableFuture<Void> stall = new CompletableFuture<>();
        gpu.run(() -> assertEquals(0, cuLaunchHostFunc(stalled.handle(), data -> stall.join(), null)));
        Event event = stalled.record();
        int before = Thread.getAllStackTraces().size();
        List<Future<?>> waiters = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            waiters.add(threads.submit(i % 10 == 0 ? (Runnable) event::synchronize : stalled::synchronize));
        }
        assertEquals(3, threads.submit(() -> {
            assertFalse(stalled.await(Duration.ofMillis(200)));
            try (Scope scope = gpu.scope()) {
                IntArray counter = scope.copyOf(new int[] {1});
                add.launch(scope, OnDevice.ONE, counter, 2);
                return counter.get(0);
            }
        }).get(20, TimeUnit.SECONDS));
        assertTrue(Thread.getAllStackTraces().size() < before + 10, Thread.getAllStackTraces().keySet().toString());
        assertTrue(waiters.stream().noneMatch(Future::isDone));
        stall.complete(null);
        for (Future<?> waiter : waiters) {
            waiter.get(20, TimeUnit.SECONDS);
        }
    }

    /** More actions than carriers are inside at once, and each may wake on another carrier. */
    private static Void actionStaysOnItsThread(Device gpu, CountDownLatch allInside) {
        Thread caller = Thread.currentThread();
        CUcontext current = new CUcontext();
        gpu.run(() -> {
            assertSame(caller, Thread.currentThread());
            allInside.countDown();
            assertDoesNotThrow(() -> allInside.await());
            try (Scope scope = gpu.scope()) {
                scope.run(stream -> {
                    for (int i = 0; i < 20; i++) {
                        assertSame(caller, Thread.currentThread());
                        assertDoesNotThrow(() -> Thread.sleep(1));
                        cuCtxGetCurrent(current);
                        assertEquals(gpu.handle(), current);
                    }
                });
            }
        });
        gpu.capture(stream -> assertSame(caller, Thread.currentThread())).close();
        cuCtxGetCurrent(current);
        assertEquals(new CUcontext(), current);
        return null;
    }
}
