package consumer;

import static jcuda.driver.JCudaDriver.*;

import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;

/** A vector add as it is written for JCuda. It throws on a wrong sum. */
public final class VectorAdd {
    private static final int BLOCKS = 40;
    private static final int THREADS = 256;
    private static final int LENGTH = BLOCKS * THREADS;
    private static final long BYTES = (long) LENGTH * Sizeof.FLOAT;

    /** {@code a[i] += b[i]}, with one thread for each element. */
    private static final String PTX = String.join("\n",
            ".version 7.0", ".target sm_75", ".address_size 64",
            ".visible .entry add(.param .u64 a, .param .u64 b) {",
            "  .reg .b32 %r<4>; .reg .b64 %rd<3>; .reg .f32 %f<2>;",
            "  mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;",
            "  mad.lo.u32 %r3, %r0, %r1, %r2; mul.wide.u32 %rd0, %r3, 4;",
            "  ld.param.u64 %rd1, [a]; add.u64 %rd1, %rd1, %rd0; ld.f32 %f0, [%rd1];",
            "  ld.param.u64 %rd2, [b]; add.u64 %rd2, %rd2, %rd0; ld.f32 %f1, [%rd2];",
            "  add.f32 %f0, %f0, %f1; st.f32 [%rd1], %f0; ret;",
            "}");

    private VectorAdd() {
    }

    public static void main(String[] arguments) {
        setExceptionsEnabled(true);
        cuInit(0);
        CUdevice device = new CUdevice();
        cuDeviceGet(device, 0);
        CUcontext context = new CUcontext();
        cuCtxCreate(context, 0, device);
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, PTX);
        CUfunction add = new CUfunction();
        cuModuleGetFunction(add, module, "add");

        CUdeviceptr a = uploadMultiplesOf(1);
        CUdeviceptr b = uploadMultiplesOf(2);
        cuLaunchKernel(add, BLOCKS, 1, 1, THREADS, 1, 1, 0, null, Pointer.to(Pointer.to(a), Pointer.to(b)), null);
        float[] sums = new float[LENGTH];
        cuMemcpyDtoH(Pointer.to(sums), a, BYTES);
        cuCtxDestroy(context);

        for (int i = 0; i < LENGTH; i++) {
            if (sums[i] != 3 * i) {
                throw new AssertionError("sum " + i + " is " + sums[i]);
            }
        }
        System.out.println("All " + LENGTH + " sums are right.");
    }

    private static CUdeviceptr uploadMultiplesOf(int step) {
        float[] values = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            values[i] = step * i;
        }
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, BYTES);
        cuMemcpyHtoD(memory, Pointer.to(values), BYTES);
        return memory;
    }
}
