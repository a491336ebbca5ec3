package ferrule.internal.driver.code;

import static jcuda.driver.CUdevice_attribute.*;

import ferrule.internal.core.Causes;
import ferrule.internal.driver.context.ContextCalls;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.Wheels;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jcuda.driver.CUdevice;
import jcuda.driver.CUresult;

/** Says why an image did not load: the JIT log, and what the image needs against what driver and device offer. */
final class JitErrors {
    private JitErrors() {
    }

    /** {@code image} may be null. */
    static void note(int status, Image image, JitArguments options) {
        if (status == 0) {
            return;
        }
        String log = options.errorLog();
        boolean aboutCode = status == CUresult.CUDA_ERROR_INVALID_PTX || status == CUresult.CUDA_ERROR_INVALID_IMAGE
                || status == CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                || status == CUresult.CUDA_ERROR_NO_BINARY_FOR_GPU;
        if (aboutCode || !log.isEmpty()) {
            Causes.note(status, () -> explain(status, image == null ? null : image.text(), log));
        }
    }

    private static String explain(int status, String ptx, String log) {
        StringJoiner lines = new StringJoiner("\n");
        if (!log.isEmpty()) {
            lines.add("JIT log: " + log);
        }
        String version = directive(ptx, "version");
        String target = directive(ptx, "target");
        String offered = "the driver is for CUDA " + CudaLibrary.versionText(CudaLibrary.DRIVER.version())
                + deviceText() + ".";
        if (version != null) {
            lines.add("The PTX has .version " + version + " and .target " + target + "; " + offered);
        } else if (ptx != null) {
            lines.add("The image is neither PTX (it has no .version line), a cubin nor a fat binary.");
        } else if (status == CUresult.CUDA_ERROR_NO_BINARY_FOR_GPU) {
            lines.add("The image has no code that this device can run: " + offered);
        }
        if (status == CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
            lines.add("Update the driver, load a cubin, or compile with a toolkit no newer than the driver: "
                    + Wheels.install("cuda-nvrtc", CudaLibrary.DRIVER.version()));
        }
        return lines.toString();
    }

    private static String directive(String ptx, String name) {
        Matcher matcher = Pattern.compile("(?m)^[ \\t]*\\." + name + "\\s+([\\w.]+)").matcher(ptx == null ? "" : ptx);
        return matcher.find() ? matcher.group(1) : null;
    }

    private static String deviceText() {
        CUdevice device = new CUdevice();
        int[] major = new int[1];
        int[] minor = new int[1];
        boolean known = ContextCalls.cuCtxGetDevice(device) == 0
                && DeviceCalls.cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) == 0
                && DeviceCalls.cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device) == 0;
        return known ? " and the device is sm_" + major[0] + minor[0] : "";
    }
}
