package ferrule.internal.objects;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.ContextCalls;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.driver.context.InitCalls;
import ferrule.internal.driver.streams.EventCalls;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.loader.CudaLibrary;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUevent;

/** A CUDA context, shared by every {@code Device} that is open on it. */
public final class Context {
    /** Guarded by the class, as is every step from or to no references. */
    private static final List<Context> OPEN = new ArrayList<>();

    final long value;
    final Gate gate = new Gate();
    /** Ends when the last reference goes, or when other code resets or destroys the context. */
    final Lifetime life;
    /** Streams from elsewhere, which the default stream may not wait for. */
    final Set<Queue> wrappedQueues = ConcurrentHashMap.newKeySet();

    private final CUcontext handle;
    private final CUdevice device = new CUdevice();
    private final AtomicInteger references = new AtomicInteger();
    private boolean retainsPrimary;

    private Context(CUcontext context) {
        handle = Handles.copy(context, new CUcontext());
        value = Handles.value(context);
        bound(() -> {
            check(ContextCalls.cuCtxGetDevice(device), "cuCtxGetDevice");
            return null;
        });
        life = Lifetimes.startUnlisted(0, -1, Handles.lifetime(handle, CUcontext.class));
    }

    public static void check(int status, String function) {
        if (status != 0) {
            throw DriverErrors.exception(status, function);
        }
    }

    public static int deviceCount() {
        check(InitCalls.cuInit(0), "cuInit");
        int[] count = new int[1];
        check(DeviceCalls.cuDeviceGetCount(count), "cuDeviceGetCount");
        return count[0];
    }

    /** Returns a reference to a device's primary context. */
    public static Context primary(int ordinal) {
        return Threads.onPlatform(Threads.CALLERS, () -> findOrRetain(ordinal));
    }

    /** Returns a reference to a context that the caller keeps alive. */
    public static Context of(CUcontext handle) {
        CudaLibrary.DRIVER.require();
        return Threads.onPlatform(Threads.CALLERS, () -> findOrAdd(handle));
    }

    private static synchronized Context findOrRetain(int ordinal) {
        for (Context open : OPEN) {
            if (open.retainsPrimary && open.ordinal() == ordinal && !open.life.hasEnded()) {
                return open.retain();
            }
        }
        int count = deviceCount();
        if (ordinal < 0 || ordinal >= count) {
            throw new IllegalArgumentException("There is no device " + ordinal + ": the driver shows " + count
                    + ", numbered from 0");
        }
        CUdevice device = new CUdevice();
        check(DeviceCalls.cuDeviceGet(device, ordinal), "cuDeviceGet");
        CUcontext handle = new CUcontext();
        check(ContextCalls.cuDevicePrimaryCtxRetain(handle, device), "cuDevicePrimaryCtxRetain");
        Context context = findOrAdd(handle);
        context.retainsPrimary = true;
        return context;
    }

    private static synchronized Context findOrAdd(CUcontext handle) {
        long value = Handles.required(handle, "Device.wrap", "context");
        if (value == 0) {
            throw new IllegalArgumentException("Device.wrap: context is the null handle");
        }
        for (Context open : OPEN) {
            if (open.value == value && !open.life.hasEnded()) {
                return open.retain();
            }
        }
        Context context = new Context(handle);
        OPEN.add(context);
        return context.retain();
    }

    Context retain() {
        references.incrementAndGet();
        return this;
    }

    void release() {
        synchronized (Context.class) {
            if (references.decrementAndGet() == 0) {
                OPEN.remove(this);
                Lifetimes.end(life, "Device.close");
                if (retainsPrimary) {
                    check(ContextCalls.cuDevicePrimaryCtxRelease(device), "cuDevicePrimaryCtxRelease");
                }
            }
        }
    }

    public int ordinal() {
        return (int) Handles.value(device);
    }

    public CUdevice device() {
        return device;
    }

    public CUcontext handle() {
        return Handles.copy(handle, new CUcontext());
    }

    public int attribute(int attribute) {
        int[] result = new int[1];
        check(DeviceCalls.cuDeviceGetAttribute(result, attribute, device), "cuDeviceGetAttribute");
        return result[0];
    }

    /** Runs driver calls, inside the gate and with this context current, if {@code subject} is open. */
    <T> T call(Resource subject, Supplier<T> work) {
        return inGate(() -> {
            subject.requireOpen();
            return bound(work);
        });
    }

    <T> T inGate(Supplier<T> work) {
        if (Exiting.mayStrandCaller()) {
            return Exiting.call(() -> inGate(work));
        }
        return Threads.onPlatform(Threads.CALLERS, () -> {
            int ticket = gate.enter();
            try {
                return work.get();
            } finally {
                gate.leave(ticket);
            }
        });
    }

    /** Leaves the thread's own context as it was. It must be a platform thread. */
    <T> T bound(Supplier<T> work) {
        check(DriverNative.cuCtxPushCurrent_v2(value), "cuCtxPushCurrent");
        try {
            return work.get();
        } finally {
            DriverNative.cuCtxPopCurrent_v2(0);
        }
    }

    /**
     * Within a call: waits for all work submitted so far. {@code cuCtxSynchronize} would spoil a capture on any thread,
     * so this waits for an event in the default stream, which follows every stream that this API creates.
     */
    public void awaitAll() {
        for (Queue queue : wrappedQueues) {
            queue.awaitIfPossible();
        }
        CUevent end = Queue.mark(null);
        try {
            check(EventCalls.cuEventSynchronize(end), "cuEventSynchronize");
        } finally {
            EventCalls.cuEventDestroy(end);
        }
    }
}
