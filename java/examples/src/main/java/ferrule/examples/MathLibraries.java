package ferrule.examples;

import jcuda.CudaException;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;

/** Lets the examples that need one of NVIDIA's math libraries step aside on a machine without it or without a GPU. */
final class MathLibraries {
    private MathLibraries() {
    }

    /** Returns whether the example can run, and prints the reason if not. {@code load} loads its library. */
    static boolean canRun(Runnable load) {
        String reason = obstacle(load);
        if (reason != null) {
            System.out.println("Skipped: " + reason);
        }
        return reason == null;
    }

    private static String obstacle(Runnable load) {
        try {
            JCuda.setExceptionsEnabled(true);
            cudaDeviceProp device = new cudaDeviceProp();
            JCuda.cudaGetDeviceProperties(device, 0);
            if (device.getName().contains("simulator")) {
                return "NVIDIA's math libraries need a GPU, and this is the simulator.";
            }
            load.run();
            return null;
        } catch (UnsatisfiedLinkError | CudaException e) {
            return e.getMessage();
        }
    }
}
