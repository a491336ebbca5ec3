package ferrule.internal.cudnn;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.CudnnFiles;
import ferrule.internal.loader.Wheels;
import ferrule.internal.system.Problem;

/** The cuDNN that was found: what it needs before it can work, and why it may be unable to. */
final class Installed {
    private static volatile boolean areEnginesOpen;

    private Installed() {
    }

    static void openEngines() {
        if (!areEnginesOpen) {
            CudnnFiles.openEngines(cudaVersion());
            areEnginesOpen = true;
        }
    }

    /** Null if nothing is known to be wrong. */
    static String flaw() {
        int driver = CudaLibrary.DRIVER.version();
        int major = cudaVersion() / 1000;
        if (driver != 0 && major > driver / 1000) {
            return "The cuDNN at " + CudaLibrary.CUDNN.path() + " is built for CUDA " + major + ", but the driver runs"
                    + " CUDA " + CudaLibrary.versionText(driver) + ". Update the driver, or remove this cuDNN and run "
                    + Wheels.install("cudnn", driver);
        }
        Problem incomplete = CudnnFiles.incompleteness();
        return incomplete == null ? null : incomplete.cause() + " " + incomplete.remedy();
    }

    private static int cudaVersion() {
        return (int) CudnnNative.cudnnGetCudartVersion();
    }
}
