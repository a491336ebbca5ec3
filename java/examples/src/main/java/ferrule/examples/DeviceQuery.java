package ferrule.examples;

import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.JCudaDriver.*;

import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import jcuda.driver.CUdevice;
import jcuda.driver.JCudaDriver;

/** Lists the CUDA devices and their main properties. */
public final class DeviceQuery {
    private DeviceQuery() {
    }

    public static void main(String[] args) {
        describeDevices(System.out);
    }

    static void describeDevices(PrintStream out) {
        JCudaDriver.setExceptionsEnabled(true);
        cuInit(0);
        int[] version = new int[1];
        cuDriverGetVersion(version);
        int[] count = new int[1];
        cuDeviceGetCount(count);
        out.println("CUDA " + version[0] / 1000 + "." + version[0] % 1000 / 10 + " driver, devices: " + count[0]);

        for (int ordinal = 0; ordinal < count[0]; ordinal++) {
            CUdevice device = new CUdevice();
            cuDeviceGet(device, ordinal);
            byte[] name = new byte[256];
            cuDeviceGetName(name, name.length, device);
            long[] memory = new long[1];
            cuDeviceTotalMem(memory, device);

            out.println("Device " + ordinal + ": " + new String(name, StandardCharsets.UTF_8).split("\0")[0]);
            out.println("  Compute capability:      " + attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                    + "." + attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
            out.println("  Memory:                  " + (memory[0] >> 20) + " MiB");
            out.println("  Multiprocessors:         " + attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
            out.println("  Warp size:               " + attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE));
            out.println("  Threads per block:       " + attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
            out.println("  Shared memory per block: "
                    + attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK) / 1024 + " KiB");
        }
    }

    private static int attribute(CUdevice device, int attribute) {
        int[] value = new int[1];
        cuDeviceGetAttribute(value, attribute, device);
        return value[0];
    }
}
