package ferrule.examples;

import static jcuda.driver.JCudaDriver.*;
import static jcuda.nvrtc.JNvrtc.*;

import java.io.IOException;
import java.util.Locale;
import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUevent;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.nvrtc.nvrtcResult;

/** Multiplies two square matrices, of the size given or 256, with a kernel compiled at run time, and times it. */
public final class MatrixMultiply {
    private static final int TILE = 16;

    private MatrixMultiply() {
    }

    public static void main(String[] args) throws IOException {
        int n = args.length > 0 ? Integer.parseInt(args[0]) : 256;
        Random random = new Random(1);
        float[] a = new float[Math.multiplyExact(n, n)];
        float[] b = new float[a.length];
        for (int i = 0; i < a.length; i++) {
            a[i] = random.nextFloat();
            b[i] = random.nextFloat();
        }
        float[] c = new float[a.length];
        float milliseconds = multiply(n, a, b, c);
        for (int i = 0; i < n; i++) {
            double expected = 0;
            for (int k = 0; k < n; k++) {
                expected += (double) a[i * n + k] * b[k * n + i];
            }
            if (!(Math.abs(c[i * n + i] - expected) <= 1e-4 * expected)) {
                throw new IllegalStateException("diagonal element " + i + " is " + c[i * n + i] + ", not " + expected);
            }
        }
        System.out.printf(Locale.ROOT, "Multiplied two %d x %d matrices in %.3f ms (%.2f GFLOP/s)%n",
                n, n, milliseconds, 2.0 * n * n * n / milliseconds / 1e6);
    }

    /** Computes {@code c = a * b} and returns the kernel's time in milliseconds. */
    static float multiply(int n, float[] a, float[] b, float[] c) throws IOException {
        String ptx = compile(Resources.text("matrix_multiply.cu"), "-DTILE=" + TILE);
        JCudaDriver.setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);
        try {
            CUmodule module = new CUmodule();
            cuModuleLoadData(module, ptx);
            CUfunction kernel = new CUfunction();
            cuModuleGetFunction(kernel, module, "multiply");

            long bytes = (long) n * n * Sizeof.FLOAT;
            CUdeviceptr deviceA = new CUdeviceptr();
            CUdeviceptr deviceB = new CUdeviceptr();
            CUdeviceptr deviceC = new CUdeviceptr();
            cuMemAlloc(deviceA, bytes);
            cuMemAlloc(deviceB, bytes);
            cuMemAlloc(deviceC, bytes);
            cuMemcpyHtoD(deviceA, Pointer.to(a), bytes);
            cuMemcpyHtoD(deviceB, Pointer.to(b), bytes);

            CUevent start = new CUevent();
            CUevent end = new CUevent();
            cuEventCreate(start, 0);
            cuEventCreate(end, 0);
            Pointer arguments = Pointer.to(
                    Pointer.to(new int[] {n}), Pointer.to(deviceA), Pointer.to(deviceB), Pointer.to(deviceC));
            int tiles = (n + TILE - 1) / TILE;
            // A process's first launch pays for one-time set-up, so a single block goes ahead of the timed grid.
            cuLaunchKernel(kernel, 1, 1, 1, TILE, TILE, 1, 0, null, arguments, null);
            cuEventRecord(start, null);
            cuLaunchKernel(kernel, tiles, tiles, 1, TILE, TILE, 1, 0, null, arguments, null);
            cuEventRecord(end, null);
            cuEventSynchronize(end);

            cuMemcpyDtoH(Pointer.to(c), deviceC, bytes);
            float[] milliseconds = new float[1];
            cuEventElapsedTime(milliseconds, start, end);
            return milliseconds[0];
        } finally {
            // This also releases everything that was made in the context.
            cuCtxDestroy(context);
        }
    }

    private static String compile(String source, String... options) {
        // With exceptions off, a failed compilation returns, and its log can go into the message.
        JNvrtc.setExceptionsEnabled(false);
        nvrtcProgram program = new nvrtcProgram();
        nvrtcCreateProgram(program, source, "matrix_multiply.cu", 0, null, null);
        try {
            String[] text = new String[1];
            if (nvrtcCompileProgram(program, options.length, options) != nvrtcResult.NVRTC_SUCCESS) {
                nvrtcGetProgramLog(program, text);
                throw new IllegalArgumentException("the kernel does not compile:\n" + text[0]);
            }
            nvrtcGetPTX(program, text);
            return text[0];
        } finally {
            nvrtcDestroyProgram(program);
        }
    }
}
