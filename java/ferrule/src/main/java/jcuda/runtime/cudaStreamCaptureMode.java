package jcuda.runtime;

/** Which threads may not make calls that are unsafe during a capture. */
public class cudaStreamCaptureMode {
    /** No thread may, unless it has exchanged its mode. */
    public static final int cudaStreamCaptureModeGlobal = 0;
    /** The capturing thread may not. */
    public static final int cudaStreamCaptureModeThreadLocal = 1;
    /** Every thread may. */
    public static final int cudaStreamCaptureModeRelaxed = 2;

    private cudaStreamCaptureMode() {
    }

    /**
     * Names a constant.
     *
     * @param n its value
     * @return its name
     */
    public static String stringFor(int n) {
        switch (n) {
            case cudaStreamCaptureModeGlobal:
                return "cudaStreamCaptureModeGlobal";
            case cudaStreamCaptureModeThreadLocal:
                return "cudaStreamCaptureModeThreadLocal";
            case cudaStreamCaptureModeRelaxed:
                return "cudaStreamCaptureModeRelaxed";
            default:
                return "INVALID cudaStreamCaptureMode: " + n;
        }
    }
}
