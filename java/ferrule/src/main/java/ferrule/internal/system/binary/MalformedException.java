package ferrule.internal.system.binary;

import java.io.IOException;

/** A file is not what its reader expects. The message completes "it is not a library: ...". */
public final class MalformedException extends IOException {
    private static final long serialVersionUID = 1L;

    private final boolean truncated;

    private MalformedException(String message, boolean truncated) {
        super(message);
        this.truncated = truncated;
    }

    // These return the supertype so that verifying a reader does not load this class.
    static IOException because(String reason) {
        return new MalformedException(reason, false);
    }

    static IOException truncated(long present, long needed) {
        return new MalformedException("it has " + present + " bytes, but its headers call for " + needed, true);
    }

    public boolean isTruncated() {
        return truncated;
    }
}
