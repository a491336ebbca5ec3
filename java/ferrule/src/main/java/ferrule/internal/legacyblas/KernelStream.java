package ferrule.internal.legacyblas;

import ferrule.internal.core.Check;
import ferrule.internal.driver.context.Contexts;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.math.HandleState;
import ferrule.internal.math.LibraryContext;
import jcuda.runtime.cudaStream_t;

/** The stream last given to {@code cublasSetKernelStream}, which must not be used after its end. */
final class KernelStream {
    private static volatile KernelStream last;

    private final Lifetime stream;
    private final long context = Contexts.currentValue();

    private KernelStream(Lifetime stream) {
        this.stream = stream;
    }

    static void set(cudaStream_t stream) {
        Lifetime lifetime = HandleState.lifetimeOf(stream);
        last = lifetime == null ? null : new KernelStream(lifetime);
    }

    /** Each context has a legacy state of its own. */
    static void beforeWork(String function) {
        LibraryContext.follow();
        KernelStream known = last;
        if (Check.ENABLED && known != null && known.stream.hasEnded() && known.context == Contexts.currentValue()) {
            HandleState.refuseEnded(known.stream, function);
        }
    }
}
