package ferrule.internal.math;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;

/**
 * Memory that a kernel uses, for which a Java array, a list of pointers or a pageable buffer is accepted too: pinned
 * memory stands in for it, and the call waits for its stream. The blocks are kept for the handle's next calls.
 */
public final class StandIns extends MemoryPlace {
    private static final int SMALLEST_BLOCK = 1024;
    private static final int FLAGS = JCudaDriver.CU_MEMHOSTALLOC_PORTABLE | JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;

    private final Queue<Pinned> idle = new ConcurrentLinkedQueue<>();
    private final LongSupplier stream;
    private final int failure;
    private final boolean keepsBlocks;

    private static final class Pinned {
        long address;
        long capacity;
        /** While it is lent for an output: where its content goes, and how much of it. */
        long returnTo;
        long bytes;
    }

    /** The blocks that one call has borrowed. */
    private final class Loans {
        final List<Pinned> blocks = new ArrayList<>();
        final long usedOn = stream.getAsLong();

        int settle(int status) {
            int waited = DriverNative.cuStreamSynchronize(usedOn);
            for (Pinned block : blocks) {
                if (block.returnTo != 0) {
                    NativeMemory.copy(block.returnTo, block.address, block.bytes);
                }
            }
            return status == 0 && waited != 0 ? failure : status;
        }

        void giveBack() {
            idle.addAll(blocks);
            if (!keepsBlocks) {
                free();
            }
        }
    }

    /**
     * {@code failure} is the library's status for a kernel that failed. Only a handle whose end Ferrule will see
     * {@code keepsBlocks}.
     */
    public StandIns(LongSupplier stream, int failure, boolean keepsBlocks) {
        this.stream = stream;
        this.failure = failure;
        this.keepsBlocks = keepsBlocks;
    }

    public void free() {
        for (Pinned block = idle.poll(); block != null; block = idle.poll()) {
            DriverNative.cuMemFreeHost(block.address);
        }
    }

    static int settleLoans(Frame frame, int status) {
        Loans loans = loansOf(frame);
        return loans == null ? status : loans.settle(status);
    }

    private static Loans loansOf(Frame frame) {
        for (Object borrowed : frame.borrowed()) {
            if (borrowed instanceof Loans) {
                return (Loans) borrowed;
            }
        }
        return null;
    }

    @Override
    long lower(Frame frame, Pointer pointer, String name, long bytes, boolean written) {
        if (MemoryKind.isNative(pointer) || Pointers.isPinnedBuffer(pointer)) {
            return onDevice(pointer, frame.function(), name, bytes);
        }
        NativePointerObject[] list = Pointers.list(pointer);
        for (int i = 0; list != null && i < list.length; i++) {
            if (list[i] instanceof Pointer && !MemoryKind.isNative((Pointer) list[i])) {
                onDevice((Pointer) list[i], frame.function(), name + "[" + i + "]");
            }
        }
        long host = written ? HostPointers.destination(frame, pointer, name, bytes)
                : HostPointers.source(frame, pointer, name, bytes);
        waitAfterCall(frame, name);
        Pinned block = take(frame, bytes);
        loansOf(frame).blocks.add(block);
        block.returnTo = written ? host : 0;
        block.bytes = bytes;
        NativeMemory.copy(block.address, host, bytes);
        return block.address;
    }

    /** Makes the call wait for its stream, which uses the Java memory of that name. */
    void waitAfterCall(Frame frame, String name) {
        if (loansOf(frame) == null) {
            Loans loans = new Loans();
            refuseCapture(frame, name, loans.usedOn);
            frame.borrow(loans);
            frame.onClose(loans::giveBack);
        }
    }

    /** Waits for the stream, whose earlier work may write the scalar. Only a call about to be refused asks. */
    @Override
    public boolean mayBeZero(Frame frame, Pointer scalar, long address, long bytes) {
        if (!MemoryKind.isNative(scalar) && !Pointers.isPinnedBuffer(scalar)) {
            return isZero(frame, address, bytes);
        }
        long usedOn = stream.getAsLong();
        if (isCapturing(frame, usedOn)) {
            return true;
        }
        long copy = frame.allocate(bytes);
        return DriverNative.cuStreamSynchronize(usedOn) != 0
                || DriverNative.cuMemcpyAsync(copy, address, bytes, usedOn) != 0
                || DriverNative.cuStreamSynchronize(usedOn) != 0 || isZero(frame, copy, bytes);
    }

    boolean isCapturing(Frame frame) {
        return isCapturing(frame, stream.getAsLong());
    }

    private static boolean isCapturing(Frame frame, long stream) {
        LibraryContext.ensure();
        long state = frame.slot();
        return DriverNative.cuStreamIsCapturing(stream, state) == 0 && frame.getInt(state) != 0;
    }

    private static void refuseCapture(Frame frame, String name, long stream) {
        if (isCapturing(frame, stream)) {
            throw Check.wrong(frame.function(), name, "is Java memory, but the stream is capturing, and the graph would"
                    + " keep its address after the call; use device or pinned memory");
        }
    }

    private Pinned take(Frame frame, long bytes) {
        for (Pinned block : idle) {
            if (block.capacity >= bytes && idle.remove(block)) {
                return block;
            }
        }
        // Powers of two bound what a handle keeps when its batches grow.
        Pinned block = new Pinned();
        block.capacity = Math.max(SMALLEST_BLOCK, Long.highestOneBit(bytes) << 1);
        long at = frame.slot();
        int status = DriverNative.cuMemHostAlloc(at, block.capacity, FLAGS);
        if (status != 0) {
            throw DriverErrors.exception(status, frame.function());
        }
        block.address = frame.getWord(at);
        return block;
    }
}
