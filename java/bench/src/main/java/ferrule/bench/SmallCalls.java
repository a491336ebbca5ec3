package ferrule.bench;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.openjdk.jmh.runner.RunnerException;

/** Queries, event records and launches on one thread. */
final class SmallCalls {
    static final int LAUNCH_BURST = 100;
    static final int LAUNCH_ROUNDS = 1000;

    private final Map<String, Calls> bindings = new LinkedHashMap<>();
    private final Results results;
    private final String suffix;
    private final Handles handles;

    private SmallCalls(Results results, String suffix) {
        this.results = results;
        this.suffix = suffix;
        JCudaApiCalls ferrule = new JCudaApiCalls(Gpu.ptx(), 256);
        handles = new Handles(ferrule);
        bindings.put(Row.NATIVE, new NativeCalls(handles));
        bindings.put(Row.FERRULE, ferrule);
    }

    static void besideJniPeers(Results results) throws RunnerException {
        SmallCalls calls = new SmallCalls(results, "");
        Peers.jcuda(results, 256).ifPresent(peer -> calls.bindings.put(Row.JCUDA, peer));
        Peers.javaCpp(results, calls.handles).ifPresent(peer -> calls.bindings.put(Row.JAVACPP, peer));
        calls.measure();
    }

    static void besideDowncalls(Results results) throws RunnerException {
        SmallCalls calls = new SmallCalls(results, ", JDK " + System.getProperty("java.specification.version"));
        Peers.foreign(results, calls.handles).ifPresent(peer -> calls.bindings.put(Row.FOREIGN, peer));
        calls.measure();
    }

    private void measure() throws RunnerException {
        launch("launch, 4 arguments", Calls::launch4);
        launch("launch, 12 arguments", Calls::launch12);
        query("cuDriverGetVersion", 5000, Calls::getVersion);
        query("cuCtxGetCurrent", 5000, Calls::getContext);
        query("cuEventRecord", 1000, Calls::recordEvent);
    }

    private void launch(String work, ObjIntConsumer<Calls> call) throws RunnerException {
        results.add(new Row(work + suffix, Row.NATIVE, Target.times(1.10), medians(LAUNCH_BURST, LAUNCH_ROUNDS, call)));
    }

    private void query(String work, int burst, ObjIntConsumer<Calls> call) throws RunnerException {
        Map<String, Double> values = medians(burst, 400, call);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        @SuppressWarnings("deprecation") // Its replacement needs Java 19.
        long thread = Thread.currentThread().getId();
        long before = threads.getThreadAllocatedBytes(thread);
        int count = 100_000;
        call.accept(bindings.get(Row.FERRULE), count);
        values.put(Row.ALLOCATED, (double) (threads.getThreadAllocatedBytes(thread) - before) / count);
        results.add(new Row(work + suffix, Row.NATIVE, Target.plus(25), values));
    }

    private Map<String, Double> medians(int burst, int rounds, ObjIntConsumer<Calls> call) throws RunnerException {
        Contest contest = new Contest(burst, 100, rounds);
        bindings.forEach((name, binding) -> contest.add(name, count -> call.accept(binding, count)));
        return contest.compiled().medians();
    }
}
