package ferrule.safety;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.driver.context.InFlight;
import ferrule.internal.lifetime.Callbacks;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.testing.Kernels;
import ferrule.testing.Resident;
import ferrule.testing.TestDevice;
import ferrule.testing.VirtualThreads;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUstream;

/** Many threads mix allocations, copies, launches and callbacks under forced collections, and verify every result. */
final class Soak {
    private static final String SOURCE = "extern \"C\" __global__ void add(int n, int* p, int by) {"
            + " int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] += by; }";
    static final int PHASES = 6;
    /** The JIT, the pools and the allocators first grow to their working size. */
    static final int WARM_PHASES = 2;
    private static final long MOST_GROWTH_KIB = 48 * 1024;
    private static final AtomicLong ROUNDS = new AtomicLong();

    private static CUcontext context;
    private static CUfunction kernel;

    private Soak() {
    }

    /** Arguments: {@code platform THREADS SECONDS}, or {@code virtual THREADS}. */
    public static void main(String[] arguments) throws Exception {
        setExceptionsEnabled(true);
        cuInit(0);
        context = TestDevice.context();
        cuCtxSetCurrent(context);
        kernel = Kernels.function(SOURCE, "add");
        boolean virtual = arguments[0].equals("virtual");
        int threads = Integer.parseInt(arguments[1]);
        ExecutorService pool = virtual ? VirtualThreads.executor() : Executors.newFixedThreadPool(threads);
        long[] warm = null;
        try {
            for (int phase = 1; phase <= PHASES; phase++) {
                runPhase(pool, threads, virtual ? 0 : Long.parseLong(arguments[2]) * 1_000_000_000 / PHASES, phase);
                long[] now = measure();
                System.out.printf("%d rounds: resident %d KiB, tracked %d, callbacks %d, in flight %d%n",
                        ROUNDS.get(), now[0], now[1], now[2], now[3]);
                warm = phase <= WARM_PHASES ? now : warm;
                assertTrue(now[0] - warm[0] < MOST_GROWTH_KIB, "native memory grows");
                assertEquals(warm[1], now[1], "tracked objects");
                assertEquals(0, now[2] + now[3], "callbacks and memory in flight");
            }
        } finally {
            pool.shutdownNow();
        }
    }

    private static void runPhase(ExecutorService pool, int threads, long nanos, int phase) throws Exception {
        long end = System.nanoTime() + nanos;
        List<Future<?>> work = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            Random random = new Random(100_000L * phase + thread);
            work.add(pool.submit(() -> {
                do {
                    // Now and then large enough for the staged path.
                    round(random, 1 + random.nextInt(nanos == 0 ? 16 : random.nextInt(50) == 0 ? 1 << 20 : 4096));
                } while (System.nanoTime() < end);
            }));
        }
        for (Future<?> each : work) {
            while (!each.isDone()) {
                System.gc();
                Thread.sleep(nanos == 0 ? 300 : 100);
            }
            each.get();
        }
    }

    private static void round(Random random, int count) {
        cuCtxSetCurrent(context);
        int[] input = random.ints(count).toArray();
        int by = random.nextInt();
        long bytes = 4L * count;
        CUdeviceptr device = new CUdeviceptr();
        CUstream stream = new CUstream();
        Pointer pinned = new Pointer();
        cuMemAlloc(device, bytes);
        cuStreamCreate(stream, 0);
        int way = random.nextInt(4);
        IntBuffer output;
        if (way == 0) {
            cuMemAllocHost(pinned, bytes);
            output = pinned.getByteBuffer().asIntBuffer();
        } else {
            output = way == 1 ? direct(bytes) : IntBuffer.allocate(count);
        }
        if (random.nextBoolean()) {
            cuMemcpyHtoD(device, Pointer.to(input), bytes);
        } else {
            cuMemcpyHtoDAsync(device, Pointer.to(random.nextBoolean() ? IntBuffer.wrap(input)
                    : direct(bytes).put(input)), bytes, stream);
        }
        cuLaunchKernel(kernel, (count + 15) / 16, 1, 1, 16, 1, 1, 0, stream, Kernels.arguments(count, device, by),
                null);
        AtomicInteger calls = new AtomicInteger();
        cuLaunchHostFunc(stream, data -> calls.addAndGet(((byte[]) data).clone().length), new byte[100]);
        cuStreamAddCallback(stream, (same, status, data) -> calls.addAndGet(status + 1), null, 0);
        if (way == 3) {
            cuMemcpyDtoH(Pointer.to(output), device, bytes);
        } else {
            cuMemcpyDtoHAsync(Pointer.to(output), device, bytes, stream);
        }
        cuStreamSynchronize(stream);
        assertEquals(101, calls.get());
        for (int i = 0; i < count; i++) {
            assertEquals(input[i] + by, output.get(i));
        }
        cuMemFreeHost(pinned);
        cuStreamDestroy(stream);
        cuMemFree(device);
        ROUNDS.incrementAndGet();
    }

    private static IntBuffer direct(long bytes) {
        return ByteBuffer.allocateDirect((int) bytes).order(ByteOrder.nativeOrder()).asIntBuffer();
    }

    private static long[] measure() throws Exception {
        for (int i = 0; i < 200 && (i < 3 || InFlight.count() + Callbacks.count() > 0); i++) {
            System.gc();
            Thread.sleep(20);
        }
        // The JVM answers with a thread dump, which ends with its count of JNI references.
        new ProcessBuilder("sh", "-c", "kill -QUIT $PPID; sleep 0.3").start().waitFor();
        return new long[] {Resident.bytes() / 1024, Lifetimes.count(), Callbacks.count(), InFlight.count()};
    }
}
