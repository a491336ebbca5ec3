package ferrule.internal.cublas;

import ferrule.internal.core.BriefLock;
import ferrule.internal.core.Check;
import ferrule.internal.core.Strings;
import ferrule.internal.lifetime.Callback;
import ferrule.internal.lifetime.Callbacks;
import jcuda.jcublas.cublasLogCallback;

/** The process's one callback for cuBLAS's log. */
public final class CublasLog extends Callback {
    /** Keeps the callback that Java holds in step with whether cuBLAS has one. */
    private static final BriefLock LOCK = new BriefLock();

    private final cublasLogCallback target;

    private CublasLog(cublasLogCallback target) {
        this.target = target;
    }

    public static int cublasSetLoggerCallback(cublasLogCallback userCallback) {
        CublasLog log = userCallback == null ? null : new CublasLog(userCallback);
        long address = log == null ? 0 : Callbacks.Kind.CUBLAS_LOG.address();
        LOCK.lock();
        try {
            Callbacks.OF_CUBLAS_LOG.set(log);
            return CublasNative.cublasSetLoggerCallback(address);
        } finally {
            LOCK.unlock();
        }
    }

    public static int cublasGetLoggerCallback(cublasLogCallback[] userCallback) {
        String function = "cublasGetLoggerCallback";
        Check.length(Check.required(userCallback, function, "userCallback").length, 1, function, "userCallback");
        CublasLog current = (CublasLog) Callbacks.OF_CUBLAS_LOG.get();
        userCallback[0] = current == null ? null : current.target;
        return 0;
    }

    @Override
    protected long run(long message, long unused, long alsoUnused) {
        target.call(Strings.read(message));
        return 0;
    }
}
