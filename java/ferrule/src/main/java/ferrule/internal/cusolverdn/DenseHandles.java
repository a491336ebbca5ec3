package ferrule.internal.cusolverdn;

import ferrule.internal.core.Frame;
import ferrule.internal.cusolver.SolverStandIns;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.HostWorkspace;
import ferrule.internal.math.MemoryPlace;
import ferrule.internal.math.StandIns;
import java.util.function.LongSupplier;
import jcuda.jcusolver.cusolverDnHandle;

/** Where a dense handle's calls put the Java memory that its stream uses. */
final class DenseHandles {
    private DenseHandles() {
    }

    static void created(cusolverDnHandle handle) {
        SolverStandIns.attach(handle, streamOf(Handles.value(handle)));
    }

    static StandIns standIns(cusolverDnHandle handle) {
        return SolverStandIns.of(handle, streamOf(Handles.value(handle)));
    }

    static MemoryPlace hostWorkspace(cusolverDnHandle handle) {
        return new HostWorkspace(standIns(handle));
    }

    private static LongSupplier streamOf(long handle) {
        return () -> {
            try (Frame frame = Frame.open("cusolverDnGetStream")) {
                long at = frame.slot();
                CusolverDnNative.cusolverDnGetStream(handle, at);
                return frame.getWord(at);
            }
        };
    }
}
