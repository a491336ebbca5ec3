package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.driver.context.ContextCalls;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.driver.context.InitCalls;
import ferrule.internal.driver.context.Tenants;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.ordering.Timeline;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;

/** The contexts that devices are open on, one {@link Context} for each. */
public final class OpenContexts implements Tenants.Tenant {
    private static final List<Context> OPEN = new CopyOnWriteArrayList<>();

    static {
        Tenants.register(new OpenContexts());
    }

    private OpenContexts() {
    }

    public static int deviceCount() {
        check(InitCalls.cuInit(0), "cuInit");
        int[] count = new int[1];
        check(DeviceCalls.cuDeviceGetCount(count), "cuDeviceGetCount");
        return count[0];
    }

    /** Returns a reference to a device's primary context. */
    public static Context primary(int ordinal) {
        Leaks.readSetting();
        return Threads.onPlatform(Threads.HELPERS, () -> findOrRetain(ordinal));
    }

    /** Returns a reference to a context that the caller keeps alive. */
    public static Context of(CUcontext handle) {
        CudaLibrary.DRIVER.require();
        Leaks.readSetting();
        return Threads.onPlatform(Threads.HELPERS, () -> findOrAdd(handle));
    }

    private static synchronized Context findOrRetain(int ordinal) {
        Context open = find(each -> each.retainsPrimary && each.ordinal() == ordinal);
        if (open != null) {
            return open;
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
        Context context = find(each -> each.value == value);
        if (context == null) {
            context = new Context(handle);
            OPEN.add(context);
        }
        return context;
    }

    /** Returns a reference, or null. */
    private static Context find(Predicate<Context> wanted) {
        for (Context open : OPEN) {
            if (wanted.test(open) && !open.life.hasEnded() && open.tryRetain()) {
                return open;
            }
        }
        return null;
    }

    static void remove(Context context) {
        OPEN.remove(context);
    }

    static boolean exist() {
        return !OPEN.isEmpty();
    }

    @Override
    public void streamEnding(Lifetime stream) {
        if (stream.kind == null) {
            throw new IllegalArgumentException("cuStreamDestroy: the stream belongs to a scope or a capture, and ends"
                    + " with that");
        }
        Lifetime itsContext = Lifetimes.ownerOf(stream);
        Context context = itsContext == null ? null : find(each -> each.value == itsContext.value);
        if (context != null) {
            try {
                Timeline timeline = context.streams.of(stream);
                if (timeline != null) {
                    context.streams.retire(timeline);
                }
            } finally {
                context.release();
            }
        }
    }

    @Override
    public boolean giveBack(long value) {
        Context context = find(each -> each.value == value);
        try {
            return context != null && context.trim();
        } finally {
            if (context != null) {
                context.release();
            }
        }
    }
}
