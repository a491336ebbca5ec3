package ferrule.internal.observe;

import ferrule.internal.core.Abi;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.nvtx.AnnotationCalls;
import ferrule.internal.system.Logging;
import ferrule.internal.system.Settings;

/** Named ranges on a profiler's timeline. Without a profiler, NVTX is not even looked for. */
public final class Ranges {
    /** Nsight names its library in this variable, which is also how NVTX finds it. */
    private static final boolean PROFILED = Settings.environment("NVTX_INJECTION" + 8 * Abi.WORD + "_PATH") != null
            && hasLibrary();
    private static final Runnable NOTHING = () -> {
    };

    private Ranges() {
    }

    /** Returns what ends the range, on any thread. */
    public static Runnable start(String name) {
        if (!PROFILED) {
            return NOTHING;
        }
        long range = AnnotationCalls.nvtxRangeStartA(name.replace('\0', ' '));
        return () -> AnnotationCalls.nvtxRangeEnd(range);
    }

    private static boolean hasLibrary() {
        try {
            CudaLibrary.NVTX.require();
            return true;
        } catch (UnsatisfiedLinkError e) {
            Logging.warning("The profiler will show none of Ferrule's ranges. " + e.getMessage(), null);
            return false;
        }
    }
}
