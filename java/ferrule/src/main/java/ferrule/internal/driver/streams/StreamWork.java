package ferrule.internal.driver.streams;

import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.CaptureModes;
import ferrule.internal.driver.context.InFlight;
import java.util.ArrayList;
import jcuda.driver.CUstreamCaptureStatus;

/** Makes Java memory safe for work that a stream runs after the call has returned. */
public final class StreamWork {
    private StreamWork() {
    }

    /** Before the call: a graph would keep the address of staged memory, and never see the array again. */
    public static void prepare(Frame frame, long stream) {
        if (frame.hasStaged() && capturingInto(stream) != 0) {
            frame.refuseStaged();
        }
    }

    /** After the call: returns its status, or that of the wait which a copy to a Java array needs. */
    public static int submitted(Frame frame, long stream, int status) {
        return status != 0 || frame.holdsNothing() ? status : secure(frame, stream);
    }

    private static int secure(Frame frame, long stream) {
        if (frame.hasWriteBacks()) {
            // The driver makes a copy to pageable memory wait as well.
            return await(stream);
        }
        long graph = capturingInto(stream);
        if (graph != 0) {
            GraphReferences.captured(graph, frame.borrowed());
        } else {
            InFlight.hold(stream, new ArrayList<>(frame.borrowed()), frame.takeStaged());
        }
        return 0;
    }

    /** The program did not ask for this wait, so it must not spoil the capture of another stream. */
    private static int await(long stream) {
        int mode = CaptureModes.relax();
        int status = DriverNative.cuStreamSynchronize(stream);
        CaptureModes.exchange(mode);
        return status;
    }

    /** The graph that the stream is capturing into, or 0. */
    static long capturingInto(long stream) {
        try (Frame frame = Frame.open("cuStreamGetCaptureInfo")) {
            long state = frame.slot();
            long graph = frame.slot();
            boolean active = DriverNative.cuStreamGetCaptureInfo_v2(stream, state, 0, graph, 0, 0) == 0
                    && frame.getInt(state) == CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE;
            return active ? frame.getWord(graph) : 0;
        }
    }
}
