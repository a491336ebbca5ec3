package ferrule.internal.loader;

/** NVIDIA's pip wheels, named without {@code nvidia-} and {@code -cu12}, and the commands that install them. */
public final class Wheels {
    /** It is no part of the toolkit, and its name tells CUDA 13 too. */
    private static final String CUDNN = "cudnn";

    private Wheels() {
    }

    /**
     * The command for the newest release that is of {@code cudaVersion} at most; 0 stands for an unknown one. It goes
     * through NVIDIA's list of each CUDA release, since most wheels count their versions apart from CUDA's.
     */
    public static String install(String wheel, int cudaVersion) {
        if (wheel.equals(CUDNN)) {
            return "pip install \"" + name(wheel, cudaVersion) + "==9.*\"";
        }
        int major = cudaVersion / 1000;
        String range = major < CudaLibrary.OLDEST_MAJOR || major > CudaLibrary.NEWEST_MAJOR
                ? "==" + CudaLibrary.NEWEST_MAJOR + ".0.*"
                : ">=" + major + ",<" + CudaLibrary.versionText(cudaVersion + 10);
        String part = wheel.equals("cuda-runtime") ? "cudart" : wheel.replace("cuda-", "");
        return "pip install \"cuda-toolkit[" + part + "]" + range + "\"";
    }

    static String name(String wheel, int cudaVersion) {
        String newest = wheel.equals(CUDNN) ? "-cu" + CudaLibrary.NEWEST_MAJOR : "";
        return "nvidia-" + wheel + (cudaVersion / 1000 == CudaLibrary.OLDEST_MAJOR ? "-cu12" : newest);
    }

    /** Completes a sentence about a file that belongs beside NVRTC. */
    public static String whereToGet(String wheel, int nvrtcVersion) {
        String source = "comes with the CUDA Toolkit, and with the package " + name(wheel, nvrtcVersion);
        return !Redist.STEP.equals(CudaLibrary.NVRTC.outcome().foundBy())
                ? source + ". Install it beside NVRTC: " + install(wheel, nvrtcVersion)
                : source + ", but not with the cuda-redist jar that this NVRTC is from. Install both: "
                        + install(wheel, nvrtcVersion).replace("[", "[nvrtc,");
    }
}
