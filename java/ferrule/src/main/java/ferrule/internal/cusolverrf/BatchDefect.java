package ferrule.internal.cusolverrf;

import ferrule.internal.cusolver.SolverVersionCalls;
import ferrule.internal.system.Platform;

/**
 * In a range of NVIDIA's builds, three batched functions expect another layout of the handle than the others write,
 * and crash whatever they are given. Only the builds for this one platform are known to have that.
 */
final class BatchDefect {
    private static final String PLATFORM = "linux-x86_64";
    /** 11.5.0 and 12.3.2. */
    private static final int FIRST = 11_500;
    private static final int LAST = 12_302;

    private BatchDefect() {
    }

    static void refuse(String function) {
        int[] version = new int[1];
        SolverVersionCalls.cusolverGetVersion(version);
        if (version[0] >= FIRST && version[0] <= LAST && Platform.name().equals(PLATFORM)) {
            throw new UnsupportedOperationException(function + ": cuSOLVER " + version[0] / 1000 + "."
                    + version[0] / 100 % 10 + "." + version[0] % 100 + " crashes in this function. Use version 12.3.5"
                    + " or later, or refactor each matrix with cusolverRfRefactor.");
        }
    }
}
