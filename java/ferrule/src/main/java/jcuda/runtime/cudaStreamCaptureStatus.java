package jcuda.runtime;

/** Whether a stream is capturing. */
public class cudaStreamCaptureStatus {
    /** It is not. */
    public static final int cudaStreamCaptureStatusNone = 0;
    /** It is. */
    public static final int cudaStreamCaptureStatusActive = 1;
    /** It is, but a call has spoilt the capture. */
    public static final int cudaStreamCaptureStatusInvalidated = 2;

    private cudaStreamCaptureStatus() {
    }

    /**
     * Names a constant.
     *
     * @param n its value
     * @return its name
     */
    public static String stringFor(int n) {
        switch (n) {
            case cudaStreamCaptureStatusNone:
                return "cudaStreamCaptureStatusNone";
            case cudaStreamCaptureStatusActive:
                return "cudaStreamCaptureStatusActive";
            case cudaStreamCaptureStatusInvalidated:
                return "cudaStreamCaptureStatusInvalidated";
            default:
                return "INVALID cudaStreamCaptureStatus: " + n;
        }
    }
}
