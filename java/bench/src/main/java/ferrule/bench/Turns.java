package ferrule.bench;

import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** The JMH benchmark behind a {@link Contest}: each iteration is one burst of the next contender. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Turns {
    static Contest contest;

    private int turn;
    private IntConsumer body;

    /** For JMH. */
    public Turns() {
    }

    /** Warms the caches with an untimed fifth of a burst, and leaves the device idle. */
    @Setup(Level.Iteration)
    public void nextContender() {
        Gpu.makeCurrent();
        Gpu.synchronize();
        body = contest.bodies.get(turn++ % contest.bodies.size());
        if (contest.burst > 1) {
            body.accept(Math.max(1, contest.burst / 5));
            Gpu.synchronize();
        }
    }

    @Benchmark
    public void burst() {
        body.accept(contest.burst);
    }
}
