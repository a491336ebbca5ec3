package ferrule.internal.math;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;

/** Where a library expects the memory behind a parameter. Null lowers to 0. */
public abstract class MemoryPlace {
    /** Memory that the CPU uses during the call. */
    public static final MemoryPlace HOST = new HostPlace();
    /** Memory that a kernel uses, with nothing to stand in for a Java array. */
    public static final MemoryPlace DEVICE = new MemoryPlace() {
        @Override
        long lower(Frame frame, Pointer pointer, String name, long bytes, boolean written) {
            return onDevice(pointer, frame.function(), name, bytes);
        }
    };

    MemoryPlace() {
    }

    public final long source(Frame frame, Pointer pointer, String name, long bytes) {
        return pointer == null ? 0 : lower(frame, pointer, name, bytes, false);
    }

    /** What the call leaves alone keeps its content. {@link Frame#writeBack} completes it. */
    public final long destination(Frame frame, Pointer pointer, String name, long bytes) {
        return pointer == null ? 0 : lower(frame, pointer, name, bytes, true);
    }

    abstract long lower(Frame frame, Pointer pointer, String name, long bytes, boolean written);

    /** Whether a scalar that was lowered to {@code address} is zero, or cannot be read now. */
    public boolean mayBeZero(Frame frame, Pointer scalar, long address, long bytes) {
        return true;
    }

    /** Of a number in host memory. Its type is not known, so any 16 bits of it may start with a sign. */
    public static boolean isZero(Frame frame, long address, long bytes) {
        long copy = frame.copyOf(address, bytes);
        for (int i = 0; i + Short.BYTES <= bytes; i += Short.BYTES) {
            if ((frame.getShort(copy + i) & Short.MAX_VALUE) != 0) {
                return false;
            }
        }
        return true;
    }

    /** After a call with placed memory: returns its status, or the failure of the wait that stand-ins need. */
    public static int settle(Frame frame, int status) {
        return frame.holdsNothing() ? status : StandIns.settleLoans(frame, status);
    }

    /** The address of memory that a kernel will use after the call has returned. */
    public static long onDevice(Pointer pointer, String function, String name) {
        if (pointer == null || MemoryKind.isNative(pointer)) {
            return Pointers.device(pointer, function, name);
        }
        return onDevice(pointer, function, name, 0);
    }

    static long onDevice(Pointer pointer, String function, String name, long bytes) {
        if (MemoryKind.isNative(pointer)) {
            long address = Pointers.device(pointer, function, name);
            return Handles.known(pointer) == null ? address : HostPointers.ofNative(pointer, function, name, bytes);
        }
        Handles.optional(pointer, function, name);
        if (!Pointers.isPinnedBuffer(pointer)) {
            String kind = MemoryKind.of(pointer) + (MemoryKind.BUFFER.is(pointer) ? " that is not pinned" : "");
            throw Check.wrong(function, name, "is " + kind + ", which the device cannot reach; copy it to device"
                    + " memory");
        }
        Check.extent(Internals.OF.offset(pointer), bytes, Internals.OF.capacity(pointer), function, name);
        return Pointers.addressInBuffer(pointer);
    }
}
