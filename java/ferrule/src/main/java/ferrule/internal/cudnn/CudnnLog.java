package ferrule.internal.cudnn;

import ferrule.internal.core.BriefLock;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.cudnn.codecs.cudnnDebugCodec;
import ferrule.internal.lifetime.Callback;
import ferrule.internal.lifetime.Callbacks;
import ferrule.internal.math.HandleState;
import java.util.StringJoiner;
import jcuda.jcudnn.cudnnCallback;
import jcuda.jcudnn.cudnnDebug;

/** The process's one callback for cuDNN's log. */
public final class CudnnLog extends Callback {
    private static final BriefLock LOCK = new BriefLock();
    /** Keeps the callback that cuDNN has reachable. Guarded by {@link #LOCK}. */
    private static CudnnLog current;

    private final cudnnCallback target;
    private final Object userData;

    private CudnnLog(cudnnCallback target, Object userData) {
        this.target = target;
        this.userData = userData;
    }

    public static int cudnnSetCallback(int mask, Object udata, cudnnCallback fptr) {
        CudnnLog log = fptr == null ? null : new CudnnLog(fptr, udata);
        int id = log == null ? 0 : log.id();
        long address = log == null ? 0 : Callbacks.Kind.CUDNN_LOG.address();
        LOCK.lock();
        try {
            int status = CudnnNative.cudnnSetCallback(mask, id, address);
            current = status == 0 ? log : current;
            return status;
        } finally {
            LOCK.unlock();
        }
    }

    public static int cudnnGetCallback(int[] mask, Object udata, cudnnCallback[] fptr) {
        String function = "cudnnGetCallback";
        Object[] userData = udata instanceof Object[] ? (Object[]) udata : null;
        try (Frame frame = Frame.open(function)) {
            long maskAt = frame.slotFor(mask == null ? 1 : mask.length, "mask");
            long idAt = frame.slotFor(userData == null ? 1 : userData.length, "udata");
            long addressAt = frame.slotFor(fptr == null ? 1 : fptr.length, "fptr");
            int status = CudnnNative.cudnnGetCallback(maskAt, idAt, addressAt);
            if (status != 0) {
                return status;
            }
            boolean isOurs = frame.getWord(addressAt) == Callbacks.Kind.CUDNN_LOG.address();
            CudnnLog log = isOurs ? (CudnnLog) Callbacks.find(frame.getWord(idAt)) : null;
            if (userData != null) {
                userData[0] = log == null ? null : log.userDataFor(userData, function);
            }
            if (mask != null) {
                mask[0] = frame.getInt(maskAt);
            }
            if (fptr != null) {
                fptr[0] = log == null ? null : log.target;
            }
            return 0;
        }
    }

    private Object userDataFor(Object[] array, String function) {
        if (userData != null && !array.getClass().getComponentType().isInstance(userData)) {
            throw Check.wrong(function, "udata", "cannot hold a " + userData.getClass().getName()
                    + "; pass an Object[]");
        }
        return userData;
    }

    @Override
    protected long run(long severity, long detailsAt, long messageAt) {
        cudnnDebug details = detailsAt == 0 ? null : new cudnnDebug();
        if (details != null) {
            try (Frame frame = Frame.open("cudnnCallback")) {
                cudnnDebugCodec.read(frame, frame.copyOf(detailsAt, cudnnDebugCodec.SIZE), details);
            }
            HandleState.foundStream(details.stream);
        }
        target.call((int) severity, userData, details, lines(messageAt));
        return 0;
    }

    /** Each line ends with a NUL, and an empty line ends the message. */
    private static String lines(long start) {
        StringJoiner text = new StringJoiner("\n");
        long at = start;
        while (at != 0 && NativeMemory.bytesAt(at, 1)[0] != 0) {
            text.add(Strings.read(at));
            at += NativeMemory.stringLength(at) + 1;
        }
        return text.toString();
    }
}
