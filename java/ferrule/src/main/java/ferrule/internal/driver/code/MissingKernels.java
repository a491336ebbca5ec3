package ferrule.internal.driver.code;

import static jcuda.driver.CUresult.CUDA_ERROR_NOT_FOUND;

import ferrule.internal.core.Causes;
import ferrule.internal.core.Frame;
import ferrule.internal.core.Strings;
import ferrule.internal.driver.DriverNative;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.loader.CudaLibrary;
import java.util.ArrayList;
import java.util.List;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;

/** Says why a module did not give a kernel. */
final class MissingKernels {
    private static final int MOST_KERNELS_NAMED = 10;

    private MissingKernels() {
    }

    static void note(int status, CUmodule module, String name) {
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
                names.add(nameOf(kernels[i]));
            }
        }
        return names;
    }

    private static String nameOf(CUfunction kernel) {
        try (Frame frame = Frame.open("cuFuncGetName")) {
            long at = frame.slot();
            return DriverNative.cuFuncGetName(at, Handles.value(kernel)) == 0 ? Strings.read(frame.getWord(at)) : "?";
        }
    }
}
