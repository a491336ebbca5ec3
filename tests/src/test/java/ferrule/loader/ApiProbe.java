package ferrule.loader;

import jcuda.JCudaVersion;
import jcuda.LogLevel;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;

/** A child's main class that uses only the public API. Each argument is a call, which prints what it got. */
public final class ApiProbe {
    private ApiProbe() {
    }

    public static void main(String[] calls) {
        for (String call : calls) {
            try {
                System.out.println(run(call));
            } catch (RuntimeException | LinkageError e) {
                System.out.println(e);
            }
            System.out.println("--");
        }
    }

    private static Object run(String call) {
        switch (call) {
            case "cuInit":
                JCudaDriver.setExceptionsEnabled(true);
                return JCudaDriver.cuInit(0);
            case "cuMemAlloc":
                return JCudaDriver.cuMemAlloc(new CUdeviceptr(), 16);
            case "cuStreamGetId":
                return JCudaDriver.cuStreamGetId(new CUstream(), new long[1]);
            case "isAvailable":
                return JCudaVersion.isAvailable();
            case "debug":
                JCudaDriver.setLogLevel(LogLevel.LOG_DEBUG);
                return call;
            default:
                nvrtcProgram program = new nvrtcProgram();
                JNvrtc.nvrtcCreateProgram(program, "__global__ void k() {}", null, 0, null, null);
                return "compiled with status " + JNvrtc.nvrtcCompileProgram(program, 0, null);
        }
    }
}
