package ferrule.internal.driver.code;

import ferrule.internal.core.Frame;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.lifetime.Lifetime;
import ferrule.internal.lifetime.Lifetimes;
import jcuda.NativePointerObject;
import jcuda.driver.JITOptions;

/** JIT options that the driver goes on writing to after the call, for as long as the object it made exists. */
final class LastingOptions {
    interface Creation {
        /** Makes the call, which writes the new handle to {@code handleAt}. */
        int call(Frame frame, JitArguments options, long handleAt);
    }

    private LastingOptions() {
    }

    /** On success the options are attached to the new handle's lifetime. */
    static int create(String function, NativePointerObject handle, Class<?> kind, JITOptions options,
            Creation creation) {
        Frame frame = Frame.lasting(function);
        Lifetime owner = null;
        try {
            JitArguments arguments = JitArguments.of(frame, options, true);
            long at = frame.slot();
            int status = creation.call(frame, arguments, at);
            if (status == 0) {
                Handles.created(handle, kind, frame.getWord(at), null);
                owner = Handles.known(handle);
            }
            if (owner != null) {
                owner.attach(arguments);
                Lifetimes.onEnd(owner, frame::close);
            }
            arguments.writeBack();
            return status;
        } finally {
            if (owner == null) {
                frame.close();
            }
        }
    }
}
