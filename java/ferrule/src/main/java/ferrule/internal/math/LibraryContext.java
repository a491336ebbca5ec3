package ferrule.internal.math;

import ferrule.internal.core.Causes;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.driver.context.VirtualThreadContexts;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.DriverProblems;
import ferrule.internal.runtime.CurrentDevice;
import jcuda.driver.CUresult;

/** The context that NVIDIA's libraries work in. Each takes the calling thread's, as the runtime API does. */
public final class LibraryContext {
    private LibraryContext() {
    }

    /** The public class has loaded its library by now, and nothing else needs preparing. */
    public static void initialize() {
    }

    /** If this fails the library does too, with a status of its own. */
    public static void ensure() {
        CurrentDevice.enter();
    }

    /** A platform thread keeps its context. A virtual one may have moved to a carrier that has another, or none. */
    public static void follow() {
        if (VirtualThreadContexts.apply()) {
            CurrentDevice.enter();
        }
    }

    /** What the driver can say about a library's failure to start, allocate or launch; or null. */
    public static String explain(CudaLibrary library, boolean outOfMemory) {
        if (!CudaLibrary.DRIVER.isAvailable()) {
            return null;
        }
        if (CudaLibrary.DRIVER.isSimulated()) {
            return library.title() + " needs a GPU: its kernels do not run on the simulator.";
        }
        int status = DriverNative.cuInit(0);
        if (status != 0) {
            return DriverProblems.explain(status);
        }
        // This call neither waits nor disturbs a capture, and fails once a kernel has.
        long[] free = new long[1];
        status = MemoryCalls.cuMemGetInfo(free, new long[1]);
        if (status != 0) {
            return driverFailure(status);
        }
        return outOfMemory ? "The device has " + free[0] + " bytes free." : null;
    }

    /** Returns a library's status for a driver call that failed in its place, and notes the driver's as the cause. */
    public static int failedInDriver(int status, int ofDriver) {
        String cause = driverFailure(ofDriver);
        Causes.note(status, () -> cause);
        return status;
    }

    private static String driverFailure(int status) {
        String cause = DriverErrors.cause(status);
        return "The driver reports " + CUresult.stringFor(status) + "." + (cause == null ? "" : " " + cause);
    }
}
