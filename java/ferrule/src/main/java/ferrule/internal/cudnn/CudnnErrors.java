package ferrule.internal.cudnn;

import static jcuda.jcudnn.cudnnStatus.*;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.core.Frame;
import ferrule.internal.core.Strings;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.math.LibraryContext;
import jcuda.CudaException;
import jcuda.NativePointerObject;

/** Turns a failed {@code cudnnStatus} into an exception. */
public final class CudnnErrors {
    private static final int REASON_BYTES = 2048;
    /** The thousands of a status are its category. */
    private static final int CATEGORY = 1000;

    private CudnnErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        // cuDNN keeps a reason until it is read, and would give it for a later failure that has none.
        String reason = takeReason();
        String noted = Causes.take(status);
        if (throwing) {
            String name = stringFor(status);
            if (name.startsWith("INVALID ")) {
                name = HandleCalls.cudnnGetErrorString(status) + " (" + status + ")";
            }
            throw BareMessages.ifRecoverable(new CudaException(status,
                    Causes.message(name, function, reason.isEmpty() ? null : reason,
                            noted != null ? noted : cause(status))));
        }
        return status;
    }

    /** Some of cuDNN's functions crash on a null handle or descriptor. All get the status that the others give. */
    public static int status(NativePointerObject blank, String name) {
        return badParameter(name + " is the null " + blank.getClass().getSimpleName()
                + ": it was never created, or its create function failed.");
    }

    static int badParameter(String cause) {
        Causes.note(CUDNN_STATUS_BAD_PARAM, () -> cause);
        return CUDNN_STATUS_BAD_PARAM;
    }

    private static String takeReason() {
        try (Frame frame = Frame.open("cudnnGetLastErrorString")) {
            long at = frame.allocate(REASON_BYTES + 1);
            CudnnNative.cudnnGetLastErrorString(at, REASON_BYTES);
            return Strings.read(at).trim();
        }
    }

    private static String cause(int status) {
        int category = status / CATEGORY * CATEGORY;
        if (category == CUDNN_STATUS_BAD_PARAM) {
            return null;
        }
        String ofDriver = category == CUDNN_STATUS_NOT_SUPPORTED ? null : LibraryContext.explain(CudaLibrary.CUDNN,
                status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED);
        String flaw = Installed.flaw();
        return ofDriver == null ? flaw : flaw == null ? ofDriver : ofDriver + "\n" + flaw;
    }
}
