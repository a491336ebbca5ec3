package ferrule.math;

import static ferrule.testing.Failures.assertRefused;
import static jcuda.jcublas.JCublas2.*;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.cublasStatus;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** cuBLAS's copies of vectors and matrices, in every form, and the rest of the legacy helpers. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class BlasTransferTest {
    private interface Copy {
        void run(Pointer from, Pointer to);
    }

    @BeforeEach
    void start() {
        JCublas.initialize();
        MathFixtures.blas();
        MathFixtures.legacyBlas();
    }

    @Test
    void vectorsKeepTheirStridesAndGaps() {
        cudaStream_t s = MathFixtures.stream();
        Copy[][] pairs = {
            {(h, d) -> cublasSetVector(3, 4, h, 2, d, 3), (d, h) -> cublasGetVector(3, 4, d, 3, h, 2)},
            {(h, d) -> cublasSetVector_64(3, 4, h, 2, d, 3), (d, h) -> cublasGetVector_64(3, 4, d, 3, h, 2)},
            {(h, d) -> cublasSetVectorAsync(3, 4, h, 2, d, 3, s), (d, h) -> cublasGetVectorAsync(3, 4, d, 3, h, 2, s)},
            {(h, d) -> cublasSetVectorAsync_64(3, 4, h, 2, d, 3, s),
                (d, h) -> cublasGetVectorAsync_64(3, 4, d, 3, h, 2, s)},
            {(h, d) -> JCublas.cublasSetVector(3, 4, h, 2, d, 3), (d, h) -> JCublas.cublasGetVector(3, 4, d, 3, h, 2)},
            {(h, d) -> JCublas.cublasSetVectorAsync(3, 4, h, 2, d, 3, s),
                (d, h) -> JCublas.cublasGetVectorAsync(3, 4, d, 3, h, 2, s)},
        };
        check(pairs, new int[] {1, 0, 0, 3, 0, 0, 5, 0}, new int[] {1, -1, 3, -1, 5});
    }

    @Test
    void matricesKeepTheirLeadingDimensionsAndGaps() {
        cudaStream_t s = MathFixtures.stream();
        Copy[][] pairs = {
            {(h, d) -> cublasSetMatrix(2, 2, 4, h, 3, d, 4), (d, h) -> cublasGetMatrix(2, 2, 4, d, 4, h, 3)},
            {(h, d) -> cublasSetMatrix_64(2, 2, 4, h, 3, d, 4), (d, h) -> cublasGetMatrix_64(2, 2, 4, d, 4, h, 3)},
            {(h, d) -> cublasSetMatrixAsync(2, 2, 4, h, 3, d, 4, s),
                (d, h) -> cublasGetMatrixAsync(2, 2, 4, d, 4, h, 3, s)},
            {(h, d) -> cublasSetMatrixAsync_64(2, 2, 4, h, 3, d, 4, s),
                (d, h) -> cublasGetMatrixAsync_64(2, 2, 4, d, 4, h, 3, s)},
            {(h, d) -> JCublas.cublasSetMatrix(2, 2, 4, h, 3, d, 4),
                (d, h) -> JCublas.cublasGetMatrix(2, 2, 4, d, 4, h, 3)},
            {(h, d) -> JCublas.cublasSetMatrixAsync(2, 2, 4, h, 3, d, 4, s),
                (d, h) -> JCublas.cublasGetMatrixAsync(2, 2, 4, d, 4, h, 3, s)},
        };
        check(pairs, new int[] {1, 2, 0, 0, 4, 5, 0, 0}, new int[] {1, 2, -1, 4, 5});
    }

    private static void check(Copy[][] pairs, int[] onDevice, int[] back) {
        assertAll(IntStream.range(0, pairs.length).mapToObj(i -> () -> {
            CUdeviceptr memory = DeviceData.zeros(32);
            int[] result = {-1, -1, -1, -1, -1};
            pairs[i][0].run(Pointer.to(new int[] {1, 2, 3, 4, 5}), memory);
            pairs[i][1].run(memory, Pointer.to(result));
            assertArrayEquals(back, result, "form " + i);
            assertArrayEquals(onDevice, DeviceData.ints(memory, 8), "form " + i);
        }));
    }

    @Test
    void largeArraysGoThereAndBack() {
        int[] values = new Random(1).ints(1 << 22).toArray();
        Pointer memory = new Pointer();
        JCublas.cublasAlloc(values.length, 4, memory);
        int[] back = new int[values.length];
        cublasSetVector(values.length, 4, Pointer.to(values), 1, memory, 1);
        cublasGetMatrix(1 << 10, 1 << 12, 4, memory, 1 << 10, Pointer.to(back), 1 << 10);
        assertArrayEquals(values, back);
        int[] odd = new int[values.length / 2];
        cublasGetVector(odd.length, 4, memory.withByteOffset(4), 2, Pointer.to(odd), 1);
        assertArrayEquals(IntStream.range(0, odd.length).map(i -> values[2 * i + 1]).toArray(), odd);

        cudaStream_t stream = MathFixtures.stream();
        int[] again = new int[odd.length];
        cublasSetMatrixAsync(1 << 10, 1 << 11, 4, Pointer.to(odd), 1 << 10, memory, 1 << 10, stream);
        cublasGetVectorAsync(again.length, 4, memory, 1, Pointer.to(again), 1, stream);
        assertArrayEquals(odd, again);
        cublasSetVectorAsync(values.length, 4, Pointer.to(values), 1, memory, 1, stream);
        cublasGetMatrixAsync(1 << 10, 1 << 11, 4, memory, 1 << 10, Pointer.to(again), 1 << 10, stream);
        assertArrayEquals(Arrays.copyOf(values, again.length), again);
        JCublas.cublasFree(memory);
    }

    @Test
    void complexObjectsGoThereAndBack() {
        cuComplex[] single = new cuComplex[6];
        cuDoubleComplex[] wide = new cuDoubleComplex[6];
        Arrays.setAll(single, i -> cuComplex.cuCmplx(i, -i));
        Arrays.setAll(wide, i -> cuDoubleComplex.cuCmplx(i, -i));
        CUdeviceptr memory = DeviceData.zeros(96);
        cuComplex[] singleBack = new cuComplex[4];
        cuDoubleComplex[] wideBack = new cuDoubleComplex[4];

        JCublas.cublasSetVector(2, single, 1, 3, memory, 2);
        JCublas.cublasGetVector(2, memory, 2, singleBack, 1, 2);
        JCublas.cublasSetVector(2, wide, 1, 3, memory, 2);
        JCublas.cublasGetVector(2, memory, 2, wideBack, 1, 2);
        assertEquals("[null, (1.0,-1.0), null, (4.0,-4.0)]", Arrays.toString(singleBack));
        assertEquals(Arrays.toString(singleBack), Arrays.toString(wideBack));

        JCublas.cublasSetMatrix(2, 2, single, 1, 3, memory, 3);
        JCublas.cublasGetMatrix(2, 2, memory, 3, singleBack, 0, 2);
        JCublas.cublasSetMatrix(2, 2, wide, 1, 3, memory, 3);
        JCublas.cublasGetMatrix(2, 2, memory, 3, wideBack, 0, 2);
        assertEquals("[(1.0,-1.0), (2.0,-2.0), (4.0,-4.0), (5.0,-5.0)]", Arrays.toString(singleBack));
        assertEquals(Arrays.toString(singleBack), Arrays.toString(wideBack));
    }

    @Test
    void legacyErrorsAreKeptOrThrown() {
        CUdeviceptr a = DeviceData.zeros(64);
        assertRefused(CudaException.class, "CUBLAS_STATUS_INVALID_VALUE in cublasSgemm",
                () -> JCublas.cublasSgemm('n', 'n', 2, 2, 2, 1, a, 1, a, 2, 1, a, 2));
        JCublas.setExceptionsEnabled(false);
        JCublas.cublasSgemm('n', 'n', 2, 2, 2, 1, a, 1, a, 2, 1, a, 2);
        assertEquals(cublasStatus.CUBLAS_STATUS_INVALID_VALUE, JCublas.cublasGetError());
        assertEquals(cublasStatus.CUBLAS_STATUS_SUCCESS, JCublas.cublasGetError());
    }

    @Test
    void legacyFunctionsRunOnTheKernelStreamAndPrint() {
        CUdeviceptr a = DeviceData.upload(new float[] {1, 2, 3, 4, 5, 6});
        JCudaDriver.cuCtxSynchronize();
        cudaStream_t stream = MathFixtures.stream();
        JCublas.cublasSetKernelStream(stream);
        JCublas.cublasSscal(6, 2, a, 1);
        JCudaDriver.cuStreamSynchronize(new CUstream(stream));
        JCublas.cublasSetKernelStream(null);
        PrintStream original = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true));
        try {
            JCublas.printVector(2, a);
            JCublas.printMatrix(3, a, 2);
        } finally {
            System.setOut(original);
        }
        assertArrayEquals(new String[] {"2.0 4.0", "2.0 6.0 10.0", "4.0 8.0 12.0"}, printed.toString().split("\\R"));
    }
}
