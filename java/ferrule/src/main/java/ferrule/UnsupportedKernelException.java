package ferrule;

/**
 * A {@link Body} has code or values that cannot run on a GPU, and none of it has run. The message has each construct
 * with its file, line and call chain, and says what to do instead.
 */
public final class UnsupportedKernelException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    UnsupportedKernelException(String message) {
        super(message);
    }
}
