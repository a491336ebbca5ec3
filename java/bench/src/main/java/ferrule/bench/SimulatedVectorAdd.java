package ferrule.bench;

import static jcuda.driver.JCudaDriver.*;

import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import org.openjdk.jmh.runner.RunnerException;

/** A whole vector add on the simulator: both copies in, the kernel, and the copy out. */
final class SimulatedVectorAdd {
    private static final int LENGTH = 1_000_000;
    private static final long BYTES = (long) LENGTH * Sizeof.FLOAT;
    private static final int BLOCK = 256;

    private SimulatedVectorAdd() {
    }

    static void measure(Results results) throws RunnerException {
        CUmodule module = new CUmodule();
        cuModuleLoadData(module, Gpu.ptx());
        CUfunction add = new CUfunction();
        cuModuleGetFunction(add, module, "add");
        CUdeviceptr[] vectors = {new CUdeviceptr(), new CUdeviceptr(), new CUdeviceptr()};
        for (CUdeviceptr vector : vectors) {
            cuMemAlloc(vector, BYTES);
        }
        Pointer arguments = Pointer.to(
                Pointer.to(new int[] {LENGTH}), Pointer.to(vectors[0]), Pointer.to(vectors[1]), Pointer.to(vectors[2]));
        float[] input = Copies.randomArray(BYTES);
        float[] sum = new float[LENGTH];
        Contest contest = new Contest(1, 0, 3).add(Row.FERRULE, once -> {
            cuMemcpyHtoD(vectors[0], Pointer.to(input), BYTES);
            cuMemcpyHtoD(vectors[1], Pointer.to(input), BYTES);
            cuLaunchKernel(add, (LENGTH + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0, null, arguments, null);
            cuMemcpyDtoH(Pointer.to(sum), vectors[2], BYTES);
        });
        String work = "simulator, add a million floats, " + Runtime.getRuntime().availableProcessors() + " cores";
        Row row = new Row(work, "", Target.under(1e9), contest.medians());
        for (int i = 0; i < LENGTH; i++) {
            if (sum[i] != 2 * input[i]) {
                throw new IllegalStateException("wrong sum at " + i);
            }
        }
        results.add(row);
    }
}
