package ferrule.internal.runtime;

import ferrule.internal.driver.context.ContextCalls;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.lifetime.Handles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.runtime.cudaError;

/** The runtime's reference to each device's primary context, which it takes on first use and never gives back. */
public final class PrimaryContexts {
    private static final Map<Integer, CUcontext> RETAINED = new ConcurrentHashMap<>();

    private PrimaryContexts() {
    }

    /** The driver's handle of a device is its number. */
    static CUdevice device(int number) {
        return Handles.assign(new CUdevice(), number, null);
    }

    /** Writes the device's context into {@code context}, and starts it if it is new or was reset. */
    public static int start(CUcontext context, int device) {
        int[] active = new int[1];
        int status = CurrentDevice.initialize();
        if (status == 0) {
            status = ContextCalls.cuDevicePrimaryCtxGetState(device(device), new int[1], active);
        }
        if (status != 0) {
            return status;
        }
        CUcontext retained = RETAINED.get(device);
        if (retained == null || active[0] == 0) {
            // Threads that race here take a reference each, which does no harm.
            retained = new CUcontext();
            status = ContextCalls.cuDevicePrimaryCtxRetain(retained, device(device));
            if (DriverErrors.losesContext(status)) {
                return Arguments.refuse(cudaError.cudaErrorDevicesUnavailable, "A kernel failed earlier with "
                        + cudaError.stringFor(status) + ", and this process cannot use the device again.");
            }
            if (status != 0) {
                return status;
            }
            RETAINED.put(device, retained);
        }
        Handles.copy(retained, context);
        return 0;
    }
}
