package ferrule.internal.loader;

/** NVIDIA's pip wheels, named without {@code nvidia-} and {@code -cu12}, and the commands that install them. */
public final class Wheels {
    private Wheels() {
    }

    /**
     * The command for the newest release that is of {@code cudaVersion} at most; 0 stands for an unknown one. It goes
     * through NVIDIA's list of each CUDA release, since most wheels count their versions apart from CUDA's.
     */
    public static String install(String wheel, int cudaVersion) {
        int major = cudaVersion / 1000;
        String range = major < CudaLibrary.OLDEST_MAJOR || major > CudaLibrary.NEWEST_MAJOR
                ? "==" + CudaLibrary.NEWEST_MAJOR + ".0.*"
                : ">=" + major + ",<" + CudaLibrary.versionText(cudaVersion + 10);
        String part = wheel.equals("cuda-runtime") ? "cudart" : wheel.replace("cuda-", "");
        return "pip install \"cuda-toolkit[" + part + "]" + range + "\"";
    }

    static String name(String wheel, int cudaVersion) {
        return "nvidia-" + wheel + (cudaVersion / 1000 == CudaLibrary.OLDEST_MAJOR ? "-cu12" : "");
    }

    /** Completes a sentence about a file that belongs beside NVRTC. */
    public static String whereToGet(String wheel, int nvrtcVersion) {
        return "comes with the CUDA Toolkit, and with the package " + name(wheel, nvrtcVersion)
                + ". Install it beside NVRTC: " + install(wheel, nvrtcVersion);
    }
}
