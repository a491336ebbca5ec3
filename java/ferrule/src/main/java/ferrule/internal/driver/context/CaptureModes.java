package ferrule.internal.driver.context;

import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import jcuda.driver.CUstreamCaptureMode;

/** In the default mode, a call that Ferrule makes on its own would invalidate a capture, also another thread's. */
public final class CaptureModes {
    private CaptureModes() {
    }

    /** Lets the calling thread wait, query and allocate during a capture. Returns the mode that it had. */
    public static int relax() {
        return exchange(CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED);
    }

    public static int exchange(int mode) {
        try (Frame frame = Frame.open("cuThreadExchangeStreamCaptureMode")) {
            long at = frame.slot();
            frame.putInt(at, mode);
            DriverNative.cuThreadExchangeStreamCaptureMode(at);
            return frame.getInt(at);
        }
    }
}
