package ferrule.internal.math;

import ferrule.internal.core.Block;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.system.Logging;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lends one call the workspace that its size query asks for. cuSOLVER would write past a shorter one, and published
 * programs pass such, so they cannot be refused.
 */
public final class ShortWorkspaces {
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private ShortWorkspaces() {
    }

    public static long onDevice(Frame frame, StandIns standIns, String name, long bytes) {
        prepare(frame, standIns, name, bytes);
        long at = frame.slot();
        int status = DriverNative.cuMemAlloc_v2(at, Check.size(bytes, frame.function(), name));
        if (status != 0) {
            throw DriverErrors.exception(status, frame.function());
        }
        long address = frame.getWord(at);
        frame.onClose(() -> DriverNative.cuMemFree_v2(address));
        return address;
    }

    public static long onHost(Frame frame, StandIns standIns, String name, long bytes) {
        prepare(frame, standIns, name, bytes);
        Block block = new Block(bytes);
        frame.onClose(block::close);
        return block.address;
    }

    private static void prepare(Frame frame, StandIns standIns, String name, long bytes) {
        String fault = "is said to be smaller than the " + bytes + " bytes that the function's size query asks for";
        if (standIns.isCapturing(frame)) {
            throw Check.wrong(frame.function(), name, fault + ", and none can be lent while the stream is capturing");
        }
        standIns.waitAfterCall(frame, name);
        if (WARNED.compareAndSet(false, true)) {
            Logging.warning(frame.function() + ": " + name + " " + fault + ". Ferrule lends it that memory and waits"
                    + " for the call, which is slower. Only the first such call is reported.", null);
        }
    }
}
