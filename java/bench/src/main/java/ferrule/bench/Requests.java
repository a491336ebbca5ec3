package ferrule.bench;

import com.sun.management.OperatingSystemMXBean;
import ferrule.Device;
import ferrule.DeviceStream;
import ferrule.FloatArray;
import ferrule.Grid;
import ferrule.Kernel;
import ferrule.Program;
import ferrule.Scope;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdevice;
import jcuda.driver.CUmemPool_attribute;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.JCudaDriver;

/** What a server does for each request, on an idle GPU and beside long kernels. It needs virtual threads. */
final class Requests {
    private static final int FLOATS = 1000;
    private static final int THREADS = 256;
    private static final int BYTES = 4 << 20;
    private static final long BUSY_NANOS = 50_000_000;
    private static final int BURST = 200;
    private static final int ROUNDS = 11;
    private static final int CALLS_TO_COMPILE = 30_000;
    /** No copy, the download or both go through pinned memory, and the wait blocks or polls. The best counts. */
    private static final int NATIVE_WAYS = 6;
    private static final int WAITERS = 1000;

    private final Results results;
    private final Device gpu;
    private final ExecutorService virtual;
    private final Kernel twice;
    private final Kernel busy;
    private final DeviceStream other;
    private final float[] input = new float[FLOATS];
    private final float[] output = new float[FLOATS];

    private Requests(Results results, Device gpu) throws ReflectiveOperationException {
        this.results = results;
        this.gpu = gpu;
        virtual = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Program program = gpu.compile(Gpu.resource("requests.cu"));
        twice = program.kernel("twice");
        busy = program.kernel("busy");
        other = gpu.newStream();
        Arrays.fill(input, 21);
    }

    static void measure(Results results) throws Exception {
        try (Device gpu = Device.open()) {
            Requests requests = new Requests(results, gpu);
            requests.tinyRequests();
            requests.allocations();
            requests.waiters();
        }
    }

    private void request() {
        try (Scope scope = gpu.scope()) {
            FloatArray x = scope.copyOf(input);
            twice.launch(scope, Grid.covering(FLOATS).threads(THREADS), FLOATS, x);
            x.copyTo(output);
        }
    }

    /**
     * Times a burst after an untimed fifth of one. Both end long before the two kernels that another stream may be
     * running.
     */
    private double timed(long busyNanos, Runnable work) {
        for (int i = 0; busyNanos > 0 && i < 2; i++) {
            busy.launch(other, Grid.blocks(1).threads(1), busyNanos);
        }
        Rounds.nanosEach(BURST / 5, work);
        double nanos = Rounds.nanosEach(BURST, work);
        gpu.synchronize();
        return nanos;
    }

    private void tinyRequests() throws Exception {
        long function = Handles.address(twice.handle());
        CUmemoryPool pool = new CUmemoryPool();
        JCudaDriver.cuDeviceGetDefaultMemPool(pool, new CUdevice());
        JCudaDriver.cuMemPoolSetAttribute(pool, CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                Pointer.to(new long[] {Long.MAX_VALUE}));
        try (Scope kept = gpu.scope()) {
            long pinned = kept.allocatePinned(float[].class, FLOATS).address();
            Rounds.nanosEach(CALLS_TO_COMPILE, this::request);
            virtual.submit(() -> Rounds.nanosEach(CALLS_TO_COMPILE, this::request)).get();
            long stream = Handles.address(kept.stream().handle());
            Rounds rounds = new Rounds();
            for (int way = 0; way < NATIVE_WAYS; way++) {
                long up = way % 3 == 2 ? pinned : 0;
                long down = way % 3 == 0 ? 0 : pinned;
                boolean polling = way >= 3;
                IntConsumer requests = count -> Floor.check(Floor.requests(count, function, stream, up, down, polling));
                rounds.add(Row.NATIVE + way, () -> {
                    requests.accept(BURST / 5);
                    return Rounds.nanosEach(1, () -> requests.accept(BURST)) / BURST;
                });
            }
            Map<String, Double> times = rounds.add("idle", () -> timed(0, this::request))
                    .add("virtual", () -> virtual.submit(() -> timed(0, this::request)).get())
                    .add("beside", () -> timed(BUSY_NANOS, this::request)).medians(2, ROUNDS);
            if (output[FLOATS - 1] != 42) {
                throw new IllegalStateException("a request gave " + output[FLOATS - 1]);
            }
            double best = IntStream.range(0, NATIVE_WAYS).mapToDouble(way -> times.get(Row.NATIVE + way)).min()
                    .getAsDouble();
            report("tiny request in a new scope", Row.NATIVE, best, times.get("idle"), 1.25);
            report("the same beside 50 ms kernels", "idle", times.get("idle"), times.get("beside"), 1.5);
            report("the same on a virtual thread", "platform thread", times.get("idle"), times.get("virtual"), 1.5);
        }
    }

    private void allocations() throws Exception {
        try (CuPy cupy = new CuPy(); Scope scope = gpu.scope()) {
            Runnable inScope = () -> scope.bytes(BYTES).close();
            Runnable ofDevice = () -> gpu.allocate(byte[].class, BYTES).close();
            for (int i = 0; i < CALLS_TO_COMPILE / BURST; i++) {
                timed(0, inScope);
                timed(0, ofDevice);
            }
            for (long busyNanos : new long[] {0, BUSY_NANOS}) {
                Map<String, Double> times = new Rounds()
                        .add(CuPy.NAME, () -> cupy.allocate(BURST, BYTES, busyNanos) / (double) BURST)
                        .add("scope", () -> timed(busyNanos, inScope))
                        .add("device", () -> timed(busyNanos, ofDevice)).medians(1, ROUNDS);
                for (String owner : new String[] {"scope", "device"}) {
                    report("allocate and close 4 MiB, " + owner + (busyNanos == 0 ? "" : ", beside 50 ms kernels"),
                            CuPy.NAME, times.get(CuPy.NAME), times.get(owner), 1);
                }
            }
        } catch (IOException e) {
            results.notRun("allocations beside CuPy", e.getMessage());
        }
    }

    /** The time of the whole process's CPUs in one second of waiting, and a request's time after that. */
    private void waiters() throws Exception {
        OperatingSystemMXBean process = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        double[][] samples = new double[3][3];
        for (int round = 0; round < 3; round++) {
            samples[0][round] = Rounds.nanosEach(5 * BURST, this::request);
            busy.launch(other, Grid.blocks(1).threads(1), 1_500_000_000L);
            List<Future<?>> waiters = new ArrayList<>();
            long before = process.getProcessCpuTime();
            for (int i = 0; i < WAITERS; i++) {
                waiters.add(virtual.submit(other::synchronize));
            }
            Thread.sleep(1000);
            samples[1][round] = process.getProcessCpuTime() - before;
            samples[2][round] = Rounds.nanosEach(5 * BURST, this::request);
            for (Future<?> waiter : waiters) {
                waiter.get();
            }
        }
        report("CPU time, 1,000 virtual threads wait for a second", "one core", 1e9, Contest.median(samples[1]), 0.5);
        report("tiny request while they wait", "idle", Contest.median(samples[0]), Contest.median(samples[2]), 1.5);
    }

    private void report(String work, String reference, double its, double ours, double target) {
        Map<String, Double> values = new LinkedHashMap<>();
        values.put(reference, its);
        values.put(Row.FERRULE, ours);
        results.add(new Row(work, reference, Target.times(target), values));
    }
}
