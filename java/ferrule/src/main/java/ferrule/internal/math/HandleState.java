package ferrule.internal.math;

import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import jcuda.NativePointerObject;
import jcuda.driver.CUstream;
import jcuda.runtime.cudaStream_t;

/** What Ferrule remembers of a library's handle, generator or plan. It ends with the handle. */
public final class HandleState {
    /** Where the handle expects its scalars or its output. */
    public volatile MemoryPlace place;
    /** Whatever else the library's own classes keep. */
    public volatile Object detail;

    volatile KeptMemory[] kept = KeptMemory.NOTHING;

    private volatile long streamValue;
    private volatile Lifetime stream;

    private HandleState(MemoryPlace place) {
        this.place = place;
    }

    /** Null for a handle that was made outside Ferrule. */
    public static HandleState of(NativePointerObject handle) {
        Lifetime lifetime = Handles.known(handle);
        return lifetime == null ? null : lifetime.attachment(HandleState.class);
    }

    /** For a handle that a call has just made. */
    public static HandleState attach(NativePointerObject handle, MemoryPlace place) {
        HandleState state = new HandleState(place);
        Lifetime lifetime = Handles.known(handle);
        if (lifetime != null) {
            lifetime.attach(state);
        }
        return state;
    }

    public static HandleState ofOrNew(NativePointerObject handle) {
        HandleState state = of(handle);
        return state != null ? state : attach(handle, MemoryPlace.DEVICE);
    }

    /** A handle from elsewhere gets only addresses, since nothing says who will use them. */
    public static MemoryPlace place(NativePointerObject handle) {
        HandleState state = of(handle);
        return state == null ? MemoryPlace.DEVICE : state.place;
    }

    public static void setStream(NativePointerObject handle, cudaStream_t stream) {
        HandleState state = ofOrNew(handle);
        state.streamValue = Handles.value(stream);
        state.stream = lifetimeOf(stream);
    }

    /** Gives a stream that a library has handed out the lifetime that the driver's classes track. */
    public static void foundStream(cudaStream_t stream) {
        Handles.assign(stream, Handles.value(stream), lifetimeOf(stream));
    }

    public static Lifetime lifetimeOf(cudaStream_t stream) {
        return Handles.known(stream, CUstream.class);
    }

    /** Before a call that queues work on the handle's stream. */
    public static void beforeWork(NativePointerObject handle, String function) {
        HandleState state = of(handle);
        if (Check.ENABLED && state != null) {
            refuseEnded(state.stream, function);
        }
        LibraryContext.follow();
    }

    /** A library keeps the stream's bare value, and would hand it to the driver after its end. */
    public static void refuseEnded(Lifetime stream, String function) {
        if (stream != null && stream.hasEnded()) {
            throw new IllegalStateException(function + ": the stream that was set for it has been destroyed;"
                    + " set another stream, or null");
        }
    }

    public long stream() {
        return streamValue;
    }
}
