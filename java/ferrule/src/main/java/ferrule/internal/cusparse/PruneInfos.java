package ferrule.internal.cusparse;

import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.HandleState;
import jcuda.jcusparse.pruneInfo;

/** Pruning by percentage takes its threshold from the counting step, and crashes if that has not run. */
final class PruneInfos {
    private PruneInfos() {
    }

    static void counted(pruneInfo info) {
        HandleState.ofOrNew(info).detail = Boolean.TRUE;
    }

    static void requireCounted(pruneInfo info, String function) {
        if (Handles.known(info) != null && HandleState.ofOrNew(info).detail == null) {
            throw new IllegalStateException(function + ": info has no threshold yet; call "
                    + function.replace("By", "NnzBy") + " with it first");
        }
    }
}
