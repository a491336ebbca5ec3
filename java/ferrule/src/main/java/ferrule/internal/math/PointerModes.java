package ferrule.internal.math;

import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import jcuda.NativePointerObject;

/** Where a library's handles expect their scalars, which each one's pointer mode decides. */
public final class PointerModes {
    /** In cuBLAS and cuSPARSE alike. */
    private static final int HOST_MODE = 0;

    /** A native function that writes one property of a handle. */
    public interface Getter {
        int get(long handle, long resultAt);
    }

    private final Getter pointerMode;
    private final Getter stream;
    private final int failure;

    /** {@code failure} is the library's status for a kernel that failed. */
    public PointerModes(Getter pointerMode, Getter stream, int failure) {
        this.pointerMode = pointerMode;
        this.stream = stream;
        this.failure = failure;
    }

    public void created(NativePointerObject handle) {
        HandleState.attach(handle, MemoryPlace.HOST).detail = standIns(Handles.value(handle), true);
    }

    public static HandleState beforeDestroying(NativePointerObject handle) {
        LibraryContext.follow();
        return HandleState.of(handle);
    }

    public static void destroyed(HandleState state) {
        if (state != null) {
            ((StandIns) state.detail).free();
        }
    }

    public static void set(NativePointerObject handle, int mode) {
        HandleState state = HandleState.of(handle);
        if (state != null) {
            state.place = mode == HOST_MODE ? MemoryPlace.HOST : (StandIns) state.detail;
        }
    }

    /** Asking the library would cost a call and a line in its log, so only a handle from elsewhere is asked about. */
    public MemoryPlace scalars(NativePointerObject handle) {
        HandleState state = HandleState.of(handle);
        if (state != null) {
            return state.place;
        }
        try (Frame frame = Frame.open("the pointer mode")) {
            long at = frame.slot();
            pointerMode.get(Handles.value(handle), at);
            return frame.getInt(at) == HOST_MODE ? MemoryPlace.HOST : device(handle);
        }
    }

    /** For small arrays that are on the device in either mode. */
    public MemoryPlace device(NativePointerObject handle) {
        HandleState state = HandleState.of(handle);
        return state != null ? (StandIns) state.detail : standIns(Handles.value(handle), false);
    }

    private StandIns standIns(long handle, boolean keepsBlocks) {
        return new StandIns(() -> streamOf(handle), failure, keepsBlocks);
    }

    private long streamOf(long handle) {
        try (Frame frame = Frame.open("the stream")) {
            long at = frame.slot();
            stream.get(handle, at);
            return frame.getWord(at);
        }
    }
}
