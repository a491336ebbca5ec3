package ferrule.internal.driver.code;

import ferrule.internal.core.DeepStack;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.ShortcutNative;
import ferrule.internal.driver.context.CaptureModes;
import ferrule.internal.driver.context.ContextCalls;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;

/** Makes the calls that may run the driver's compiler on a {@link DeepStack}, in the caller's context. */
final class Jit {
    private Jit() {
    }

    static int load(Image image, IntSupplier call) {
        return image.mayNeedCompiling() ? run(task -> DeepStack.newThread(task).start(), call) : call.getAsInt();
    }

    static int run(Executor deepThread, IntSupplier call) {
        long context = ShortcutNative.currentContext();
        // The driver refuses the call before it compiles anything, and the reason lies with this thread.
        if (context < 0 || context > 0 && ContextCalls.cuCtxGetId(null, new long[1]) != 0) {
            return call.getAsInt();
        }
        return DeepStack.call(deepThread, () -> {
            CaptureModes.relax();
            int status = context == 0 ? 0 : DriverNative.cuCtxPushCurrent_v2(context);
            if (status != 0) {
                return status;
            }
            try {
                return call.getAsInt();
            } finally {
                DriverNative.cuCtxSetCurrent(0);
            }
        });
    }
}
