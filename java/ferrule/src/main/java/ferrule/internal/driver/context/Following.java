package ferrule.internal.driver.context;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import jcuda.driver.CUcontext;

/**
 * Keeps the driver API right for a virtual thread that runs the user's code with a context current, and may wake on
 * another carrier at any time. Until one has done so, a call pays a single load for this.
 */
public final class Following {
    private static volatile boolean needed;

    private Following() {
    }

    /** Makes the calling virtual thread's own context current on its carrier. */
    public static void callerToItsCarrier() {
        if (needed && VirtualThreadContexts.apply()) {
            bindOwn();
        }
    }

    /** Runs an action of the calling virtual thread on top of its own stack of contexts. */
    public static void with(CUcontext context, Runnable action) {
        needed = true;
        VirtualThreadContexts.pushed(context);
        try {
            bindOwn();
            action.run();
        } finally {
            VirtualThreadContexts.popped();
            bindOwn();
        }
    }

    private static void bindOwn() {
        CUcontext own = VirtualThreadContexts.top();
        Lifetime lifetime = Handles.known(own);
        long wanted = lifetime != null && lifetime.hasEnded() ? 0 : Handles.value(own);
        // Setting no context only pops one, and other virtual threads may have left several.
        for (int status = 0; status == 0 && Contexts.currentValue() != wanted;) {
            status = DriverNative.cuCtxSetCurrent(wanted);
        }
    }
}
