package ferrule.math;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Outputs.intOf;
import static jcuda.cudaDataType.*;
import static jcuda.driver.JCudaDriver.*;
import static jcuda.jcublas.JCublas2.*;
import static jcuda.jcublas.cublasComputeType.*;
import static jcuda.jcublas.cublasOperation.*;
import static jcuda.jcublas.cublasPointerMode.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasAtomicsMode;
import jcuda.jcublas.cublasGemmAlgo;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasLogCallback;
import jcuda.jcublas.cublasMath;
import jcuda.jcublas.cublasStatus;
import jcuda.libraryPropertyType;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** A handle's settings, streams and log, and the forms of GEMM that the table of routines leaves out. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class BlasHelperTest {
    private static final int DEFAULT = cublasGemmAlgo.CUBLAS_GEMM_DEFAULT;

    private cublasHandle handle;

    @BeforeEach
    void createHandle() {
        JCublas2.initialize();
        handle = MathFixtures.blas();
    }

    @Test
    void settingsAreReadBack() {
        cudaStream_t stream = MathFixtures.stream();
        cublasSetStream(handle, stream);
        cublasSetWorkspace(handle, DeviceData.zeros(1 << 20), 1 << 20);
        cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
        cublasSetAtomicsMode(handle, cublasAtomicsMode.CUBLAS_ATOMICS_ALLOWED);
        cublasSetMathMode(handle, cublasMath.CUBLAS_PEDANTIC_MATH);
        cublasSetSmCountTarget(handle, 3);

        cudaStream_t found = new cudaStream_t();
        cublasGetStream(handle, found);
        assertEquals(stream, found);
        assertEquals(CUBLAS_POINTER_MODE_DEVICE, intOf(value -> cublasGetPointerMode(handle, value)));
        assertEquals(cublasAtomicsMode.CUBLAS_ATOMICS_ALLOWED, intOf(value -> cublasGetAtomicsMode(handle, value)));
        assertEquals(cublasMath.CUBLAS_PEDANTIC_MATH, intOf(value -> cublasGetMathMode(handle, value)));
        assertEquals(3, intOf(value -> cublasGetSmCountTarget(handle, Pointer.to(value))));
        assertEquals(CUBLAS_COMPUTE_32F_PEDANTIC,
                intOf(value -> cublasMigrateComputeType_new(handle, CUDA_C_32F, value)));
    }

    @Test
    void versionsAndStatusesHaveTheirNames() {
        int major = intOf(value -> cublasGetProperty(libraryPropertyType.MAJOR_VERSION, value));
        assertEquals(major, intOf(value -> cublasGetVersion(handle, value)) / 10_000);
        assertEquals(major, cublasGetCudartVersion() / 1000);
        int invalid = cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
        assertEquals("CUBLAS_STATUS_INVALID_VALUE", cublasGetStatusName(invalid));
        CudaException thrown = assertThrows(CudaException.class, () -> cublasSetSmCountTarget(handle, -1));
        assertEquals("CUBLAS_STATUS_INVALID_VALUE in cublasSetSmCountTarget: " + cublasGetStatusString(invalid),
                thrown.getMessage());
        assertEquals(invalid, thrown.getCode());
    }

    @Test
    void theLogReachesTheCallback() {
        StringBuffer log = new StringBuffer();
        cublasLogCallback callback = log::append;
        cublasLogCallback[] found = new cublasLogCallback[1];
        cublasLoggerConfigure(1, 0, 0, null);
        cublasSetLoggerCallback(callback);
        try {
            cublasGetLoggerCallback(found);
            cublasSscal(handle, 1, Pointer.to(new float[] {2}), DeviceData.zeros(4), 1);
        } finally {
            cublasSetLoggerCallback(null);
            cublasLoggerConfigure(0, 0, 0, null);
        }
        assertSame(callback, found[0]);
        assertTrue(log.toString().contains("cublasSscal"), log::toString);
    }

    @Test
    void aResultIsInItsArrayThoughTheStreamWasBusy() {
        int n = 1 << 22;
        float[] ones = new float[n];
        Arrays.fill(ones, 1);
        CUdeviceptr x = DeviceData.upload(ones);
        cuCtxSynchronize();
        cublasSetStream(handle, MathFixtures.stream());
        for (int mode : new int[] {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
            cublasSetPointerMode(handle, mode);
            float[] results = {-1, -1, -1};
            cublasSscal(handle, n, Pointer.to(new float[] {2}), x, 1);
            cublasSasum(handle, n, x, 1, Pointer.to(results).withByteOffset(4));
            assertArrayEquals(new float[] {-1, n * (mode + 1) * 2, -1}, results);
        }
    }

    @Test
    void pinnedMemoryAndDirectBuffersServeInEitherMode() {
        Pointer pinned = DeviceData.pinned(8);
        ByteBuffer direct = ByteBuffer.allocateDirect(4).order(ByteOrder.nativeOrder());
        CUdeviceptr x = DeviceData.upload(new float[] {3, -4});
        for (int mode : new int[] {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
            cublasSetPointerMode(handle, mode);
            cublasSnrm2(handle, 2, x, 1, Pointer.to(direct.putFloat(0, 0)));
            assertEquals(5, direct.getFloat(0), 1e-6);
            ByteBuffer view = pinned.getByteBuffer().putLong(0, 0);
            cublasSasum(handle, 2, x, 1, pinned);
            cublasSasum(handle, 1, x, 1, Pointer.to(view).withByteOffset(4));
            cuCtxSynchronize();
            assertArrayEquals(new float[] {7, 3}, new float[] {view.getFloat(0), view.getFloat(4)});
        }
    }

    @Test
    void aGraphKeepsTheValueOfAHostScalarAndRefusesAStandIn() {
        cudaStream_t stream = MathFixtures.stream();
        CUdeviceptr x = DeviceData.upload(new float[] {1, 2});
        cuCtxSynchronize();
        float[] alpha = {3};
        cublasSetStream(handle, stream);
        cuStreamBeginCapture(new CUstream(stream), CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL);
        cublasSscal(handle, 2, Pointer.to(alpha), x, 1);
        cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
        assertRefused(IllegalArgumentException.class, "the stream is capturing",
                () -> cublasSscal(handle, 2, Pointer.to(alpha), x, 1));
        CUgraph graph = new CUgraph();
        cuStreamEndCapture(new CUstream(stream), graph);
        alpha[0] = 100;
        CUgraphExec executable = new CUgraphExec();
        cuGraphInstantiateWithFlags(executable, graph, 0);
        cuGraphLaunch(executable, null);
        cuGraphLaunch(executable, null);
        assertArrayEquals(new float[] {9, 18}, DeviceData.floats(x, 2));
        cuGraphExecDestroy(executable);
        cuGraphDestroy(graph);
    }

    @Test
    void aDeviceAddressFromElsewhereIsRefusedInHostMode() {
        CUdeviceptr global = new CUdeviceptr();
        cuModuleGetGlobal(global, new long[1], Kernels.module("__device__ float factor = 2;"), "factor");
        assertRefused(IllegalArgumentException.class, "cublasSscal: alpha is device memory",
                () -> cublasSscal(handle, 1, global, DeviceData.zeros(4), 1));
    }

    @Test
    void gemmExMixesPrecisions() {
        // Halves: A = [1 2; 3 4] by columns and B = 2 I.
        CUdeviceptr a = DeviceData.upload(new int[] {0x4200_3C00, 0x4400_4000});
        CUdeviceptr b = DeviceData.upload(new int[] {0x0000_4000, 0x4000_0000});
        CUdeviceptr c = DeviceData.upload(new float[] {1, 1, 1, 1});
        cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, Pointer.to(new float[] {0.5f}), a, CUDA_R_16F, 2, b,
                CUDA_R_16F, 2, Pointer.to(new float[] {10}), c, CUDA_R_32F, 2, CUDA_R_32F, DEFAULT);
        assertArrayEquals(new float[] {11, 13, 12, 14}, DeviceData.floats(c, 4));

        CUdeviceptr halves = DeviceData.zeros(8);
        cublasGemmEx_new(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, Pointer.to(new short[] {0x3800}), a, CUDA_R_16F, 2,
                b, CUDA_R_16F, 2, Pointer.to(new short[1]), halves, CUDA_R_16F, 2, CUBLAS_COMPUTE_16F, DEFAULT);
        assertArrayEquals(DeviceData.ints(a, 2), DeviceData.ints(halves, 2));

        CUdeviceptr bytes = DeviceData.upload(new byte[] {1, -2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 1, 1, 1, 1, 1});
        CUdeviceptr sums = DeviceData.zeros(64);
        cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 4, 4, 4, Pointer.to(new int[] {1}), bytes, CUDA_R_8I, 4, bytes,
                CUDA_R_8I, 4, Pointer.to(new int[1]), sums, CUDA_R_32I, 4, CUBLAS_COMPUTE_32I, DEFAULT);
        assertArrayEquals(new int[] {30, 46, 4, 6}, DeviceData.ints(sums, 4));
    }

    @TestFactory
    Stream<DynamicTest> groupsHaveSizesAndScalarsOfTheirOwn() {
        return Stream.of("SgemmGroupedBatched", "DgemmGroupedBatched", "GemmGroupedBatchedEx")
                .flatMap(name -> Stream.of(name, name + "_64")).map(name -> dynamicTest(name, () -> checkGroups(name)));
    }

    private void checkGroups(String name) throws ReflectiveOperationException {
        Precision precision = name.startsWith("S") ? Precision.S : Precision.D;
        Function<int[], Object> sizes = values -> name.endsWith("_64") ? Arrays.stream(values).asLongStream().toArray()
                : values;
        Complex[] a = precision.random(new Random(1), 9);
        Complex[] alphas = Precision.D.values(new double[] {2, 3});
        CUdeviceptr input = precision.upload(a);
        CUdeviceptr[] outputs = {precision.upload(a), precision.upload(a), precision.upload(a)};
        Pointer inputs = Pointer.to(input, input, input);
        Object orders = sizes.apply(new int[] {2, 3});
        List<Object> arguments = new ArrayList<>(Arrays.asList(handle, new int[2], new int[2], orders, orders, orders,
                Precision.pointerTo(precision.array(alphas)), inputs, orders, inputs, orders,
                Precision.pointerTo(precision.array(Complex.ZERO, Complex.ZERO)), Pointer.to(outputs), orders, 2,
                sizes.apply(new int[] {1, 2})));
        if (name.contains("Ex")) {
            arguments.add(CUBLAS_COMPUTE_64F);
            Stream.of(13, 10, 8).forEach(afterMatrices -> arguments.add(afterMatrices, CUDA_R_64F));
        }
        MathFixtures.call("cublas" + name, arguments.toArray());
        for (int i = 0; i < outputs.length; i++) {
            int order = i == 0 ? 2 : 3;
            Matrix matrix = Matrix.stored(a, 0, order);
            precision.assertClose(matrix.times(matrix, order).scaled(alphas[order - 2]).elements(order, order),
                    precision.download(outputs[i], order * order), "matrix " + i);
        }
    }
}
