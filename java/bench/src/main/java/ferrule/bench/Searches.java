package ferrule.bench;

import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE;

import ferrule.Device;
import ferrule.Float16Array;
import ferrule.FloatArray;
import ferrule.Matrix;
import ferrule.Scope;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.CudaException;

/**
 * The requests of the example {@code VectorSearch}, from many threads. Each reads all vectors once, so the memory's
 * bandwidth bounds their rate. It needs virtual threads.
 */
final class Searches {
    private static final int VECTORS = 1_000_000;
    private static final int WIDTH = 384;
    private static final int BEST = 10;
    private static final int QUERIES = 64;
    private static final int REQUESTS = 2000;
    private static final int ROUNDS = 5;
    private static final int PLATFORM_THREADS = 8;
    private static final int VIRTUAL_THREADS = 200;
    private static final String BOUND = "peak bandwidth";

    private final Device gpu;
    private final Matrix<Float16Array> vectors;
    /** Copies of some of the vectors, each of which must find itself. */
    private final float[][] queries = new float[QUERIES][];

    private Searches(Device gpu, Scope scope) {
        this.gpu = gpu;
        vectors = Matrix.of(scope.float16s((long) VECTORS * WIDTH), VECTORS, WIDTH);
        scope.fillNormal(vectors.array(), 1);
        for (int query = 0; query < QUERIES; query++) {
            queries[query] = vectors.array().slice(rowOf(query) * WIDTH, (rowOf(query) + 1) * WIDTH).toFloatArray();
        }
    }

    static void measure(Results results) throws Exception {
        ExecutorService virtual = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor")
                .invoke(null);
        ExecutorService platform = Executors.newFixedThreadPool(PLATFORM_THREADS);
        try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
            try {
                scope.multiply(Matrix.of(scope.floats(1), 1, 1), scope.floats(1));
            } catch (UnsatisfiedLinkError | CudaException e) {
                results.notRun("vector search", e.getMessage().split("\n")[0]);
                return;
            }
            Searches searches = new Searches(gpu, scope);
            double bound = (double) VECTORS * WIDTH * Short.BYTES / bytesInNanosecond(gpu);
            new Rounds().add(PLATFORM_THREADS + " platform threads", () -> searches.serve(platform, PLATFORM_THREADS))
                    .add(VIRTUAL_THREADS + " virtual threads", () -> searches.serve(virtual, VIRTUAL_THREADS))
                    .medians(2, ROUNDS).forEach((threads, nanos) -> {
                        Map<String, Double> values = new LinkedHashMap<>();
                        values.put(BOUND, bound);
                        values.put(Row.FERRULE, nanos);
                        results.add(new Row("top 10 of 1M x 384 float16, " + threads, BOUND, Target.rate(0.8), values));
                    });
        } finally {
            platform.shutdown();
            virtual.shutdown();
        }
    }

    /** The clock is in kHz and the width in bits, and memory moves data on both edges of its clock. */
    private static double bytesInNanosecond(Device gpu) {
        return 2.0 * gpu.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e6
                * gpu.attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / Byte.SIZE;
    }

    private static long rowOf(int query) {
        return (query + 1L) * VECTORS / QUERIES - 1;
    }

    /** Returns the nanoseconds from one finished request to the next. */
    private double serve(ExecutorService executor, int threads) throws Exception {
        AtomicInteger left = new AtomicInteger(REQUESTS);
        List<Future<?>> clients = new ArrayList<>();
        long start = System.nanoTime();
        for (int i = 0; i < threads; i++) {
            clients.add(executor.submit(() -> {
                for (int request = left.decrementAndGet(); request >= 0; request = left.decrementAndGet()) {
                    search(request % QUERIES);
                }
            }));
        }
        for (Future<?> client : clients) {
            client.get();
        }
        return (System.nanoTime() - start) / (double) REQUESTS;
    }

    private void search(int query) {
        try (Scope scope = gpu.scope()) {
            FloatArray scores = scope.floats(VECTORS);
            scope.multiply(vectors, scope.float16s(queries[query]), scores);
            long best = scope.topK(scores, BEST).indexes().toArray()[0];
            if (best != rowOf(query)) {
                throw new IllegalStateException("vector " + rowOf(query) + " found " + best + " and not itself");
            }
        }
    }
}
