package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.memory.DeviceMemory;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Timeline;
import ferrule.internal.ordering.Usage;
import ferrule.internal.ordering.Waiter;
import ferrule.internal.pool.Chunk;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Makes arrays. {@code home} is the queue of a scope, or a device's default one. */
public final class Allocations {
    private static final byte[] ZEROS = new byte[64 << 10];

    private Allocations() {
    }

    /** Unless it is {@code zeroed}, the caller writes all of it before anyone else sees it. */
    public static Memory onDevice(Queue home, long bytes, boolean zeroed) {
        Context context = home.resource.context;
        Memory memory = home.resource.holding(() -> {
            boolean inLane = home.scope != null && home.capture == null;
            Chunk chunk = inLane ? context.allocator().inOrder(bytes, home.timeline, home.waiter)
                    : context.allocator().whole(bytes, false, home.waiter);
            int status = zeroed && home.scope == null ? zeroApart(context, chunk, bytes) : 0;
            Usage usage = chunk.isStreamOrdered() ? new Usage(home.timeline) : new Usage(chunk.zeroed);
            Memory made = adopt(home, new Allocation(context, chunk, bytes, usage, false), inLane);
            return initialized(made, () -> check(status, "cuMemsetD8Async"));
        });
        return zeroed && home.scope != null ? initialized(memory, () -> Fills.fill(memory, home, 0, 1)) : memory;
    }

    /** In the default stream, the zeroing would wait for every stream's work, and all later work for it. */
    private static int zeroApart(Context context, Chunk chunk, long bytes) {
        Timeline chores = context.allocator().chores;
        chunk.zeroed = new Point(chores, chores.begin());
        try {
            return bytes == 0 ? 0
                    : context.binding.call(() ->
                    DriverNative.cuMemsetD8Async(chunk.address, (byte) 0, bytes, chores.stream));
        } finally {
            chores.end(true);
        }
    }

    public static Memory pinned(Queue home, long bytes) {
        Context context = home.resource.context;
        return home.resource.holding(() -> {
            Chunk chunk = context.allocator().whole(bytes, true, home.waiter);
            for (long done = 0; done < bytes; done += ZEROS.length) {
                NativeMemory.fromArray(chunk.address + done, ZEROS, 0, Math.min(ZEROS.length, bytes - done));
            }
            return adopt(home, new Allocation(context, chunk, bytes, new Usage((Point) null), true), false);
        });
    }

    private static Memory adopt(Queue home, Allocation allocation, boolean inLane) {
        Timeline lane = inLane ? home.timeline : null;
        Resource[] resource = new Resource[1];
        resource[0] = home.resource.owner.adoptHere(allocation.pinned ? "pinned array" : "array",
                () -> allocation.retire(resource[0] != null && resource[0].exposed, lane));
        resource[0].bytes = allocation.bytes;
        resource[0].pinned = allocation.pinned;
        Memory memory = new Memory(resource[0], allocation, home);
        if (home.scope == null) {
            Leaks.watch(memory, resource[0]);
        } else if (home.capture != null) {
            home.capture.keep(resource[0]);
        }
        return memory;
    }

    /** Closes the array if that fails. */
    public static Memory initialized(Memory memory, Runnable initialize) {
        try {
            initialize.run();
            return memory;
        } catch (RuntimeException e) {
            throw memory.resource.closeAfter(e);
        } catch (Error e) {
            throw memory.resource.closeAfter(e);
        }
    }

    public static Memory wrap(Queue home, Pointer pointer, long bytes, int alignment) {
        Context context = home.resource.context;
        long address = Pointers.device(pointer, "Device.wrap", "pointer");
        if (address % alignment != 0) {
            throw new IllegalArgumentException("Device.wrap: the address is no multiple of the element's size");
        }
        Lifetime extent = MemoryKind.DEVICE.is(pointer) ? DeviceMemory.allocationOf(pointer) : null;
        return home.resource.call(() -> {
            // The driver still knows memory that has gone back to a pool.
            long found = extent == null ? mappedBytes(address, bytes)
                    : extent.hasEnded() ? 0 : Math.max(0, extent.value + extent.size - address);
            if (found < bytes) {
                throw new IllegalArgumentException("Device.wrap: the array needs " + bytes + " bytes, but the pointer"
                        + " has " + found + " bytes of device memory");
            }
            Allocation allocation = Allocation.wrapped(context, address, bytes, extent);
            return new Memory(home.resource.adopt("array", () -> {
                if (!context.life.hasEnded()) {
                    context.await(allocation.usage.pending(), Waiter.PATIENT);
                }
            }), allocation, home);
        });
    }

    /** Virtual memory may span several mappings. */
    private static long mappedBytes(long address, long wanted) {
        CUdeviceptr base = new CUdeviceptr();
        long[] size = new long[1];
        long found = 0;
        while (found < wanted
                && MemoryCalls.cuMemGetAddressRange(base, size, Memory.devicePointer(address + found)) == 0) {
            found = Handles.value(base) + size[0] - address;
        }
        return found;
    }
}
