package ferrule;

import jcuda.CudaException;
import jcuda.nvrtc.nvrtcResult;

/** NVRTC refused a source or its options. The message has the log, and the code is an {@link nvrtcResult}. */
public final class CompileException extends CudaException {
    private static final long serialVersionUID = 1L;

    /** The compiler's messages. */
    private final String log;

    CompileException(int code, String log) {
        super(code, nvrtcResult.stringFor(code) + "\n" + log);
        this.log = log;
    }

    /** Returns the compiler's messages, each with its file and line: {@code program.cu(3): error: ...}. */
    public String log() {
        return log;
    }
}
