package ferrule.internal.cublas;

import ferrule.internal.core.Callback;
import ferrule.internal.core.Callbacks;
import ferrule.internal.core.Check;
import ferrule.internal.core.Strings;
import jcuda.jcublas.cublasLogCallback;

/** The process's one callback for cuBLAS's log. */
public final class CublasLog extends Callback {
    private final cublasLogCallback target;

    private CublasLog(cublasLogCallback target) {
        this.target = target;
    }

    public static synchronized int cublasSetLoggerCallback(cublasLogCallback userCallback) {
        Callbacks.OF_CUBLAS_LOG.set(userCallback == null ? null : new CublasLog(userCallback));
        return CublasNative.cublasSetLoggerCallback(userCallback == null ? 0 : Callbacks.Kind.CUBLAS_LOG.address());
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
