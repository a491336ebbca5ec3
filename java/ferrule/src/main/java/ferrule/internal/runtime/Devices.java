package ferrule.internal.runtime;

import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaError.*;

import ferrule.internal.core.Check;
import ferrule.internal.driver.context.ContextCalls;
import ferrule.internal.driver.context.Contexts;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.driver.context.InitCalls;
import ferrule.internal.loader.CudaLibrary;
import java.util.Arrays;
import jcuda.JCudaVersion;
import jcuda.driver.CUcontext;

/** Choosing, configuring and resetting devices. */
public final class Devices {
    private static final int SYNC_MEMOPS = 0x80;

    private Devices() {
    }

    /** The public class has loaded the bridge by now, and a missing driver is for the other functions to report. */
    public static void initialize() {
    }

    public static String getJCudaVersion() {
        return JCudaVersion.get();
    }

    public static int cudaDriverGetVersion(int[] driverVersion) {
        Arguments.output(driverVersion, "cudaDriverGetVersion", "driverVersion")[0] = 0;
        return CudaLibrary.DRIVER.isAvailable() ? InitCalls.cuDriverGetVersion(driverVersion) : 0;
    }

    public static int cudaRuntimeGetVersion(int[] runtimeVersion) {
        Arguments.output(runtimeVersion, "cudaRuntimeGetVersion", "runtimeVersion")[0] = CUDART_VERSION;
        return 0;
    }

    public static int cudaGetDeviceCount(int[] count) {
        Arguments.output(count, "cudaGetDeviceCount", "count");
        int status = CurrentDevice.initialize();
        count[0] = status == 0 ? CurrentDevice.count() : 0;
        return status;
    }

    /** Initialises the driver, and refuses a number that is no device. */
    static int check(int device) {
        int status = CurrentDevice.initialize();
        if (status != 0) {
            return status;
        }
        int count = CurrentDevice.count();
        return device >= 0 && device < count ? 0 : Arguments.refuse(cudaErrorInvalidDevice,
                "There is no device " + device + "; they are numbered from 0, and this process sees " + count + ".");
    }

    public static int cudaSetDevice(int device) {
        int status = check(device);
        if (status == 0) {
            status = CurrentDevice.bind(device);
        }
        if (status == 0) {
            ThreadState.CANDIDATES.set(new int[] {device});
        }
        return status;
    }

    public static int cudaGLSetGLDevice(int device) {
        return cudaSetDevice(device);
    }

    public static int cudaGetDevice(int[] device) {
        return CurrentDevice.number(Arguments.output(device, "cudaGetDevice", "device"));
    }

    public static int cudaSetValidDevices(int[] devices, int len) {
        if (len != 0) {
            String function = "cudaSetValidDevices";
            Check.length(Check.required(devices, function, "device_arr").length, len, function, "device_arr");
        }
        int[] candidates = len == 0 ? null : Arrays.copyOf(devices, len);
        int status = CurrentDevice.initialize();
        for (int i = 0; i < len && status == 0; i++) {
            status = check(candidates[i]);
        }
        if (status == 0) {
            ThreadState.CANDIDATES.set(candidates);
        }
        return status;
    }

    public static int cudaInitDevice(int device, int deviceFlags, int flags) {
        int status = check(device);
        if (status == 0 && (flags & cudaInitDeviceFlagsAreValid) != 0) {
            status = setFlags(device, deviceFlags);
        }
        return status != 0 ? status : PrimaryContexts.start(new CUcontext(), device);
    }

    public static int cudaSetDeviceFlags(int flags) {
        int[] device = new int[1];
        int status = CurrentDevice.number(device);
        if (status == 0 && hasDriverContext()) {
            return Arguments.refuse(cudaErrorIncompatibleDriverContext,
                    "The current context is not a primary one; its flags are those that cuCtxCreate was given.");
        }
        status = status != 0 ? status : setFlags(device[0], flags);
        return status != 0 ? status : CurrentDevice.enter();
    }

    private static int setFlags(int device, int flags) {
        if ((flags & ~(cudaDeviceMask | SYNC_MEMOPS)) != 0 || Integer.bitCount(flags & cudaDeviceScheduleMask) > 1) {
            return Arguments.refuse(cudaErrorInvalidValue, "The flags 0x" + Integer.toHexString(flags)
                    + " hold an unknown flag or more than one way to schedule.");
        }
        // Host memory is always mapped, and the driver refuses to be told so.
        return ContextCalls.cuDevicePrimaryCtxSetFlags(PrimaryContexts.device(device), flags & ~cudaDeviceMapHost);
    }

    public static int cudaGetDeviceFlags(int[] flags) {
        Arguments.output(flags, "cudaGetDeviceFlags", "flags");
        int[] device = new int[1];
        int status = CurrentDevice.number(device);
        if (status != 0) {
            return status;
        }
        if (hasDriverContext()) {
            return ContextCalls.cuCtxGetFlags(flags);
        }
        int[] active = new int[1];
        status = ContextCalls.cuDevicePrimaryCtxGetState(PrimaryContexts.device(device[0]), flags, active);
        boolean justReset = active[0] == 0 && CurrentDevice.context() != 0;
        flags[0] |= justReset ? 0 : cudaDeviceMapHost;
        return status;
    }

    private static boolean hasDriverContext() {
        long context = CurrentDevice.context();
        return context != 0 && Contexts.deviceOfPrimary(context) < 0;
    }

    public static int cudaDeviceReset() {
        return reset("cudaDeviceReset");
    }

    public static int cudaThreadExit() {
        return reset("cudaThreadExit");
    }

    private static int reset(String function) {
        int[] device = new int[1];
        int status = CurrentDevice.number(device);
        if (status != 0 || CurrentDevice.context() == 0 || hasDriverContext()) {
            return status;
        }
        return Contexts.resetPrimary(PrimaryContexts.device(device[0]), function);
    }

    /** Writes another device's primary context into {@code peer}, and leaves the thread ready for a call. */
    public static int enterWithPeer(CUcontext peer, int device) {
        int status = check(device);
        if (status == 0) {
            status = PrimaryContexts.start(peer, device);
        }
        return status != 0 ? status : CurrentDevice.enter();
    }

    public static int cudaDeviceEnablePeerAccess(int peerDevice, int flags) {
        CUcontext peer = new CUcontext();
        int status = enterWithPeer(peer, peerDevice);
        return status != 0 ? status : DeviceCalls.cuCtxEnablePeerAccess(peer, flags);
    }

    public static int cudaDeviceDisablePeerAccess(int peerDevice) {
        CUcontext peer = new CUcontext();
        int status = enterWithPeer(peer, peerDevice);
        return status != 0 ? status : DeviceCalls.cuCtxDisablePeerAccess(peer);
    }
}
