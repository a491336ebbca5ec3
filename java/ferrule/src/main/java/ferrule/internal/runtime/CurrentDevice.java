package ferrule.internal.runtime;

import static jcuda.runtime.cudaError.*;

import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.ContextCalls;
import ferrule.internal.driver.context.Contexts;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.driver.context.InitCalls;
import ferrule.internal.driver.context.VirtualThreadContexts;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.DriverProblems;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;

/**
 * Gives the calling thread the context that the runtime API works in: the one that is current, whoever made it so, or
 * else the primary context of the thread's device. A status here is a {@code cudaError}.
 */
public final class CurrentDevice {
    private static final int MOST_SEEN = 32;

    private static volatile boolean initialized;
    /** The ids of the latest contexts that {@link #enter} found ready. A reset gives a context a new id. */
    private static volatile long[] seen = {};

    private CurrentDevice() {
    }

    /** Opens and initialises the driver, for a call that needs no context. */
    public static int initialize() {
        if (initialized) {
            return 0;
        }
        if (!CudaLibrary.DRIVER.isAvailable()) {
            return Arguments.refuse(DriverProblems.statusWithoutDriver(), CudaLibrary.DRIVER.outcome().diagnosis());
        }
        int status = InitCalls.cuInit(0);
        initialized = status == 0;
        return status;
    }

    /** Must come right before the call that needs the context: a virtual thread that blocks may lose it. */
    public static int enter() {
        int status = locate();
        if (status != 0) {
            return status;
        }
        long id = currentId();
        for (long known : seen) {
            if (known == id) {
                return 0;
            }
        }
        return adopt(id);
    }

    /** Makes the driver's current context the calling Java thread's own. */
    private static int locate() {
        int status = initialize();
        if (status != 0 || !VirtualThreadContexts.apply()) {
            return status;
        }
        CUcontext own = VirtualThreadContexts.top();
        if (own == null) {
            return bindAny();
        }
        Lifetime lifetime = Handles.known(own);
        if (lifetime != null && lifetime.hasEnded()) {
            return refuseDestroyed();
        }
        return Contexts.currentValue() == Handles.value(own) ? 0 : DriverNative.cuCtxSetCurrent(Handles.value(own));
    }

    /** The negated status if there is no current context, or it cannot be used. */
    private static long currentId() {
        try (Frame frame = Frame.open("cuCtxGetId")) {
            long at = frame.slot();
            int status = DriverNative.cuCtxGetId(0, at);
            return status == 0 ? frame.getLong(at) : -status;
        }
    }

    private static int adopt(long id) {
        long context = Contexts.currentValue();
        if (context == 0) {
            return bindAny();
        }
        // A primary context needs the runtime's own reference, and a new start after a reset.
        int device = Contexts.deviceOfPrimary(context);
        if (device < 0 && id == -cudaErrorContextIsDestroyed) {
            return refuseDestroyed();
        }
        int status = device < 0 ? 0 : bind(device);
        if (status == 0 && id >= 0) {
            long[] before = seen;
            long[] after = new long[Math.min(before.length + 1, MOST_SEEN)];
            after[0] = id;
            System.arraycopy(before, 0, after, 1, after.length - 1);
            seen = after;
        }
        return status;
    }

    private static int refuseDestroyed() {
        return Arguments.refuse(cudaErrorDeviceUninitialized, "The current context of thread \""
                + Thread.currentThread().getName() + "\" was destroyed; call cudaSetDevice on that thread.");
    }

    /** Makes a device's primary context current. */
    static int bind(int device) {
        CUcontext primary = new CUcontext();
        int status = PrimaryContexts.start(primary, device);
        return status != 0 ? status : ContextCalls.cuCtxSetCurrent(primary);
    }

    /** Takes the first of the thread's devices that another process does not hold exclusively. */
    private static int bindAny() {
        int[] candidates = ThreadState.CANDIDATES.get();
        int count = candidates == null ? count() : candidates.length;
        int status = cudaErrorDevicesUnavailable;
        for (int i = 0; i < count && status == cudaErrorDevicesUnavailable; i++) {
            status = bind(candidates == null ? i : candidates[i]);
        }
        return status;
    }

    /** Of an initialised driver. */
    static int count() {
        int[] count = new int[1];
        DeviceCalls.cuDeviceGetCount(count);
        return count[0];
    }

    /** The calling Java thread's context, without starting one; 0 if it has none. */
    static long context() {
        return VirtualThreadContexts.apply() ? Handles.value(VirtualThreadContexts.top()) : Contexts.currentValue();
    }

    /** Writes the number of the thread's device to index 0, without starting a context. */
    static int number(int[] device) {
        int status = initialize();
        if (status != 0) {
            return status;
        }
        long context = context();
        CUdevice found = PrimaryContexts.device(Contexts.deviceOfPrimary(context));
        if (context != 0 && (Handles.value(found) >= 0 || locate() == 0 && ContextCalls.cuCtxGetDevice(found) == 0)) {
            device[0] = (int) Handles.value(found);
        } else {
            int[] candidates = ThreadState.CANDIDATES.get();
            device[0] = candidates == null ? 0 : candidates[0];
        }
        return 0;
    }
}
