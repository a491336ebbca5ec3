package ferrule.examples;

import static jcuda.driver.JCudaDriver.*;

import java.io.IOException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** Adds two vectors with a kernel that was compiled to PTX ahead of time. */
public final class VectorAdd {
    private static final int THREADS_PER_BLOCK = 256;

    private VectorAdd() {
    }

    public static void main(String[] args) throws IOException {
        int n = 100_000;
        float[] a = new float[n];
        float[] b = new float[n];
        for (int i = 0; i < n; i++) {
            a[i] = i;
            b[i] = 2 * i;
        }
        float[] sum = add(a, b);
        for (int i = 0; i < n; i++) {
            if (sum[i] != a[i] + b[i]) {
                throw new IllegalStateException("element " + i + " is " + sum[i] + ", not " + (a[i] + b[i]));
            }
        }
        System.out.println("Added two vectors of " + n + " floats: every element is right");
    }

    static float[] add(float[] a, float[] b) throws IOException {
        JCudaDriver.setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);
        try {
            CUmodule module = new CUmodule();
            cuModuleLoadData(module, Resources.text("vector_add.ptx"));
            CUfunction kernel = new CUfunction();
            cuModuleGetFunction(kernel, module, "vector_add");

            int n = a.length;
            long bytes = (long) n * Sizeof.FLOAT;
            CUdeviceptr deviceA = new CUdeviceptr();
            CUdeviceptr deviceB = new CUdeviceptr();
            CUdeviceptr deviceSum = new CUdeviceptr();
            cuMemAlloc(deviceA, bytes);
            cuMemAlloc(deviceB, bytes);
            cuMemAlloc(deviceSum, bytes);
            cuMemcpyHtoD(deviceA, Pointer.to(a), bytes);
            cuMemcpyHtoD(deviceB, Pointer.to(b), bytes);

            Pointer arguments = Pointer.to(
                    Pointer.to(new int[] {n}), Pointer.to(deviceA), Pointer.to(deviceB), Pointer.to(deviceSum));
            int blocks = (n + THREADS_PER_BLOCK - 1) / THREADS_PER_BLOCK;
            cuLaunchKernel(kernel, blocks, 1, 1, THREADS_PER_BLOCK, 1, 1, 0, null, arguments, null);

            float[] sum = new float[n];
            cuMemcpyDtoH(Pointer.to(sum), deviceSum, bytes);
            return sum;
        } finally {
            // This also releases everything that was made in the context.
            cuCtxDestroy(context);
        }
    }
}
