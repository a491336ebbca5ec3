package ferrule.bench;

import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcusparse.JCusparse.*;
import static jcuda.jcusparse.cusparseIndexBase.CUSPARSE_INDEX_BASE_ZERO;
import static jcuda.jcusparse.cusparseIndexType.CUSPARSE_INDEX_32I;
import static jcuda.jcusparse.cusparseOperation.CUSPARSE_OPERATION_NON_TRANSPOSE;
import static jcuda.jcusparse.cusparseSpMVAlg.CUSPARSE_SPMV_ALG_DEFAULT;

import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.jcusparse.JCusparse;
import jcuda.jcusparse.cusparseDnVecDescr;
import jcuda.jcusparse.cusparseHandle;
import jcuda.jcusparse.cusparseSpMatDescr;
import org.openjdk.jmh.runner.RunnerException;

/** The host's time for a small sparse matrix times a vector, with new scalars and {@code asConst} copies each time. */
final class SparseProduct {
    private static final int N = 256;
    private static final int PER_ROW = 4;

    private SparseProduct() {
    }

    static void measure(Results results) throws RunnerException {
        cusparseHandle handle = new cusparseHandle();
        try {
            JCusparse.setExceptionsEnabled(true);
            cusparseCreate(handle);
        } catch (UnsatisfiedLinkError e) {
            results.notRun("SpMV", e.getMessage().split("\n")[0]);
            return;
        }
        cusparseSpMatDescr a = matrix();
        cusparseDnVecDescr x = vector();
        cusparseDnVecDescr y = vector();
        long[] size = new long[1];
        cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, Pointer.to(new float[] {1}), a.asConst(),
                x.asConst(), Pointer.to(new float[] {0}), y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, size);
        CUdeviceptr buffer = new CUdeviceptr();
        cuMemAlloc(buffer, Math.max(size[0], 1));
        long[] raw = {Handles.address(handle), Handles.address(a), Handles.address(x), Handles.address(y),
            Handles.address(buffer)};
        Contest contest = new Contest(SmallCalls.LAUNCH_BURST, 100, 200)
                .add(Row.NATIVE, count -> Floor.check(Floor.spmv(count, raw[0], raw[1], raw[2], raw[3], raw[4])))
                .add(Row.FERRULE, count -> {
                    for (int i = 0; i < count; i++) {
                        cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, Pointer.to(new float[] {1}), a.asConst(),
                                x.asConst(), Pointer.to(new float[] {0}), y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
                                buffer);
                    }
                });
        results.add(new Row("cusparseSpMV, 256x256", Row.NATIVE, Target.times(1.10), contest.compiled().medians()));
    }

    private static cusparseSpMatDescr matrix() {
        int count = N * PER_ROW;
        int[] offsets = IntStream.rangeClosed(0, N).map(row -> row * PER_ROW).toArray();
        int[] columns = IntStream.range(0, count).map(i -> i % PER_ROW * (N / PER_ROW) + i / PER_ROW % (N / PER_ROW))
                .toArray();
        cusparseSpMatDescr matrix = new cusparseSpMatDescr();
        cusparseCreateCsr(matrix, N, N, count, upload(Pointer.to(offsets), N + 1), upload(Pointer.to(columns), count),
                ones(count), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
        return matrix;
    }

    private static cusparseDnVecDescr vector() {
        cusparseDnVecDescr vector = new cusparseDnVecDescr();
        cusparseCreateDnVec(vector, N, ones(N), CUDA_R_32F);
        return vector;
    }

    private static CUdeviceptr ones(int count) {
        float[] values = new float[count];
        Arrays.fill(values, 1);
        return upload(Pointer.to(values), count);
    }

    private static CUdeviceptr upload(Pointer words, long count) {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAlloc(memory, count * Sizeof.INT);
        cuMemcpyHtoD(memory, words, count * Sizeof.INT);
        return memory;
    }
}
