package ferrule.objects;

import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.Event;
import ferrule.Grid;
import ferrule.IntArray;
import ferrule.Kernel;
import ferrule.Program;
import ferrule.Scope;
import ferrule.testing.ChildJvm;
import ferrule.testing.Jdks;
import ferrule.testing.Resident;
import ferrule.testing.TestDevice;
import ferrule.testing.VirtualThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * A thousand clients on virtual threads share a table that changes, cancel requests, and run the device out of memory.
 */
@Tag("soak")
@EnabledOnOs(value = OS.LINUX, disabledReason = "reads the resident size from /proc")
class ScopeSoakTest {
    private static final int CLIENTS = 1000;
    private static final int TABLE = 256;
    private static final long ROOM = 768 << 20;
    private static final String SOURCE = String.join("\n",
            "extern \"C\" __global__ void apply(int *x, const int *table, int *end) {",
            "    x[threadIdx.x] += table[threadIdx.x] + *end;",
            "    __syncthreads();",
            "    *end = -1;",
            "}",
            "extern \"C\" __global__ void advance(int *table) { table[threadIdx.x]++; }",
            "extern \"C\" __global__ void pause() { __nanosleep(1000000); }");

    private static final AtomicLong VERIFIED = new AtomicLong();
    private static final AtomicLong CANCELLED = new AtomicLong();
    private static final AtomicLong REFUSED = new AtomicLong();
    private static final AtomicInteger ADVANCES_BEGUN = new AtomicInteger();
    private static final AtomicInteger ADVANCES_QUEUED = new AtomicInteger();
    private static final AtomicReference<Throwable> FAILURE = new AtomicReference<>();

    private static Device gpu;
    private static Kernel apply;
    private static Kernel advance;
    private static Kernel pause;
    private static DeviceArray<int[]> table;

    @Test
    void everyResultIsRightAndMemoryIsFlat() throws IOException {
        System.out.print(ChildJvm.of(ScopeSoakTest.class, TestDevice.isGpu() ? "10" : "3").javaHome(Jdks.from24())
                .option("-Xms512m").option("-Xmx512m").option("-XX:+AlwaysPreTouch")
                // Or a collection leaves megabytes of dead objects in place.
                .option("-XX:MarkSweepAlwaysCompactCount=1")
                .environment("MALLOC_MMAP_THRESHOLD_", "131072").timeout(Duration.ofMinutes(4)).output());
    }

    public static void main(String[] args) throws Exception {
        int requests = Integer.parseInt(args[0]);
        try (Device device = Device.open()) {
            gpu = device;
            Program program = gpu.compile(SOURCE);
            apply = program.kernel("apply");
            advance = program.kernel("advance");
            pause = program.kernel("pause");
            table = gpu.allocate(int[].class, TABLE);
            useEveryStream();
            serve(1);
            gpu.trimMemory();
            // Memory that is never touched, so that the simulator's takes no room on the host.
            gpu.run(() -> assertEquals(0, JCudaDriver.cuMemAlloc(new CUdeviceptr(), gpu.freeMemory() - ROOM)));
            serve(requests);
            long[] first = serve(requests);
            long[] last = serve(9 * requests);
            assertTrue(VERIFIED.get() > 5L * requests * CLIENTS && CANCELLED.get() > 0 && REFUSED.get() > 0);
            assertEquals(first[0], last[0], "device memory in use");
            assertTrue(last[1] - first[1] < 4 << 20, "the heap has grown");
            assertTrue(last[2] - first[2] < 48 << 20, "the process has grown");
        }
    }

    /**
     * The driver has tables that grow with the most streams and events that have been in use at once. How many those
     * become in a run is up to its timing, so the most that the clients can need come first.
     */
    private static void useEveryStream() {
        List<Scope> scopes = Stream.generate(gpu::scope).limit(2 * CLIENTS).collect(Collectors.toList());
        List<Event> events = new ArrayList<>();
        for (Scope scope : scopes) {
            for (int i = 0; i < 2; i++) {
                scope.ints(1).close();
                events.add(scope.stream().record());
            }
        }
        events.forEach(Event::close);
        scopes.forEach(Scope::close);
    }

    /** Returns the device memory in use, the heap in use and the resident size. */
    private static long[] serve(int requests) throws Exception {
        ExecutorService threads = VirtualThreads.executor();
        List<Future<?>> clients = new ArrayList<>();
        for (int i = 0; i < CLIENTS; i++) {
            Random random = new Random(VERIFIED.get() + i);
            clients.add(threads.submit(() -> client(threads, random, requests)));
        }
        for (Future<?> client : clients) {
            client.get();
        }
        threads.shutdown();
        assertTrue(threads.awaitTermination(1, TimeUnit.MINUTES));
        if (FAILURE.get() != null) {
            throw new AssertionError(FAILURE.get());
        }
        gpu.trimMemory();
        System.gc();
        long[] memory = {gpu.memoryUsage().inUse(),
                Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory(),
            Resident.bytes()};
        System.out.printf("%d verified, %d cancelled, %d refused: device %d, heap %d KiB, resident %d KiB%n",
                VERIFIED.get(), CANCELLED.get(), REFUSED.get(), memory[0], memory[1] >> 10, memory[2] >> 10);
        return memory;
    }

    private static Void client(ExecutorService threads, Random random, int requests) throws Exception {
        for (int i = 0; i < requests; i++) {
            int seed = random.nextInt();
            Future<?> answer = threads.submit(() -> request(new Random(seed)));
            if (random.nextInt(8) == 0) {
                Thread.sleep(random.nextInt(3));
                answer.cancel(true);
            } else {
                answer.get();
            }
        }
        return null;
    }

    private static void request(Random random) {
        try (Scope scope = gpu.scope()) {
            if (random.nextInt(200) == 0) {
                ADVANCES_BEGUN.incrementAndGet();
                advance.launch(scope, Grid.blocks(1).threads(TABLE), table);
                ADVANCES_QUEUED.incrementAndGet();
            }
            int[] values = random.ints(TABLE, 0, 1000).toArray();
            int length = random.nextInt(500) == 0 ? (int) (ROOM / 4) : random.nextInt(100) == 0 ? 4 << 20 : 4096;
            DeviceArray<int[]> scratch = scope.ints(length).slice(length - 1, length);
            IntArray x = scope.copyOf(values);
            int least = ADVANCES_QUEUED.get();
            apply.launch(scope, Grid.blocks(1).threads(TABLE), x, table, scratch);
            int most = ADVANCES_BEGUN.get();
            if (random.nextInt(10) == 0) {
                scope.run(stream -> JCudaDriver.cuMemsetD32Async(scratch.pointer(), -1, 1, stream));
            }
            // A GPU is so quick that a client's cancellation seldom finds its request under way.
            if (random.nextInt(50) == 0) {
                pause.launch(scope, Grid.blocks(1).threads(1));
                Thread.currentThread().interrupt();
            }
            int[] result = x.toArray();
            int version = result[0] - values[0];
            assertTrue(least <= version && version <= most, least + " <= " + version + " <= " + most);
            assertArrayEquals(Arrays.stream(values).map(value -> value + version).toArray(), result);
            VERIFIED.incrementAndGet();
        } catch (CancellationException e) {
            CANCELLED.incrementAndGet();
        } catch (RuntimeException | Error e) {
            if (e instanceof CudaException && ((CudaException) e).getCode() == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
                REFUSED.incrementAndGet();
            } else {
                FAILURE.compareAndSet(null, e);
            }
        }
    }
}
