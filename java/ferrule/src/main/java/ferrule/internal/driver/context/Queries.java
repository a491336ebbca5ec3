package ferrule.internal.driver.context;

import ferrule.internal.core.Check;
import ferrule.internal.driver.ShortcutNative;
import ferrule.internal.lifetime.Handles;
import jcuda.driver.CUcontext;

/** Two queries that the driver answers in less time than a frame for their result would take. */
final class Queries {
    private Queries() {
    }

    static int cuCtxGetCurrent(CUcontext pctx) {
        Check.required(pctx, "cuCtxGetCurrent", "pctx");
        long context = ShortcutNative.currentContext();
        if (context < 0) {
            return (int) -context;
        }
        Handles.found(pctx, CUcontext.class, context);
        return 0;
    }

    static int cuDriverGetVersion(int[] driverVersion) {
        String function = "cuDriverGetVersion";
        Check.length(Check.required(driverVersion, function, "driverVersion").length, 1, function, "driverVersion");
        long version = ShortcutNative.driverVersion();
        if (version < 0) {
            return (int) -version;
        }
        driverVersion[0] = (int) version;
        return 0;
    }
}
