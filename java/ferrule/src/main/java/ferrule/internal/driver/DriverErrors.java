package ferrule.internal.driver;

import static jcuda.driver.CUresult.*;

import ferrule.internal.core.BareMessages;
import ferrule.internal.core.Causes;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.DriverProblems;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import jcuda.CudaException;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;

/** Turns a failed {@code CUresult} into an exception that gives the cause. */
public final class DriverErrors {
    private static final int MOST_KERNELS_NAMED = 10;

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
            Causes.note(status, () -> {
                long[] free = new long[1];
                long[] total = new long[1];
                boolean known = MemoryCalls.cuMemGetInfo(free, total) == 0;
                return requested(bytes) + (known ? "; " + free[0] + " of the device's " + total[0] + " are free."
                        : ".");
            });
        }
    }

    public static void noteHostRequest(int status, long bytes) {
        if (status == CUDA_ERROR_OUT_OF_MEMORY) {
            Causes.note(status, () -> requested(bytes) + " of pinned host memory.");
        }
    }

    private static String requested(long bytes) {
        return "Requested " + bytes + " bytes" + (bytes < 0 ? " (did an int multiplication overflow?)" : "");
    }

    static void noteUnreadable(int status, String path) {
        if (status == CUDA_ERROR_FILE_NOT_FOUND) {
            Causes.note(status, () -> "Cannot read " + new File(path).getAbsolutePath());
        }
    }

    static void noteMissingKernel(int status, CUmodule module, String name) {
        if (status == CUDA_ERROR_NOT_FOUND) {
            Causes.note(status, () -> missingKernel(name, kernelsOf(module)));
        }
    }

    private static String missingKernel(String name, List<String> kernels) {
        if (kernels.contains(name)) {
            return "Kernel \"" + name + "\" calls a function that is not in its module. Code compiled with -rdc must be"
                    + " linked first (cuLinkAddData), and with the device runtime cudadevrt if it launches kernels.";
        }
        String some = String.join(", ", kernels.subList(0, Math.min(kernels.size(), MOST_KERNELS_NAMED)));
        return "The module has no kernel \"" + name + "\"" + (kernels.isEmpty() ? "" : "; it has " + some)
                + (kernels.size() > MOST_KERNELS_NAMED ? " and more" : "")
                + ". C++ mangles a kernel's name unless it is declared extern \"C\".";
    }

    private static List<String> kernelsOf(CUmodule module) {
        List<String> names = new ArrayList<>();
        int[] count = new int[1];
        if (CudaLibrary.DRIVER.hasSymbol("cuModuleEnumerateFunctions")
                && ModuleCalls.cuModuleGetFunctionCount(count, module) == 0) {
            CUfunction[] kernels = new CUfunction[count[0]];
            boolean listed = ModuleCalls.cuModuleEnumerateFunctions(kernels, kernels.length, module) == 0;
            for (int i = 0; listed && i < kernels.length; i++) {
                String[] name = new String[1];
                FunctionCalls.cuFuncGetName(name, kernels[i]);
                names.add(name[0]);
            }
        }
        return names;
    }
}
