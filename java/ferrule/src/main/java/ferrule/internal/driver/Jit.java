package ferrule.internal.driver;

import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED;

import ferrule.internal.core.DeepStack;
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
            // To this thread, a capture of the caller's is another thread's, which the default mode would spoil.
            StreamCalls.cuThreadExchangeStreamCaptureMode(new int[] {CU_STREAM_CAPTURE_MODE_RELAXED});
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
