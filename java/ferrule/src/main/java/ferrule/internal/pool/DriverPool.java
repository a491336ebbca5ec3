package ferrule.internal.pool;

import static jcuda.driver.CUmemPool_attribute.*;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.allocation.PoolCalls;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.ordering.Binding;
import ferrule.internal.ordering.Lane;
import ferrule.internal.ordering.Streams;
import jcuda.driver.CUmemAllocationType;
import jcuda.driver.CUmemLocationType;
import jcuda.driver.CUmemPoolProps;
import jcuda.driver.CUmemoryPool;
import jcuda.driver.CUresult;

/** A stream-ordered pool of Ferrule's own, whose settings leave the device's default pool alone. */
final class DriverPool {
    /** The driver grows and shrinks a pool by this much at a time. */
    static final long STEP = 32 << 20;

    private final Binding context;
    private final CUmemoryPool handle = new CUmemoryPool();
    private final long pool;

    DriverPool(Binding context, int ordinal) {
        this.context = context;
        CUmemPoolProps properties = new CUmemPoolProps();
        properties.allocType = CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED;
        properties.location.type = CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE;
        properties.location.id = ordinal;
        Binding.check(context.call(() -> PoolCalls.cuMemPoolCreate(handle, properties)), "cuMemPoolCreate");
        pool = Handles.value(handle);
        // Or the driver would make one request wait for another, to reuse what that has freed.
        set(CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, 0);
        set(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, -1);
    }

    private void set(int attribute, long value) {
        try (Frame frame = Frame.open("cuMemPoolSetAttribute")) {
            long at = frame.slot();
            frame.putLong(at, value);
            Binding.check(context.call(() -> DriverNative.cuMemPoolSetAttribute(pool, attribute, at)),
                    frame.function());
        }
    }

    /** Returns an address that the stream may use from now on, or a negated status. */
    long allocate(long size, long stream) {
        if (Abi.WORD == 4 && size >>> 32 != 0) {
            return -CUresult.CUDA_ERROR_OUT_OF_MEMORY;
        }
        return context.attempt(at -> DriverNative.cuMemAllocFromPoolAsync(at, size, pool, stream));
    }

    long reservedBytes() {
        return Math.max(0,
                context.attempt(at ->
                DriverNative.cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, at)));
    }

    /** Gives unused memory back to the device. Returns whether there was any. */
    boolean trimTo(long bytes, Streams streams) {
        long before = reservedBytes();
        if (before <= bytes) {
            return false;
        }
        // The driver keeps what it has not itself seen to be free.
        for (Lane lane : streams.lanes()) {
            long stream = lane.timeline.stream;
            lane.timeline.tryBetweenWork(() -> lane.timeline.isSettled() ? DriverNative.cuStreamSynchronize(stream)
                    : DriverNative.cuStreamQuery(stream));
        }
        context.call(() -> DriverNative.cuMemPoolTrimTo(pool, Math.max(bytes, 0)));
        return reservedBytes() < before;
    }

    /** A pool belongs to its device, and outlives a reset of the context. */
    void destroy() {
        PoolCalls.cuMemPoolDestroy(handle);
    }
}
