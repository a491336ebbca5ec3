package ferrule.internal.driver.context;

import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.ShortcutNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.staging.StagedCopy;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUgreenCtx;

/** Which context owns a new object, and what ends when a context does. */
public final class Contexts {
    /** A primary context keeps its value through resets, so its handle is never refused; only its parts end. */
    private static final Map<Long, Lifetime> PRIMARY_BY_DEVICE = new ConcurrentHashMap<>();

    private Contexts() {
    }

    /** The calling thread's context; 0 if it has none. */
    public static long currentValue() {
        return Math.max(0, ShortcutNative.currentContext());
    }

    /** The context that a stream's work runs in; 0 if the stream is not valid. */
    public static long valueOfStream(long stream) {
        try (Frame frame = Frame.open("cuStreamGetCtx")) {
            long at = frame.slot();
            long greenAt = frame.slot();
            // Drivers before CUDA 13 tell the context of a green context's stream only by way of the green context.
            boolean found = DriverNative.cuStreamGetCtx(stream, at) == 0
                    || CudaLibrary.DRIVER.hasSymbol("cuStreamGetCtx_v2")
                    && DriverNative.cuStreamGetCtx_v2(stream, at, greenAt) == 0
                    && (frame.getWord(greenAt) == 0 || DriverNative.cuCtxFromGreenCtx(at, frame.getWord(greenAt)) == 0);
            return found ? frame.getWord(at) : 0;
        }
    }

    /** The owner of what the calling thread creates, or null. */
    public static Lifetime current() {
        return owner(currentValue());
    }

    public static Lifetime owner(long context) {
        Lifetime lifetime = context == 0 ? null : Lifetimes.findOrStart(CUcontext.class, context, null);
        // What is made in a green context can outlive it.
        return Lifetimes.ownerOf(lifetime) == null ? lifetime : null;
    }

    static void retainedPrimary(CUdevice device, CUcontext context) {
        Lifetime lifetime = Handles.known(context);
        if (lifetime != null) {
            PRIMARY_BY_DEVICE.put(Handles.value(device), lifetime);
        }
    }

    /** The device whose primary context this is, or -1. */
    public static int deviceOfPrimary(long context) {
        int[] count = new int[1];
        if (context != 0 && deviceOfKnownPrimary(context) < 0) {
            DeviceCalls.cuDeviceGetCount(count);
        }
        for (int number = 0; number < count[0]; number++) {
            primaryOf(Handles.assign(new CUdevice(), number, null));
        }
        return deviceOfKnownPrimary(context);
    }

    /**
     * Null until it has run. If only another library has retained it, a brief reference is the one way to its value.
     */
    private static Lifetime primaryOf(CUdevice device) {
        if (!PRIMARY_BY_DEVICE.containsKey(Handles.value(device)) && isActive(device, false)
                && ContextCalls.cuDevicePrimaryCtxRetain(new CUcontext(), device) == 0) {
            DriverNative.cuDevicePrimaryCtxRelease_v2((int) Handles.value(device));
        }
        return PRIMARY_BY_DEVICE.get(Handles.value(device));
    }

    private static boolean isActive(CUdevice device, boolean ifUnknown) {
        int[] active = new int[1];
        return ContextCalls.cuDevicePrimaryCtxGetState(device, new int[1], active) == 0 ? active[0] != 0 : ifUnknown;
    }

    private static int deviceOfKnownPrimary(long context) {
        for (Map.Entry<Long, Lifetime> primary : PRIMARY_BY_DEVICE.entrySet()) {
            if (primary.getValue().value == context) {
                return primary.getKey().intValue();
            }
        }
        return -1;
    }

    static int cuCtxDestroy(CUcontext ctx) {
        long context = Handles.required(ctx, "cuCtxDestroy", "ctx");
        Lifetime ending = Handles.known(ctx, CUcontext.class);
        return whileEnding(context, () -> {
            int status = DriverNative.cuCtxDestroy_v2(context);
            if (status == 0) {
                Lifetimes.end(ending, "cuCtxDestroy");
                forget(context);
            }
            return status;
        });
    }

    static int cuCtxDetach(CUcontext ctx) {
        long context = Handles.required(ctx, "cuCtxDetach", "ctx");
        Lifetime ending = Handles.known(ctx, CUcontext.class);
        return whileEnding(context, () -> {
            int status = DriverNative.cuCtxDetach(context);
            if (status == 0 && ending != null && deviceOfPrimary(context) < 0) {
                Lifetimes.release(ending, "cuCtxDetach");
                if (ending.hasEnded()) {
                    forget(context);
                }
            }
            return status;
        });
    }

    private static void forget(long destroyed) {
        VirtualThreadContexts.destroyed(destroyed);
        InFlight.contextEnded(destroyed);
    }

    static int cuDevicePrimaryCtxRelease(CUdevice dev) {
        int device = (int) Handles.required(dev, "cuDevicePrimaryCtxRelease", "dev");
        return endPrimary(dev, "cuDevicePrimaryCtxRelease", () -> DriverNative.cuDevicePrimaryCtxRelease_v2(device));
    }

    static int cuDevicePrimaryCtxReset(CUdevice dev) {
        return resetPrimary(dev, "cuDevicePrimaryCtxReset");
    }

    public static int resetPrimary(CUdevice dev, String function) {
        int device = (int) Handles.required(dev, function, "dev");
        return endPrimary(dev, function, () -> DriverNative.cuDevicePrimaryCtxReset_v2(device));
    }

    private static int endPrimary(CUdevice device, String function, IntSupplier call) {
        Lifetime primary = primaryOf(device);
        if (primary == null) {
            return call.getAsInt();
        }
        return whileEnding(primary.value, () -> {
            int status = call.getAsInt();
            // Other libraries retain it too, so only the driver knows whether this was the last reference.
            if (status == 0 && !isActive(device, true)) {
                Lifetimes.endParts(primary, function);
                InFlight.contextEnded(primary.value);
            }
            return status;
        });
    }

    static void greenContextEnding(CUgreenCtx green) {
        CUcontext context = new CUcontext();
        if (GreenContextCalls.cuCtxFromGreenCtx(context, green) == 0) {
            StagedCopy.contextEnding(Handles.value(context));
            InFlight.drain(Handles.value(context));
        }
    }

    /** Keeps Ferrule's own threads away from a context for the time of a call that may destroy it. */
    private static int whileEnding(long context, IntSupplier call) {
        StagedCopy.contextEnding(context);
        InFlight.pause(context);
        try {
            return Tenants.whileEnding(context, call);
        } finally {
            InFlight.resume(context);
            StagedCopy.releaseIdleBlocks(false);
        }
    }
}
