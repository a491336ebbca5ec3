package ferrule.internal.runtime.copies;

import ferrule.internal.core.Frame;
import ferrule.internal.driver.streams.StreamWork;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.runtime.CurrentDevice;
import java.util.function.IntSupplier;
import jcuda.runtime.cudaStream_t;

/** Whether a copy or a fill blocks or goes into a stream, for code that serves both forms of a function. */
final class Order {
    final String function;
    final boolean blocks;
    final long stream;

    private Order(String function, boolean blocks, long stream) {
        this.function = function;
        this.blocks = blocks;
        this.stream = stream;
    }

    static Order blocking(String function) {
        return new Order(function, true, 0);
    }

    static Order in(cudaStream_t stream, String function) {
        return new Order(function, false, Handles.optional(stream, function, "stream"));
    }

    Frame open() {
        Frame frame = Frame.open(function);
        if (!blocks) {
            frame.usedAfterReturn();
        }
        return frame;
    }

    /** Makes the driver call in the runtime's context, and then sees to the Java memory that the frame holds. */
    int submit(Frame frame, IntSupplier call) {
        int status = CurrentDevice.enter();
        if (status != 0) {
            return status;
        }
        if (blocks) {
            status = call.getAsInt();
        } else {
            StreamWork.prepare(frame, stream);
            status = StreamWork.submitted(frame, stream, call.getAsInt());
        }
        if (status == 0) {
            frame.writeBack();
        }
        return status;
    }
}
