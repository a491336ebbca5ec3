package ferrule.internal.objects;

import static ferrule.internal.ordering.Binding.check;

import ferrule.internal.driver.DriverNative;
import ferrule.internal.ordering.Point;
import ferrule.internal.ordering.Waiter;

/** Fills, and copies between two arrays. Unified addressing lets one call serve device and pinned memory. */
public final class Fills {
    private Fills() {
    }

    public static void fill(Memory memory, Queue queue, long bits, int size) {
        memory.requireWritable();
        Capture.refuseStrayWork(queue.capture);
        submitFill(memory, queue, bits, size);
    }

    public static void fill(Memory memory, long bits, int size) {
        memory.requireWritable();
        memory.atHome(queue -> {
            Capture.refuseStrayWork(queue.capture);
            return showToCpu(queue, submitFill(memory, queue, bits, size), memory.allocation.pinned);
        });
    }

    private static Point submitFill(Memory memory, Queue queue, long bits, int size) {
        return queue.submit("cuMemsetAsync", memory, null,
                stream -> memory.bytes == 0 ? 0 : memset(memory.address, memory.bytes, bits, size, stream));
    }

    private static int memset(long address, long bytes, long bits, int size, long stream) {
        int low = (int) bits;
        int high = (int) (bits >>> 32);
        int status = size == 1 ? DriverNative.cuMemsetD8Async(address, (byte) bits, bytes, stream)
                : size == 2 ? DriverNative.cuMemsetD16Async(address, (short) bits, bytes / 2, stream)
                : DriverNative.cuMemsetD32Async(address, low, bytes / 4, stream);
        // CUDA has no 64-bit fill. The upper halves are the one column of a matrix with a row for each element.
        return status != 0 || size != 8 || high == low ? status
                : DriverNative.cuMemsetD2D32Async(address + 4, 8, high, 1, bytes / 8, stream);
    }

    public static void copy(Memory to, Memory from, Queue queue) {
        requireCopyable(to, from);
        Capture.refuseStrayWork(queue.capture);
        submitCopy(to, from, from, queue);
    }

    /** As a step of some work, for arrays of one size that do not overlap. */
    public static void copy(Memory to, Memory from, Work work) {
        work.reads(from).writes(to).call(stream -> check(memcpy(to, from, stream), "cuMemcpyAsync"));
    }

    /** Whatever the stream does not order is waited for: the CPU's view, or another GPU. */
    public static void copy(Memory to, Memory from) {
        requireCopyable(to, from);
        to.atHome(queue -> {
            Capture.refuseStrayWork(queue.capture);
            if (from.resource.context == to.resource.context) {
                return showToCpu(queue, submitCopy(to, from, from, queue), to.allocation.pinned
                        || from.allocation.pinned);
            }
            queue.requireRunning("copy from another GPU");
            return from.atHome(other -> from.resource.holding(() -> {
                from.readOnly().noteUse(other);
                other.synchronize();
                // The source may be freed as soon as this returns.
                Point copied = submitCopy(to, from, null, queue);
                return to.resource.using(() -> to.resource.context.await(copied, Waiter.PATIENT, Long.MAX_VALUE));
            }));
        });
    }

    private static void requireCopyable(Memory to, Memory from) {
        to.requireWritable();
        to.resource.requireOpen();
        from.resource.requireOpen();
        if (to.overlaps(from)) {
            throw new IllegalArgumentException("The source and the destination of the copy overlap");
        }
    }

    private static Point submitCopy(Memory to, Memory from, Memory claimed, Queue queue) {
        return queue.submit("cuMemcpyAsync", to, claimed, stream -> memcpy(to, from, stream));
    }

    private static int memcpy(Memory to, Memory from, long stream) {
        return to.bytes == 0 ? 0 : DriverNative.cuMemcpyAsync(to.address, from.address, to.bytes, stream);
    }

    private static boolean showToCpu(Queue queue, Point done, boolean pinned) {
        return pinned && queue.capture == null
                && queue.resource.using(() -> queue.resource.context.await(done, queue.waiter, Long.MAX_VALUE));
    }
}
