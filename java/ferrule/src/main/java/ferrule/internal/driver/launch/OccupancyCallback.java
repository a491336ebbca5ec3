package ferrule.internal.driver.launch;

import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Callback;
import ferrule.internal.lifetime.Callbacks;
import jcuda.driver.CUoccupancyB2DSize;

/** Runs on the calling thread, within the call, so what it throws goes to the caller. */
final class OccupancyCallback extends Callback {
    private final CUoccupancyB2DSize function;
    private RuntimeException thrown;

    private OccupancyCallback(CUoccupancyB2DSize function) {
        this.function = function;
    }

    static long lower(Frame frame, CUoccupancyB2DSize function) {
        if (function == null) {
            return 0;
        }
        OccupancyCallback callback = new OccupancyCallback(function);
        Callback outer = Callbacks.OF_CALLING_THREAD.get();
        Callbacks.OF_CALLING_THREAD.set(callback);
        frame.onClose(() -> {
            Callbacks.OF_CALLING_THREAD.set(outer);
            if (callback.thrown != null) {
                throw callback.thrown;
            }
        });
        return Callbacks.Kind.OCCUPANCY.address();
    }

    @Override
    protected long run(long blockSize, long second, long third) {
        try {
            return thrown == null ? function.call((int) blockSize) : 0;
        } catch (RuntimeException e) {
            thrown = e;
            return 0;
        }
    }
}
