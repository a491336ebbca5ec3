package jcuda.driver;

/** Receives the driver's log messages, each with a {@link CUlogLevel}. It must not call CUDA. */
public interface CUlogsCallback {
    void call(Object userData, int logLevel, String message);
}
