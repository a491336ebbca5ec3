package ferrule.internal.driver.context;

import static jcuda.driver.CUresult.*;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.loader.DriverProblems;
import java.io.File;
import jcuda.CudaException;
import jcuda.driver.CUresult;

/** Turns a failed {@code CUresult} into an exception that gives the cause. */
public final class DriverErrors {
    private DriverErrors() {
    }

    public static int failed(int status, String function, boolean throwing) {
        if (throwing) {
            throw BareMessages.ifRecoverable(exception(status, function));
        }
        Causes.forget();
        return status;
    }

    /** Must be called on the failing thread, before its next call. */
    public static CudaException exception(int status, String function) {
        String cause = causeOrLogged(status, function);
        String[] description = new String[1];
        InitCalls.cuGetErrorString(status, description);
        return new CudaException(status, Causes.message(name(status), function, description[0], cause));
    }

    /** The cause, or else what the driver logged for a function whose name starts with {@code function}. */
    public static String causeOrLogged(int status, String function) {
        // The log is read first, because finding the cause may make calls that add to it.
        String logged = status == CUDA_ERROR_NOT_READY ? null : DriverLog.reasonFor(status, function);
        String known = cause(status);
        return known == null ? logged : known;
    }

    private static String name(int status) {
        String[] name = {CUresult.stringFor(status)};
        if (name[0].startsWith("INVALID ")) {
            InitCalls.cuGetErrorName(status, name);
        }
        return name[0];
    }

    /** What Ferrule knows beyond the status itself, or null. */
    public static String cause(int status) {
        String noted = Causes.take(status);
        if (noted != null) {
            return noted;
        }
        if (status == CUDA_ERROR_NOT_INITIALIZED) {
            return "Call cuInit(0) before any other driver function.";
        }
        if (status == CUDA_ERROR_INVALID_CONTEXT && Contexts.currentValue() == 0) {
            return "Thread \"" + Thread.currentThread().getName()
                    + "\" has no current context. Each thread has its own:"
                    + " call cuCtxSetCurrent(context) on it, with a context from"
                    + " cuDevicePrimaryCtxRetain or cuCtxCreate.";
        }
        if (status == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
            return "The context was destroyed or reset; create or retain one, and call cuCtxSetCurrent on thread \""
                    + Thread.currentThread().getName() + "\".";
        }
        return losesContext(status) ? "An earlier kernel failed, not necessarily this call. The context is lost: every"
                + " later call in it fails the same way." + DriverLog.kernelReport() : null;
    }

    public static boolean losesContext(int status) {
        return status == CUDA_ERROR_ILLEGAL_ADDRESS || status == CUDA_ERROR_LAUNCH_TIMEOUT
                || status == CUDA_ERROR_ASSERT
                || status >= CUDA_ERROR_HARDWARE_STACK_ERROR && status <= CUDA_ERROR_LAUNCH_FAILED;
    }

    static void noteInit(int status) {
        Causes.note(status, () -> DriverProblems.explain(status));
    }

    public static void noteRequest(int status, long bytes) {
        if (status == CUDA_ERROR_OUT_OF_MEMORY) {
            Causes.note(status, () -> requested(bytes) + freeMemory() + ".");
        }
    }

    public static void noteHostRequest(int status, long bytes) {
        if (status == CUDA_ERROR_OUT_OF_MEMORY) {
            Causes.note(status, () -> requested(bytes) + " of pinned host memory.");
        }
    }

    private static String freeMemory() {
        try (Frame frame = Frame.open("cuMemGetInfo")) {
            long freeAt = frame.slot();
            long totalAt = frame.slot();
            return DriverNative.cuMemGetInfo_v2(freeAt, totalAt) != 0 ? ""
                    : "; " + frame.getWord(freeAt) + " of the device's " + frame.getWord(totalAt) + " are free";
        }
    }

    private static String requested(long bytes) {
        return "Requested " + bytes + " bytes" + (bytes < 0 ? " (did an int multiplication overflow?)" : "");
    }

    public static void noteUnreadable(int status, String path) {
        if (status == CUDA_ERROR_FILE_NOT_FOUND) {
            Causes.note(status, () -> "Cannot read " + new File(path).getAbsolutePath());
        }
    }
}
