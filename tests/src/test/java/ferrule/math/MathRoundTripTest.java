package ferrule.math;

import static ferrule.testing.Failures.assertRefused;
import static jcuda.jcublas.JCublas2.*;
import static jcuda.jcublas.cublasComputeType.*;
import static jcuda.jcublas.cublasPointerMode.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import ferrule.internal.core.NativeMemory;
import ferrule.internal.lifetime.Handles;
import ferrule.marshalling.Echo;
import ferrule.marshalling.Memory;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.HostOnly;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.cudaDataType;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmemorytype;
import jcuda.driver.CUpointer_attribute;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasLogCallback;
import jcuda.jcublas.cublasMath;
import jcuda.jcublas.cublasStatus;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftType;
import jcuda.jcurand.JCurand;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** What reaches C from the functions whose parameters are not C's, and from Java memory that kernels use. */
@HostOnly
@WithContext
class MathRoundTripTest {
    @BeforeAll
    static void start() {
        EchoedLibraries.start();
    }

    @Test
    void inDeviceModeAnArrayBecomesPinnedMemoryAndItsResultComesBack() throws Exception {
        cublasHandle handle = EchoedLibraries.blas(CUBLAS_POINTER_MODE_DEVICE);
        float[] scalars = {3, 4, 5, 6};
        Pointer first = Pointer.to(scalars);
        long[] block = new long[1];
        Echo.expect("cublasSrotg_v2", c -> {
            for (int i = 1; i <= 4; i++) {
                assertEquals(CUmemorytype.CU_MEMORYTYPE_HOST, memoryType(c[i]));
                assertEquals(2 + i, floatAt(c[i]));
                Memory.put(c[i], 4, Float.floatToRawIntBits(-i));
            }
            block[0] = c[1];
            return 0;
        }, () -> cublasSrotg(handle, first, first.withByteOffset(4), first.withByteOffset(8),
                first.withByteOffset(12)));
        assertArrayEquals(new float[] {-1, -2, -3, -4}, scalars);
        Echo.expect("cublasSscal_v2", c -> c[2] == block[0] ? 0 : fail("the block is not reused"),
                () -> cublasSscal(handle, 1, first, DeviceData.zeros(4), 1));
        cublasDestroy(handle);
        assertEquals(0, memoryType(block[0]), "the block ends with the handle");
    }

    @Test
    void aHandleFromElsewhereIsAskedForItsMode() throws Exception {
        cublasHandle foreign = Handles.assign(new cublasHandle(), 0x7000, null);
        CUdeviceptr alpha = DeviceData.zeros(4);
        Echo.expect("cublasGetPointerMode_v2", c -> {
            Memory.put(c[1], 4, CUBLAS_POINTER_MODE_DEVICE);
            return 0;
        }, () -> cublasSscal(foreign, 1, alpha, alpha, 1));
        assertThrows(IllegalArgumentException.class, () -> cublasSscal(foreign, 1, alpha, alpha, 1));
    }

    @Test
    void aListOfPointersAndAnInfoArrayServeABatch() throws Exception {
        cublasHandle handle = EchoedLibraries.blas(CUBLAS_POINTER_MODE_HOST);
        CUdeviceptr memory = DeviceData.zeros(64);
        int[] info = {-1, -1, -1};
        Echo.expect("cublasSgetrfBatched", c -> {
            assertEquals(Handles.value(memory), Memory.word(c[2], 0));
            assertEquals(Handles.value(memory) + 16, Memory.word(c[2], 1));
            assertEquals(0, c[4]);
            Memory.put(c[5], 8, 2L << 32);
            return 0;
        }, () -> cublasSgetrfBatched(handle, 2, Pointer.to(memory, memory.withByteOffset(16)), 2, null,
                Pointer.to(info), 2));
        assertArrayEquals(new int[] {0, 2, -1}, info);
    }

    @Test
    void aDataTypeBecomesTheComputeTypeOfTheMathMode() throws Exception {
        cublasHandle handle = EchoedLibraries.blas(CUBLAS_POINTER_MODE_HOST);
        Pointer one = Pointer.to(new double[] {1});
        Pointer d = DeviceData.zeros(8);
        Echo.expect("cublasGemmEx", c -> c[17] == CUBLAS_COMPUTE_64F ? 0 : fail("compute type " + c[17]),
                () -> cublasGemmEx(handle, 0, 0, 1, 1, 1, one, d, 1, 1, d, 1, 1, one, d, 1, 1,
                        cudaDataType.CUDA_R_64F, -1));
        int[] migrated = new int[1];
        Echo.expect("cublasGetMathMode", c -> {
            Memory.put(c[1], 4, cublasMath.CUBLAS_PEDANTIC_MATH | 16);
            return 0;
        }, () -> cublasMigrateComputeType_new(handle, cudaDataType.CUDA_R_16F, migrated));
        assertEquals(CUBLAS_COMPUTE_16F_PEDANTIC, migrated[0]);
        assertEquals(cublasStatus.CUBLAS_STATUS_NOT_SUPPORTED,
                cublasMigrateComputeType_new(handle, cudaDataType.CUDA_R_8I, migrated));
    }

    @Test
    void aStridedCopyWritesOnlyItsElements() throws Exception {
        int[] host = {-1, -1, -1, -1, -1};
        Echo.expect("cublasGetMatrix", c -> {
            IntStream.range(0, 5).forEach(i -> Memory.put(c[5] + 4 * i, 4, i));
            return 0;
        }, () -> cublasGetMatrix(2, 2, 4, DeviceData.zeros(16), 2, Pointer.to(host), 3));
        assertArrayEquals(new int[] {0, 1, -1, 3, 4}, host);
    }

    @Test
    void aLargeSolidCopyGoesThroughTheDriver() {
        int[] values = new Random(1).ints(1 << 22).toArray();
        int[] back = new int[values.length];
        CUdeviceptr memory = DeviceData.zeros(4 * values.length);
        assertEquals(0, cublasSetMatrix(2048, 2048, 4, Pointer.to(values), 2048, memory, 2048));
        assertEquals(0, cublasGetVector(values.length, 4, memory, 1, Pointer.to(back), 1));
        assertArrayEquals(values, back);
        Arrays.setAll(values, i -> i);
        cudaStream_t stream = MathFixtures.stream();
        assertEquals(0, cublasSetVectorAsync(values.length, 4, Pointer.to(values), 1, memory, 1, stream));
        assertEquals(0, cublasGetMatrixAsync(2048, 2048, 4, memory, 2048, Pointer.to(back), 2048, stream));
        assertArrayEquals(values, back);
        assertRefused(IllegalArgumentException.class, "devicePtr needs " + 4 * values.length + " bytes",
                () -> cublasSetVector(values.length, 4, Pointer.to(values), 1, memory.withByteOffset(4), 1));
    }

    @Test
    void theLegacyCopiesAreThoseOfJCublas2() throws Exception {
        Pointer d = DeviceData.zeros(64);
        Pointer h = Pointer.to(ByteBuffer.allocateDirect(1024));
        cudaStream_t s = new cudaStream_t(TestDevice.stream());
        assertSameCall("cublasSetVector", 2, 3, h, 4, d, 5);
        assertSameCall("cublasGetVector", 2, 3, d, 4, h, 5);
        assertSameCall("cublasSetMatrix", 2, 3, 4, h, 5, d, 6);
        assertSameCall("cublasGetMatrix", 2, 3, 4, d, 5, h, 6);
        assertSameCall("cublasSetVectorAsync", 2, 3, h, 4, d, 5, s);
        assertSameCall("cublasGetVectorAsync", 2, 3, d, 4, h, 5, s);
        assertSameCall("cublasSetMatrixAsync", 2, 3, 4, h, 5, d, 6, s);
        assertSameCall("cublasGetMatrixAsync", 2, 3, 4, d, 5, h, 6, s);
    }

    private static void assertSameCall(String name, Object... arguments) throws Exception {
        Class<?>[] types = Arrays.stream(arguments).map(it -> it instanceof Integer ? int.class
                : it instanceof Pointer ? Pointer.class : it.getClass()).toArray(Class<?>[]::new);
        List<long[]> seen = new ArrayList<>();
        for (Class<?> facade : new Class<?>[] {JCublas2.class, JCublas.class}) {
            Echo.expect(name, c -> seen.add(c) ? 0 : 1, () -> facade.getMethod(name, types).invoke(null, arguments));
        }
        assertArrayEquals(seen.get(0), seen.get(1), name);
    }

    @Test
    void complexObjectsArePackedAndUnpacked() {
        byte[] device = new byte[64];
        Echo.always("cublasSetMatrix", c -> {
            NativeMemory.toArray(device, 0, c[3], c[0] * c[1] * c[2]);
            return c[4] == c[0] && c[6] == 7 ? 0 : 1;
        });
        Echo.always("cublasGetMatrix", c -> {
            NativeMemory.fromArray(c[5], device, 0, c[0] * c[1] * c[2]);
            return c[6] == c[0] && c[4] == 7 ? 0 : 1;
        });
        Cleanup.afterTest(() -> Stream.of("cublasSetMatrix", "cublasGetMatrix").forEach(it -> Echo.always(it, c -> 0)));
        cuComplex[] single = new cuComplex[6];
        cuDoubleComplex[] wide = new cuDoubleComplex[6];
        Arrays.setAll(single, i -> cuComplex.cuCmplx(i, -i));
        Arrays.setAll(wide, i -> cuDoubleComplex.cuCmplx(-i, i));
        Pointer memory = DeviceData.zeros(256);
        assertEquals(0, JCublas.cublasSetMatrix(2, 2, single, 1, 3, memory, 7)
                | JCublas.cublasGetVector(2, memory, 7, single, 3, 2)
                | JCublas.cublasSetVector(2, single, 3, 1, memory, 7)
                | JCublas.cublasGetMatrix(2, 1, memory, 7, single, 0, 2));
        assertEquals("[(1.0,-1.0), (4.0,-4.0), (2.0,-2.0), (1.0,-1.0), (4.0,-4.0), (2.0,-2.0)]",
                Arrays.toString(single));
        assertEquals(0, JCublas.cublasSetMatrix(2, 2, wide, 1, 3, memory, 7)
                | JCublas.cublasGetVector(2, memory, 7, wide, 3, 2)
                | JCublas.cublasSetVector(2, wide, 3, 1, memory, 7)
                | JCublas.cublasGetMatrix(2, 1, memory, 7, wide, 0, 2));
        assertEquals("[(-1.0,1.0), (-4.0,4.0), (-2.0,2.0), (-1.0,1.0), (-4.0,4.0), (-2.0,2.0)]", Arrays.toString(wide));
    }

    @Test
    void theLoggerGetsAFunctionAndGivesTheCallbackBack() throws Exception {
        cublasLogCallback callback = System.out::println;
        cublasLogCallback[] found = new cublasLogCallback[1];
        Echo.expect("cublasSetLoggerCallback", c -> c[0] != 0 ? 0 : fail("null"),
                () -> cublasSetLoggerCallback(callback));
        cublasGetLoggerCallback(found);
        assertSame(callback, found[0]);
        Echo.expect("cublasSetLoggerCallback", c -> c[0] == 0 ? 0 : fail("set"), () -> cublasSetLoggerCallback(null));
        cublasGetLoggerCallback(found);
        assertNull(found[0]);
    }

    @Test
    void sobolTablesAreCopiedWhole() throws Exception {
        int last = 19_999;
        ByteBuffer table = ByteBuffer.allocateDirect((last + 1) * 64 * 8).order(ByteOrder.nativeOrder());
        IntStream.range(0, table.capacity() / 4).forEach(i -> table.putInt(4 * i, i));
        Echo.Body body = c -> {
            Memory.put(c[0], Sizeof.POINTER, NativeMemory.addressOf(table));
            return c.length == 1 || c[1] == 102 ? 0 : 1;
        };
        int[][][] vectors = new int[1][][];
        long[][][] wideVectors = new long[1][][];
        int[][] constants = new int[1][];
        long[][] wideConstants = new long[1][];
        Echo.expect("curandGetDirectionVectors32", body, () -> JCurand.curandGetDirectionVectors32(vectors, 102));
        Echo.expect("curandGetDirectionVectors64", body, () -> JCurand.curandGetDirectionVectors64(wideVectors, 102));
        Echo.expect("curandGetScrambleConstants32", body, () -> JCurand.curandGetScrambleConstants32(constants));
        Echo.expect("curandGetScrambleConstants64", body, () -> JCurand.curandGetScrambleConstants64(wideConstants));
        assertEquals(last * 32 + 31, vectors[0][last][31]);
        assertEquals(table.getLong(table.capacity() - 8), wideVectors[0][last][63]);
        assertEquals(last, constants[0][last]);
        assertEquals(table.getLong(last * 8), wideConstants[0][last]);
    }

    @TestFactory
    Stream<DynamicTest> arraysTravelToATransformAndBack() {
        return Stream.of("C2C", "R2C", "C2R", "Z2Z", "D2Z", "Z2D").flatMap(kind -> Stream.of(false, true)
                .map(inPlace -> dynamicTest(kind + (inPlace ? " in place" : ""), () -> transform(kind, inPlace))));
    }

    /** The stand-in for cuFFT negates the first two numbers. */
    private static void transform(String kind, boolean inPlace) throws Exception {
        Precision real = kind.contains("C") ? Precision.S : Precision.D;
        cufftHandle plan = EchoedLibraries.plan(4, cufftType.class.getField("CUFFT_" + kind).getInt(null));
        Complex[] values = real.random(new Random(1), 9);
        Object input = real.array(values);
        Object output = inPlace ? input : real.array(values);
        boolean directed = kind.charAt(0) == kind.charAt(2);
        Object[] arguments = Arrays.copyOf(new Object[] {plan, input, output, -1}, directed ? 4 : 3);
        Class<?> data = input.getClass();
        Class<?>[] types = Arrays.copyOf(new Class<?>[] {cufftHandle.class, data, data, int.class}, arguments.length);
        long[] before = freeMemory();
        assertEquals(0, Echo.expect("cufftExec" + kind, c -> {
            assertEquals(inPlace, c[1] == c[2]);
            assertTrue(!directed || (int) c[3] == -1);
            Complex[] read = real.download(Handles.assign(new CUdeviceptr(), c[1], null), 2);
            Object negated = real.array(Complex.ZERO.minus(read[0]), Complex.ZERO.minus(read[1]));
            return JCudaDriver.cuMemcpyHtoD(Handles.assign(new CUdeviceptr(), c[2], null), Precision.pointerTo(negated),
                    2 * real.bytes());
        }, () -> JCufft.class.getMethod("cufftExec" + kind, types).invoke(null, arguments)));
        real.assertClose(Complex.ZERO.minus(values[1]), real.values(output)[1], "the result");
        real.assertClose(values[8], real.values(output)[8], "past the result");
        assertArrayEquals(before, freeMemory());
    }

    private static long[] freeMemory() {
        long[] free = new long[1];
        JCudaDriver.cuMemGetInfo(free, new long[1]);
        return free;
    }

    private static int memoryType(long address) {
        int[] type = new int[1];
        JCudaDriver.cuPointerGetAttributes(1, new int[] {CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE},
                Pointer.to(Pointer.to(type)), Handles.assign(new CUdeviceptr(), address, null));
        return type[0];
    }

    private static float floatAt(long address) {
        return Float.intBitsToFloat((int) Memory.get(address, 4));
    }
}
