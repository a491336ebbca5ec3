package ferrule;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.driver.ShortcutNative;
import ferrule.internal.driver.context.Contexts;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.loader.CudaLibrary;
import jcuda.driver.CUdevice;

/** For tests that run with {@code -Dferrule.driver=sim}. */
public final class Simulator {
    private Simulator() {
    }

    /**
     * Lets the next test start clean after a kernel has faulted, which on a GPU takes a new process. It resets every
     * device's primary context and frees all stream-ordered memory. A {@link Device} that was open can only be closed.
     *
     * @throws IllegalStateException if the driver is not the simulator
     */
    public static void reset() {
        CudaLibrary.DRIVER.require();
        if (!CudaLibrary.DRIVER.isSimulated()) {
            throw new IllegalStateException("Only the simulator can be reset, but the driver is "
                    + CudaLibrary.DRIVER.path());
        }
        for (int ordinal = Device.count() - 1; ordinal >= 0; ordinal--) {
            check(Contexts.resetPrimary(Handles.assign(new CUdevice(), ordinal, null), "Simulator.reset"),
                    "cuDevicePrimaryCtxReset");
        }
        check(ShortcutNative.forgetSimulatedFaults(), "Simulator.reset");
    }
}
