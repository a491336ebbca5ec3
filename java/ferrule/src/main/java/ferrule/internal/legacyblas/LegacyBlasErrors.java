package ferrule.internal.legacyblas;

import ferrule.internal.cublas.CublasErrors;

/** The legacy API has the statuses of the one with handles. */
public final class LegacyBlasErrors {
    private LegacyBlasErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        return CublasErrors.failed(status, function, throwing);
    }
}
