package ferrule.internal.nvrtc;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import jcuda.CudaException;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.nvrtc.nvrtcResult;

/** Turns a failed {@code nvrtcResult} into an exception. That of a failed compilation carries the log. */
public final class NvrtcErrors {
    private NvrtcErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        if (throwing) {
            throw BareMessages.ifRecoverable(exception(status, function));
        }
        Causes.forget();
        return status;
    }

    public static void check(int status, String function) {
        if (status != 0) {
            throw exception(status, function);
        }
    }

    private static CudaException exception(int status, String function) {
        String name = nvrtcResult.stringFor(status);
        if (name.startsWith("INVALID ")) {
            name = CompilerCalls.nvrtcGetErrorString(status) + " (" + status + ")";
        }
        return new CudaException(status, Causes.message(name, function, null, Causes.take(status)));
    }

    static void noteLog(int status, nvrtcProgram program) {
        String[] log = {""};
        ProgramOutputs.nvrtcGetProgramLog(program, log);
        Causes.note(status, log[0]::trim);
    }
}
