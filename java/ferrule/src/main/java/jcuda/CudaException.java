package jcuda;

/**
 * A status other than success. The message starts with the status's name. For "out of memory" and "not ready", the
 * classes of {@code jcuda.*} give that name alone, and the explanation as a suppressed exception.
 */
public class CudaException extends RuntimeException {
    /** The code of an exception that was not made from a status. */
    public static final int NO_CODE = -1;

    private static final long serialVersionUID = 1L;

    private final int code;

    public CudaException(String message) {
        this(NO_CODE, message);
    }

    public CudaException(String message, Throwable cause) {
        super(message, cause);
        this.code = NO_CODE;
    }

    public CudaException(int code, String message) {
        super(message);
        this.code = code;
    }

    /** Returns the status, a constant of the failing library: {@code CUresult}, {@code cudaError} and so on. */
    public int getCode() {
        return code;
    }
}
