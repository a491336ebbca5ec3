package ferrule.testing;

import static jcuda.driver.JCudaDriver.*;

import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;

/** The device that the suite runs on. All but {@link #isGpu()} is for tests under {@link WithContext}. */
public final class TestDevice {
    private static CUcontext context;

    private TestDevice() {
    }

    /** Whether this run is on a real GPU, and not on the simulator. */
    public static boolean isGpu() {
        return Boolean.getBoolean("ferrule.test.gpu");
    }

    public static CUdevice device() {
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        return device;
    }

    public static int attribute(int attribute) {
        int[] value = {-1};
        cuDeviceGetAttribute(value, attribute, device());
        return value[0];
    }

    /** The context that tests share. It is not the primary one, which tests may reset. */
    public static synchronized CUcontext context() {
        if (context == null) {
            CUcontext created = new CUcontext();
            cuCtxCreate(created, 0, device());
            cuCtxPopCurrent(new CUcontext());
            context = created;
        }
        return context;
    }

    /** A new stream, destroyed after the test. */
    public static CUstream stream() {
        return stream(CUstream_flags.CU_STREAM_DEFAULT);
    }

    /** The same, but not ordered with the default stream. */
    public static CUstream nonBlockingStream() {
        return stream(CUstream_flags.CU_STREAM_NON_BLOCKING);
    }

    private static CUstream stream(int flags) {
        CUstream stream = new CUstream();
        cuStreamCreate(stream, flags);
        Cleanup.afterTest(() -> cuStreamDestroy(stream));
        return stream;
    }

    /** A new event, destroyed after the test. */
    public static CUevent event() {
        CUevent event = new CUevent();
        cuEventCreate(event, 0);
        Cleanup.afterTest(() -> cuEventDestroy(event));
        return event;
    }

    static synchronized void discardContext() {
        cuCtxDestroy(context);
        context = null;
    }
}
