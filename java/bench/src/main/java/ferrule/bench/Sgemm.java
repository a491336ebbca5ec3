package ferrule.bench;

import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;

import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import org.openjdk.jmh.runner.RunnerException;

/** The host's time for a small matrix product, with {@code alpha} and {@code beta} in new heap arrays each time. */
final class Sgemm {
    private static final int N = 64;

    private Sgemm() {
    }

    static void measure(Results results) throws RunnerException {
        cublasHandle handle = new cublasHandle();
        try {
            JCublas2.setExceptionsEnabled(true);
            JCublas2.cublasCreate(handle);
        } catch (UnsatisfiedLinkError e) {
            results.notRun("SGEMM", e.getMessage().split("\n")[0]);
            return;
        }
        CUdeviceptr a = matrix();
        CUdeviceptr b = matrix();
        CUdeviceptr c = matrix();
        long[] raw = {Handles.address(handle), Handles.address(a), Handles.address(b), Handles.address(c)};
        Contest contest = new Contest(SmallCalls.LAUNCH_BURST, 100, 200)
                .add(Row.NATIVE, count -> Floor.check(Floor.sgemm(count, raw[0], N, raw[1], raw[2], raw[3])))
                .add(Row.FERRULE, count -> {
                    for (int i = 0; i < count; i++) {
                        JCublas2.cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, Pointer.to(new float[] {1}),
                                a, N, b, N, Pointer.to(new float[] {0}), c, N);
                    }
                });
        results.add(new Row("cublasSgemm, 64x64", Row.NATIVE, Target.times(1.10), contest.compiled().medians()));
    }

    private static CUdeviceptr matrix() {
        long bytes = N * N * Sizeof.FLOAT;
        CUdeviceptr matrix = new CUdeviceptr();
        cuMemAlloc(matrix, bytes);
        cuMemcpyHtoD(matrix, Pointer.to(Copies.randomArray(bytes)), bytes);
        return matrix;
    }
}
