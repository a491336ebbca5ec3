package ferrule.internal.math;

import ferrule.internal.core.Frame;
import ferrule.internal.memory.MemoryKind;
import ferrule.internal.memory.Pointers;
import jcuda.Pointer;

/** Host memory that a stream's work may use after the call has returned. Java memory makes the call wait for it. */
public final class HostWorkspace extends MemoryPlace {
    private final StandIns standIns;

    /** The stand-ins know the stream, and wait for it once for the whole call. */
    public HostWorkspace(StandIns standIns) {
        this.standIns = standIns;
    }

    @Override
    long lower(Frame frame, Pointer pointer, String name, long bytes, boolean written) {
        long address = HOST.lower(frame, pointer, name, bytes, written);
        if (bytes > 0 && !MemoryKind.isNative(pointer) && !Pointers.isPinnedBuffer(pointer)) {
            standIns.waitAfterCall(frame, name);
        }
        return address;
    }
}
