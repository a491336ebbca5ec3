package ferrule.internal.objects;

import static ferrule.internal.objects.Context.check;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.allocation.MemoryCalls;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.memory.DeviceMemory;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import ferrule.internal.staging.StagedCopy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** A range of device or pinned memory. Unified addressing lets one copy and one fill serve both. */
public final class Memory {
    public final Resource resource;
    public final long address;
    public final long bytes;
    /** What a pointer to device memory carries. */
    private final Lifetime allocation;
    /** Null for device memory. */
    private final Users users;

    /** The streams that have been given a pinned allocation, which the CPU waits for before it touches that. */
    static final class Users {
        private final Set<Queue> queues = ConcurrentHashMap.newKeySet();

        void add(Queue queue) {
            if (queue.capture != null) {
                queue.capture.uses(this);
            } else if (!queues.contains(queue)) {
                queues.removeIf(other -> other.resource.isDisposed());
                queues.add(queue);
            }
        }

        /** Within a call. */
        void await(Context context) {
            for (Queue queue : queues) {
                if (!queue.resource.isClosed()) {
                    queue.awaitIfPossible();
                } else if (!queue.resource.isDisposed()) {
                    // Another thread is closing it, so its handle may be gone before its work is.
                    context.awaitAll();
                }
            }
        }
    }

    private Memory(Resource resource, long address, long bytes, Lifetime allocation, Users users) {
        this.resource = resource;
        this.address = address;
        this.bytes = bytes;
        this.allocation = allocation;
        this.users = users;
    }

    /** The content is undefined. CUDA refuses a size of 0, so an empty array gets one byte. */
    public static Memory onDevice(Resource device, long bytes) {
        return device.call(() -> {
            CUdeviceptr pointer = new CUdeviceptr();
            check(MemoryCalls.cuMemAlloc(pointer, Math.max(bytes, 1)), "cuMemAlloc");
            Resource resource = device.adopt("array", () -> {
                device.context.awaitAll();
                check(MemoryCalls.cuMemFree(pointer), "cuMemFree");
            });
            return new Memory(resource, Handles.value(pointer), bytes, DeviceMemory.allocationOf(pointer), null);
        });
    }

    /** The content is undefined. */
    public static Memory pinned(Resource device, long bytes) {
        return device.call(() -> {
            Pointer pointer = new Pointer();
            int flags = JCudaDriver.CU_MEMHOSTALLOC_PORTABLE | JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
            check(MemoryCalls.cuMemHostAlloc(pointer, Math.max(bytes, 1), flags), "cuMemHostAlloc");
            Resource resource = device.adopt("pinned array", () -> {
                device.context.awaitAll();
                check(MemoryCalls.cuMemFreeHost(pointer), "cuMemFreeHost");
            });
            return new Memory(resource, Handles.value(pointer), bytes, null, new Users());
        });
    }

    /** Device memory that lasts as long as {@code owner}. */
    public static Memory within(Resource owner, long address, long bytes) {
        return new Memory(owner.view("array"), address, bytes, null, null);
    }

    public static Memory wrap(Resource device, Pointer pointer, long bytes, int alignment) {
        long address = Pointers.device(pointer, "Device.wrap", "pointer");
        if (address % alignment != 0) {
            throw new IllegalArgumentException("Device.wrap: the address is no multiple of the element's size");
        }
        return device.call(() -> {
            // Virtual memory may span several mappings.
            CUdeviceptr base = new CUdeviceptr();
            long[] size = new long[1];
            for (long found = 0; found < bytes; found = Handles.value(base) + size[0] - address) {
                if (MemoryCalls.cuMemGetAddressRange(base, size, devicePointer(address + found)) != 0) {
                    throw new IllegalArgumentException("Device.wrap: the array needs " + bytes + " bytes, but the"
                            + " pointer has " + found + " bytes of device memory");
                }
            }
            Lifetime allocation = MemoryKind.DEVICE.is(pointer) ? DeviceMemory.allocationOf(pointer) : null;
            return new Memory(device.adopt("array", device.context::awaitAll), address, bytes, allocation, null);
        });
    }

    /** It reaches to the end of the allocation, also from a slice. */
    public CUdeviceptr pointerAt(long within) {
        return allocation == null ? devicePointer(within) : Handles.assign(new CUdeviceptr(), within, allocation);
    }

    public static CUdeviceptr devicePointer(long address) {
        return Handles.assign(new CUdeviceptr(), address, Lifetime.DEVICE_MEMORY);
    }

    public Memory slice(long offset, long size) {
        resource.requireOpen();
        return new Memory(resource.view("slice"), address + offset, size, allocation, users);
    }

    /** Inside the gate: returns the address, for work that goes to the stream. */
    long usedBy(Queue queue) {
        queue.use(resource);
        if (users != null) {
            users.add(queue);
        }
        return address;
    }

    public void upload(Object array, long byteOffset) {
        resource.run(() -> {
            if (users != null) {
                users.await(resource.context);
                NativeMemory.fromArray(address, array, byteOffset, bytes);
            } else if (bytes > 0) {
                check(StagedCopy.arrayToDevice(address, array, byteOffset, bytes), "cuMemcpyHtoD");
            }
        });
    }

    public void download(Object array, long byteOffset) {
        resource.run(() -> {
            if (users != null) {
                users.await(resource.context);
                NativeMemory.toArray(array, byteOffset, address, bytes);
            } else if (bytes > 0) {
                check(StagedCopy.deviceToArray(array, byteOffset, address, bytes), "cuMemcpyDtoH");
            }
        });
    }

    public void copyFrom(Queue queue, Memory source) {
        Capture.refuseStrayWork(queue.capture);
        queue.resource.run(() -> {
            source.usedBy(queue);
            usedBy(queue);
            copy(source, value(queue));
        });
    }

    /** In the default stream. Whatever that stream does not order is waited for: the CPU's view, or another GPU. */
    public void copyFrom(Memory source) {
        Capture.refuseStrayWork(null);
        boolean foreign = source.resource.context != resource.context;
        source.resource.run(() -> {
            if (foreign) {
                source.resource.context.awaitAll();
            }
            resource.run(() -> {
                copy(source, 0);
                if (foreign || users != null || source.users != null) {
                    resource.context.awaitAll();
                }
            });
        });
    }

    private void copy(Memory source, long stream) {
        if (Math.abs(address - source.address) < bytes) {
            throw new IllegalArgumentException("The source and the destination of the copy overlap");
        }
        if (bytes > 0) {
            check(DriverNative.cuMemcpyAsync(address, source.address, bytes, stream), "cuMemcpyAsync");
        }
    }

    public void fill(Queue queue, Class<?> type, Number value) {
        long bits = Elements.bits(type, value);
        Capture.refuseStrayWork(queue.capture);
        queue.resource.run(() -> {
            usedBy(queue);
            fill(bits, Elements.size(type), value(queue));
        });
    }

    public void fill(Class<?> type, Number value) {
        Capture.refuseStrayWork(null);
        fillNow(Elements.bits(type, value), Elements.size(type));
    }

    /** For a new array, which may be made during a capture. */
    public void zero() {
        fillNow(0, 1);
    }

    private void fillNow(long bits, int size) {
        resource.run(() -> {
            fill(bits, size, 0);
            if (users != null) {
                resource.context.awaitAll();
            }
        });
    }

    private void fill(long bits, int size, long stream) {
        int low = (int) bits;
        int high = (int) (bits >>> 32);
        if (bytes == 0) {
            return;
        }
        if (size == 1) {
            check(DriverNative.cuMemsetD8Async(address, (byte) bits, bytes, stream), "cuMemsetD8Async");
        } else if (size == 2) {
            check(DriverNative.cuMemsetD16Async(address, (short) bits, bytes / 2, stream), "cuMemsetD16Async");
        } else {
            check(DriverNative.cuMemsetD32Async(address, low, bytes / 4, stream), "cuMemsetD32Async");
        }
        if (size == 8 && high != low) {
            // CUDA has no 64-bit fill. The upper halves are the one column of a matrix with a row for each element.
            check(DriverNative.cuMemsetD2D32Async(address + 4, 8, high, 1, bytes / 8, stream), "cuMemsetD2D32Async");
        }
    }

    private static long value(Queue queue) {
        return Handles.required(queue.handle, "DeviceStream", "the stream");
    }
}
