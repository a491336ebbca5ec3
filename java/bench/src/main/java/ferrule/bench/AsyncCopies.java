package ferrule.bench;

import java.util.Map;
import java.util.Optional;
import org.openjdk.jmh.runner.RunnerException;

/** {@code cudaMemcpyAsync} of {@code float[]} in every size, beside JCuda. */
final class AsyncCopies {
    private static final long LARGEST = 256L << 20;

    private AsyncCopies() {
    }

    static void measure(Results results) throws RunnerException {
        Optional<Calls.WithArrays> jcuda = Peers.jcuda(results, LARGEST);
        if (!jcuda.isPresent()) {
            return;
        }
        Calls.WithArrays ferrule = new JCudaApiCalls(Gpu.ptx(), LARGEST);
        for (long bytes = Copies.SMALLEST; bytes <= LARGEST; bytes *= 2) {
            float[] array = Copies.randomArray(bytes);
            int burst = (int) Math.max(1, Math.min(40, (32 << 20) / bytes));
            for (boolean up : new boolean[] {true, false}) {
                Contest contest = new Contest(burst, 2, bytes <= 2 << 20 ? 31 : 7)
                        .add(Row.JCUDA, count -> jcuda.get().copyInStream(count, array, up))
                        .add(Row.FERRULE, count -> ferrule.copyInStream(count, array, up));
                Map<String, Double> values = (bytes == Copies.SMALLEST ? contest.compiled() : contest).medians();
                values.put(Row.BYTES, (double) bytes);
                String work = "asynchronous arrays " + (up ? Copies.TO_DEVICE : Copies.FROM_DEVICE);
                results.add(new Row(work, Row.JCUDA, Target.times(1.1), values));
            }
        }
    }
}
