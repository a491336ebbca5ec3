package jcuda.driver;

/** Receives a device's notifications on a driver thread. It must not call CUDA. */
public interface CUasyncCallback {
    void call(CUasyncNotificationInfo info, Object userData, CUasyncCallbackHandle callback);
}
