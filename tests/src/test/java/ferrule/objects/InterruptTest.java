package ferrule.objects;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.DeviceStream;
import ferrule.Kernel;
import ferrule.internal.core.Waits;
import ferrule.testing.ChildJvm;
import ferrule.testing.Jdks;
import ferrule.testing.VirtualThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Outside a scope an interrupt ends no wait, makes none spin, and stays set. */
class InterruptTest extends OnDevice {
    @Test
    void trimmingSleepsWhileItWaitsForAStream() throws Exception {
        DeviceStream stream = gpu.newStream();
        CompletableFuture<Void> stall = stall(stream);
        CompletableFuture<Boolean> stillSet = new CompletableFuture<>();
        DeviceArray<int[]> array = gpu.allocate(int[].class, 1);
        array.fill(stream, 1);
        array.close();
        Thread trimmer = new Thread(() -> {
            Thread.currentThread().interrupt();
            gpu.trimMemory();
            stillSet.complete(Thread.interrupted());
        });
        trimmer.start();
        assertTimeoutPreemptively(Duration.ofSeconds(20), () -> Waits.until(
                () -> trimmer.getState() == Thread.State.TIMED_WAITING && !trimmer.isInterrupted(), 1000));
        stall.complete(null);
        assertTrue(stillSet.get());
    }

    @Test
    void anInterruptedThreadCompiles() {
        Thread.currentThread().interrupt();
        try {
            assertEquals(4, answer(gpu, gpu.compile("__global__ void answer(int *out) { *out = 4; }")));
        } finally {
            assertTrue(Thread.interrupted());
        }
    }

    @Test
    void cancelledRequestsStopNoOtherVirtualThread() throws IOException {
        ChildJvm.of(Server.class).javaHome(Jdks.from24()).option("-Djdk.virtualThreadScheduler.parallelism=2").output();
    }

    static final class Server {
        private static final int CLIENTS = 100;
        private static final int REQUESTS = 8;
        private static final int LAUNCHES = 20;

        private Server() {
        }

        public static void main(String[] args) throws Exception {
            ExecutorService threads = VirtualThreads.executor();
            AtomicInteger right = new AtomicInteger();
            AtomicInteger started = new AtomicInteger();
            try (Device device = Device.open()) {
                Kernel add = device.compile(SOURCE).kernel("add");
                List<Future<?>> clients = new ArrayList<>();
                for (int i = 0; i < CLIENTS; i++) {
                    Random random = new Random(i);
                    clients.add(threads.submit(() -> client(threads, random, () -> {
                        started.incrementAndGet();
                        right.addAndGet(request(device, add) == LAUNCHES ? 1 : 0);
                    })));
                }
                for (Future<?> client : clients) {
                    client.get();
                }
                threads.shutdown();
                assertTrue(threads.awaitTermination(1, TimeUnit.MINUTES));
            }
            assertEquals(started.get(), right.get(), "requests with the right result");
        }

        private static Void client(ExecutorService threads, Random random, Runnable request) throws Exception {
            for (int i = 0; i < REQUESTS; i++) {
                Future<?> answer = threads.submit(request);
                if (random.nextInt(4) == 0) {
                    Thread.sleep(random.nextInt(3));
                    answer.cancel(true);
                } else {
                    answer.get();
                }
            }
            return null;
        }

        private static int request(Device device, Kernel add) {
            try (DeviceStream stream = device.newStream(); DeviceArray<int[]> sum = device.allocate(int[].class, 1)) {
                for (int i = 0; i < LAUNCHES; i++) {
                    add.launch(stream, ONE, sum, 1);
                }
                stream.synchronize();
                return sum.toArray()[0];
            }
        }
    }
}
