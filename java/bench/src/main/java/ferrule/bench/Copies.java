package ferrule.bench;

import static jcuda.driver.JCudaDriver.cuMemAllocHost;

import java.util.Map;
import java.util.Optional;
import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import org.openjdk.jmh.runner.RunnerException;

/** Blocking copies of {@code float[]} in every size, beside native copies of pageable and of pinned memory. */
final class Copies {
    static final String TO_DEVICE = "to device";
    static final String FROM_DEVICE = "from device";
    static final long SMALLEST = 1L << 10;
    static final long LARGEST = 1L << 30;

    private static final long HEADLINE = 256L << 20;

    private final JCudaApiCalls ferrule = new JCudaApiCalls(Gpu.ptx(), LARGEST);
    private final long device = Handles.address(ferrule.data);
    private final long pageable = Floor.allocate(LARGEST);
    private final long pinned;
    private final Optional<Calls.WithArrays> jcuda;
    private final Results results;
    private final boolean headline;

    /** The headline run adds JCuda, and a row that compares one size with pinned memory. */
    private Copies(Results results, boolean headline) {
        this.results = results;
        this.headline = headline;
        jcuda = headline ? Peers.jcuda(results, HEADLINE) : Optional.empty();
        Pointer memory = new Pointer();
        cuMemAllocHost(memory, LARGEST);
        pinned = Handles.address(memory);
    }

    static void onAllCores(Results results) throws RunnerException {
        new Copies(results, true).sweep();
    }

    static void onTwoCores(Results results) throws RunnerException {
        new Copies(results, false).sweep();
    }

    /** Random, because untouched and zero pages can be quicker than real data. */
    static float[] randomArray(long bytes) {
        float[] array = new float[(int) (bytes / Sizeof.FLOAT)];
        Random random = new Random(bytes);
        int filled = Math.min(array.length, 100_003);
        for (int i = 0; i < filled; i++) {
            array[i] = random.nextFloat();
        }
        for (; filled < array.length; filled *= 2) {
            System.arraycopy(array, 0, array, filled, Math.min(filled, array.length - filled));
        }
        return array;
    }

    private void sweep() throws RunnerException {
        float[] smallest = randomArray(SMALLEST);
        // For the JIT compiler.
        ferrule.toDevice(8000, smallest);
        ferrule.fromDevice(8000, smallest);
        for (long bytes = SMALLEST; bytes <= LARGEST; bytes *= 4) {
            float[] array = randomArray(bytes);
            ferrule.toDevice(1, array);
            Floor.check(Floor.fromDevice(1, pageable, device, bytes));
            Floor.check(Floor.fromDevice(1, pinned, device, bytes));
            measure(true, array, bytes);
            measure(false, array, bytes);
        }
    }

    private void measure(boolean up, float[] array, long bytes) throws RunnerException {
        int burst = (int) Math.max(1, Math.min(20, (32 << 20) / bytes));
        int rounds = bytes <= 1 << 20 ? 31 : bytes <= HEADLINE ? 9 : 3;
        Contest contest = new Contest(burst, bytes < HEADLINE ? 2 : 0, rounds)
                .add(Row.PAGEABLE, count -> copy(up, count, pageable, bytes))
                .add(Row.FERRULE, count -> copy(up, count, ferrule, array))
                .add(Row.PINNED, count -> copy(up, count, pinned, bytes));
        if (jcuda.isPresent() && bytes <= HEADLINE) {
            contest.add(Row.JCUDA, count -> copy(up, count, jcuda.get(), array));
        }
        Map<String, Double> values = contest.medians();
        String direction = up ? TO_DEVICE : FROM_DEVICE;
        if (headline && bytes == HEADLINE) {
            results.add(new Row(Units.size(bytes) + " array " + direction, Row.PINNED, Target.times(1.5), values));
        }
        values.put(Row.BYTES, (double) bytes);
        String work = "arrays " + direction + ", " + Runtime.getRuntime().availableProcessors() + " cores";
        results.add(new Row(work, Row.PAGEABLE, Target.times(1.15), values));
    }

    private void copy(boolean up, int count, long host, long bytes) {
        Floor.check(up ? Floor.toDevice(count, device, host, bytes) : Floor.fromDevice(count, host, device, bytes));
    }

    private static void copy(boolean up, int count, Calls.WithArrays binding, float[] array) {
        if (up) {
            binding.toDevice(count, array);
        } else {
            binding.fromDevice(count, array);
        }
    }
}
