package ferrule.bench;

import static jcuda.driver.JCudaDriver.*;

import java.nio.charset.StandardCharsets;
import java.util.Scanner;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;

/** The first device's primary context, which every contender shares. */
final class Gpu {
    private static final CUdevice DEVICE = new CUdevice();
    private static final CUcontext CONTEXT = new CUcontext();

    private Gpu() {
    }

    static void open() {
        setExceptionsEnabled(true);
        cuInit(0);
        cuDeviceGet(DEVICE, 0);
        cuDevicePrimaryCtxRetain(CONTEXT, DEVICE);
        makeCurrent();
    }

    static void makeCurrent() {
        cuCtxSetCurrent(CONTEXT);
    }

    static void synchronize() {
        cuCtxSynchronize();
    }

    static String describe() {
        byte[] name = new byte[256];
        cuDeviceGetName(name, name.length, DEVICE);
        int[] version = new int[1];
        cuDriverGetVersion(version);
        return new String(name, StandardCharsets.UTF_8).trim() + ", driver for CUDA " + version[0] / 1000 + "."
                + version[0] % 1000 / 10;
    }

    static String ptx() {
        return resource("kernels.ptx");
    }

    static String resource(String name) {
        try (Scanner text = new Scanner(Gpu.class.getResourceAsStream(name), "UTF-8")) {
            return text.useDelimiter("\\A").next();
        }
    }
}
