package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED;

import ferrule.internal.core.Waits;
import ferrule.internal.cublas.HandleCalls;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.driver.context.ContextCalls;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.driver.context.Tenants;
import ferrule.internal.driver.context.VirtualThreadContexts;
import ferrule.internal.faults.FaultRecords;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import ferrule.internal.ordering.Binding;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Streams;
import ferrule.internal.ordering.Waiter;
import ferrule.internal.pool.Allocator;
import ferrule.internal.staging.StagedCopy;
import ferrule.internal.system.Logging;
import ferrule.internal.system.Settings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;

/** A CUDA context with its streams and its pooled memory, shared by every {@code Device} that is open on it. */
public final class Context implements Allocator.Owner {
    public final Binding binding;
    public final FaultRecords faults;

    final long value;
    final Lifetime life;
    final Streams streams;
    final Set<Resource> devices = ConcurrentHashMap.newKeySet();
    /** Streams from elsewhere, which the default stream may not wait for. */
    final Set<Queue> wrappedQueues = ConcurrentHashMap.newKeySet();
    volatile boolean retainsPrimary;

    private final CUcontext handle;
    private final CUdevice device = new CUdevice();
    private final AtomicInteger references = new AtomicInteger(1);
    private final Map<Class<?>, Attachment> attachments = new ConcurrentHashMap<>();
    private volatile Allocator allocator;

    /** What a package above this one keeps for as long as the context lasts. */
    public interface Attachment {
        /** Runs with the context current, when all work is done. */
        void destroy();
    }

    /** Comes with one reference. */
    Context(CUcontext context) {
        handle = Handles.copy(context, new CUcontext());
        value = Handles.value(context);
        check(DriverNative.cuCtxPushCurrent_v2(value), "cuCtxPushCurrent");
        int status = ContextCalls.cuCtxGetDevice(device);
        DriverNative.cuCtxPopCurrent_v2(0);
        check(status, "cuCtxGetDevice");
        life = Lifetimes.startUnlisted(0, -1, Handles.lifetime(handle, CUcontext.class));
        binding = new Binding(value, life);
        streams = new Streams(binding);
        faults = new FaultRecords(binding);
    }

    /** For a caller that has a reference. */
    void retain() {
        references.incrementAndGet();
    }

    boolean tryRetain() {
        return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) != 0;
    }

    void release() {
        if (references.decrementAndGet() == 0) {
            Threads.onPlatform(Threads.HELPERS, Resource.returningNull(this::end));
        }
    }

    private void end() {
        try {
            streams.everywhere().forEach(Waiter.PATIENT::await);
        } catch (CudaException e) {
            Logging.debug("The context is lost, and its work with it: " + e.getMessage());
        }
        Tenants.whileEnding(value, () -> {
            streams.finish();
            faults.destroy();
            binding.call(() -> {
                streams.lanes().stream().filter(lane -> lane.cublas != null && !Resource.isDestroyed(lane.cublas))
                        .forEach(lane -> HandleCalls.cublasDestroy(lane.cublas));
                for (Attachment attachment : attachments.values()) {
                    attachment.destroy();
                }
                StagedCopy.releaseIdleBlocks(true);
                return 0;
            });
            if (allocator != null) {
                allocator.destroy();
            }
            streams.destroy();
            Lifetimes.end(life, "Device.close");
            return 0;
        });
        OpenContexts.remove(this);
        if (retainsPrimary) {
            check(ContextCalls.cuDevicePrimaryCtxRelease(device), "cuDevicePrimaryCtxRelease");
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

    /** For a caller that has a reference. {@code maker} is brief. */
    public <T extends Attachment> T attachment(Class<T> type, Supplier<T> maker) {
        Attachment known = attachments.get(type);
        return type.cast(known != null ? known : attachments.computeIfAbsent(type, absent -> maker.get()));
    }

    /** For a caller that has a reference. */
    public Allocator allocator() {
        return allocator != null ? allocator : blocking(this::createAllocator);
    }

    private synchronized Allocator createAllocator() {
        if (allocator == null) {
            long[] total = new long[1];
            check(binding.call(() -> MemoryCalls.cuMemGetInfo(new long[1], total)), "cuMemGetInfo");
            allocator = new Allocator(streams, this, ordinal(), total[0],
                    Settings.flag("ferrule.memory.pool", true)
                    && attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0);
        }
        return allocator;
    }

    /** Returns whether any memory went back to the device. */
    public boolean trim() {
        return allocator != null && blocking(allocator::trim);
    }

    /** Runs driver calls with this context current. A virtual thread keeps its carrier meanwhile. */
    <T> T bound(Supplier<T> work) {
        AtomicReference<T> result = new AtomicReference<>();
        Runnable calls = () -> check(binding.call(() -> {
            result.set(work.get());
            return 0;
        }), "cuCtxPushCurrent");
        if (VirtualThreadContexts.apply()) {
            Waits.onThisCarrier(calls);
        } else {
            calls.run();
        }
        return result.get();
    }

    /** For a disposal: destroys an object of the driver's, unless that is gone already. */
    public void destroy(NativePointerObject object, String function, IntSupplier call) {
        if (!life.hasEnded() && !Resource.isDestroyed(object)) {
            bound(Resource.returningNull(() -> check(call.getAsInt(), function)));
        }
    }

    @Override
    public <T> T blocking(Supplier<T> work) {
        return Exiting.guard(() -> Threads.onPlatform(Threads.HELPERS, work));
    }

    @Override
    public void inBackground(Runnable work) {
        Threads.HELPERS.execute(() -> {
            if (tryRetain()) {
                try {
                    work.run();
                } catch (CudaException e) {
                    Logging.debug("Pooled memory was not freed: " + e.getMessage());
                } finally {
                    release();
                }
            }
        });
    }

    @Override
    public String holders(boolean pinned) {
        return Holders.describe(devices, pinned);
    }

    /** For a caller that has a reference. Returns whether the point has passed in time. */
    boolean await(Point point, Waiter waiter, long timeoutNanos) {
        return Exiting.guard(() -> waiter.await(point, timeoutNanos));
    }

    void await(List<Point> points, Waiter waiter) {
        points.forEach(point -> await(point, waiter, Long.MAX_VALUE));
    }

    /**
     * For a caller that has a reference: waits for all work that this API has submitted so far. {@code
     * cuCtxSynchronize} would spoil a capture on any thread. The default stream follows every stream of {@code
     * newStream}.
     */
    public void awaitAll() {
        if (!life.hasEnded()) {
            List<Point> tails = streams.inLanes();
            wrappedQueues.forEach(queue -> tails.add(queue.timeline.tail()));
            tails.add(streams.standard.tail());
            await(tails, Waiter.PATIENT);
        }
    }
}
