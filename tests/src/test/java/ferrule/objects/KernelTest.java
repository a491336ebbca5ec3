package ferrule.objects;

import static ferrule.testing.Failures.assertRefused;
import static ferrule.testing.Failures.assertWrong;
import static jcuda.driver.CUdevice_attribute.*;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.DeviceArray;
import ferrule.Grid;
import ferrule.Kernel;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KernelTest extends OnDevice {
    private static final String KERNELS = String.join("\n",
            "struct Pair { char tag; double weight; int *cell; };",
            "__global__ void echo(double *out, bool a, signed char b, short c, unsigned short d, int e, long long f,",
            "        float g, double h, Pair pair) {",
            "    double all[] = {(double) a, (double) b, (double) c, (double) d, (double) e, (double) f, g, h,",
            "            (double) pair.tag, pair.weight, (double) *pair.cell};",
            "    for (int i = 0; i < 11; i++) out[i] = all[i];",
            "}",
            "__global__ void nothing() {}",
            "__global__ void __launch_bounds__(96) shape(int *out) {",
            "    unsigned all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};",
            "    for (int i = 0; i < 6; i++) out[i] = all[i];",
            "}",
            "__global__ void visit(int *out, int w, int h, int d) {",
            "    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;",
            "    int z = blockIdx.z * blockDim.z + threadIdx.z;",
            "    if (x < w && y < h && z < d) atomicAdd(&out[(z * h + y) * w + x], 1);",
            "}",
            "__global__ void lastShared(int *out, int count) {",
            "    extern __shared__ volatile int tile[];",
            "    tile[count - 1] = count;",
            "    *out = tile[count - 1];",
            "}");

    private Kernel named(String name) {
        return gpu.compile(KERNELS).kernel(name);
    }

    @Test
    void saxpyGivesWhatJavaGives() {
        float[] xs = new float[5000];
        float[] expected = new float[xs.length];
        for (int i = 0; i < xs.length; i++) {
            xs[i] = i;
            expected[i] = 3 * i;
        }
        DeviceArray<float[]> y = gpu.copyOf(xs);
        kernel("saxpy").launch(Grid.covering(xs.length), xs.length, 2f, gpu.copyOf(xs), y);
        assertArrayEquals(expected, y.toArray());
    }

    @Test
    void everyKindOfArgumentArrives() {
        DeviceArray<double[]> out = gpu.allocate(double[].class, 11);
        ByteBuffer pair = ByteBuffer.allocate(24).order(ByteOrder.nativeOrder());
        pair.put(0, (byte) 9).putDouble(8, 0.25).putLong(16, gpu.copyOf(new int[] {0, 11}).slice(1, 2).address());
        named("echo").launch(ONE, out, true, (byte) -2, (short) -3, '\uFFFE', -5, -6L << 40, 7.5f, 1e300, pair);
        assertArrayEquals(new double[] {1, -2, -3, 65534, -5, -6L << 40, 7.5, 1e300, 9, 0.25, 11}, out.toArray());
    }

    /** A struct, or more arguments than a frame has cells, takes the launch off its usual path. Both APIs have one. */
    @ParameterizedTest
    @ValueSource(ints = {3, 126, 127})
    void theArgumentsAfterAStructArrive(int count) {
        int[] expected = IntStream.rangeClosed(1, count).toArray();
        StringBuilder parameters = new StringBuilder();
        StringBuilder body = new StringBuilder();
        for (int i = 0; i < count; i++) {
            parameters.append(", int n" + i);
            body.append("out[" + i + "] = n" + i + " + odd.bytes[2];");
        }
        Kernel many = gpu.compile("struct Odd { char bytes[3]; }; __global__ void many(int *out, Odd odd" + parameters
                + ") {" + body + "}").kernel("many");
        DeviceArray<int[]> out = gpu.allocate(int[].class, count);
        ByteBuffer odd = ByteBuffer.wrap(new byte[] {0, 0, 1}).order(ByteOrder.nativeOrder());

        many.launch(ONE, Stream.concat(Stream.of(out, odd), IntStream.range(0, count).boxed()).toArray());
        assertArrayEquals(expected, out.toArray());

        out.fill(0);
        Pointer list = Pointer.to(Stream.concat(Stream.of(Pointer.to(out.pointer()), Pointer.to(odd)),
                IntStream.range(0, count).mapToObj(n -> Pointer.to(new int[] {n}))).toArray(Pointer[]::new));
        gpu.run(() -> assertEquals(0, cuLaunchKernel(many.handle(), 1, 1, 1, 1, 1, 1, 0, null, list, null)));
        assertArrayEquals(expected, out.toArray());
    }

    @Test
    void argumentsAreCheckedAgainstTheKernel() {
        Kernel saxpy = kernel("saxpy");
        DeviceArray<float[]> x = gpu.copyOf(new float[] {1});
        assertWrong("Kernel saxpy takes 4 arguments but got 3", () -> saxpy.launch(ONE, 1, 2f, x));
        assertWrong("takes 4 arguments but got 5", () -> saxpy.launch(ONE, 1, 2f, x, x, x));
        assertWrong("takes 0 arguments but got 1", () -> named("nothing").launch(ONE, 1));
        assertWrong("Argument 1 of kernel saxpy has the type Integer (4 bytes), but the parameter is a float",
                () -> saxpy.launch(ONE, 1, 2, x, x));
        assertWrong("Double (8 bytes), but the parameter is a float", () -> saxpy.launch(ONE, 1, 2.0, x, x));
        assertWrong("Long (8 bytes), but the parameter is an int", () -> saxpy.launch(ONE, x.length(), 2f, x, x));
        assertWrong("DeviceArray (8 bytes), but the parameter is an int", () -> saxpy.launch(ONE, x, 2f, x, x));
        assertWrong("is a long or a pointer", () -> saxpy.launch(ONE, 1, 2f, 3.0, x));
        assertWrong("Device.copyOf", () -> saxpy.launch(ONE, 1, 2f, new float[2], x));
        assertWrong("Java array", () -> saxpy.launch(ONE, 1, 2f, Pointer.to(new float[2]), x));
        assertWrong("has the type String", () -> saxpy.launch(ONE, 1, 2f, "x", x));
        assertWrong("ByteBuffer (3 bytes)", () -> saxpy.launch(ONE, ByteBuffer.allocate(3), 2f, x, x));
        assertRefused(NullPointerException.class, "Argument 2", () -> saxpy.launch(ONE, 1, 2f, null, x));
        assertArrayEquals(new float[] {1}, x.toArray());
    }

    private int[] shapeOf(Grid grid) {
        DeviceArray<int[]> out = gpu.allocate(int[].class, 6);
        named("shape").launch(grid, out);
        return out.toArray();
    }

    @Test
    void aGridHasTheSizeThatWasAskedFor() {
        assertArrayEquals(new int[] {2, 3, 4, 5, 6, 2}, shapeOf(Grid.blocks(2, 3, 4).threads(5, 6, 2)));
        assertArrayEquals(new int[] {2, 3, 1, 8, 8, 1}, shapeOf(Grid.covering(16, 17).threads(8, 8)));
        assertArrayEquals(new int[6], shapeOf(Grid.covering(0)), "an empty grid launches nothing");
    }

    @Test
    void openSizesComeFromOccupancy() {
        Kernel shape = named("shape");
        int threads = shape.bestBlockSize(0);
        assertTrue(threads >= 32 && threads <= 96, "within the launch bounds: " + threads);
        assertArrayEquals(new int[] {3, 1, 1, threads, 1, 1}, shapeOf(Grid.covering(2 * threads + 1)));
        int resident = shape.residentBlocks(threads, 0);
        assertEquals(0, resident % gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
        assertArrayEquals(new int[] {resident, 1, 1, threads, 1, 1}, shapeOf(Grid.resident().cooperative()));
        assertTrue(shape.residentBlocks(threads, 40_000) < resident, "shared memory limits occupancy");
    }

    @Test
    void onlyACooperativeGridMustFitOnTheDevice() {
        Kernel nothing = named("nothing");
        Grid tooLarge = Grid.blocks(nothing.residentBlocks(32, 0) + 1).threads(32);
        assertDoesNotThrow(() -> nothing.launch(tooLarge));
        assertEquals(CUresult.CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
                assertThrows(CudaException.class, () -> nothing.launch(tooLarge.cooperative())).getCode());
    }

    @Test
    void coveringReachesEveryPointOnce() {
        Kernel visit = named("visit");
        for (int[] size : new int[][] {{1, 1, 1}, {1025, 1, 1}, {33, 35, 1}, {1, 70, 1}, {5, 1, 3}, {40, 3, 2}}) {
            int[] ones = new int[size[0] * size[1] * size[2]];
            Arrays.fill(ones, 1);
            DeviceArray<int[]> out = gpu.allocate(int[].class, ones.length);
            visit.launch(Grid.covering(size[0], size[1], size[2]), out, size[0], size[1], size[2]);
            assertArrayEquals(ones, out.toArray(), Arrays.toString(size));
        }
    }

    @Test
    void allOfTheDevicesSharedMemoryCanBeUsed() {
        int most = gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
        Kernel kernel = named("lastShared");
        DeviceArray<int[]> out = gpu.allocate(int[].class, 1);
        kernel.launch(Grid.blocks(1).sharedBytes(most), out, most / 4);
        assertArrayEquals(new int[] {most / 4}, out.toArray());
        assertWrong("can have " + most + " bytes", () -> kernel.launch(ONE.sharedBytes(most + 1), out, 1));
    }

    @Test
    void impossibleGridsAreRefused() {
        Kernel nothing = named("nothing");
        assertWrong("negative size -1", () -> Grid.covering(-1));
        assertWrong("0 threads", () -> Grid.blocks(1).threads(0));
        assertWrong("-1 bytes", () -> ONE.sharedBytes(-1));
        assertWrong("can have 96 threads in a block, not 10 x 10", () -> shapeOf(Grid.blocks(1).threads(10, 10)));
        assertWrong("not 65536 x 65536", () -> nothing.launch(Grid.blocks(1).threads(65536, 65536)));
        assertWrong("1 x 65536 blocks", () -> nothing.launch(Grid.blocks(1, 65536)));
        assertWrong("CUDA's limit", () -> nothing.launch(Grid.covering(Long.MAX_VALUE)));
    }

    @Test
    void aStructInTheOtherByteOrderIsRefused() {
        Kernel last = gpu.compile("__global__ void last(float3 v, float *out) { *out = v.z; }").kernel("last");
        DeviceArray<float[]> out = gpu.allocate(float[].class, 1);
        assertWrong("order(ByteOrder.nativeOrder())",
                () -> last.launch(ONE, ByteBuffer.allocate(12).putFloat(8, 20), out));
        last.launch(ONE, ByteBuffer.allocate(12).order(ByteOrder.nativeOrder()).putFloat(8, 20), out);
        assertArrayEquals(new float[] {20}, out.toArray());
    }

    @ParameterizedTest
    @CsvSource({"2, 3000000, 1", "1, 1, 70000", "3, 2, 140000"})
    void aTallGridGetsABlockThatFits(int x, int y, int z) {
        Kernel count = gpu.compile("__global__ void count(int nx, int ny, int nz, char *seen) {"
                + " int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,"
                + " z = blockIdx.z * blockDim.z + threadIdx.z;"
                + " if (x < nx && y < ny && z < nz) seen[(z * ny + y) * nx + x]++; }").kernel("count");
        DeviceArray<byte[]> seen = gpu.allocate(byte[].class, x * y * z);
        count.launch(Grid.covering(x, y, z), x, y, z, seen);
        byte[] once = new byte[x * y * z];
        Arrays.fill(once, (byte) 1);
        assertArrayEquals(once, seen.toArray());
    }

    @Test
    void aGridThatNoBlockCanCoverIsRefused() {
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        assertWrong("No block of up to", () -> kernel("add").launch(Grid.covering(1, 70_000_000), counter, 1));
        assertWrong("No block of up to", () -> kernel("add").launch(Grid.covering(1, 1, 5_000_000), counter, 1));
    }

    @Test
    void aFailedLaunchNamesTheFunctionThatWasCalled() {
        DeviceArray<int[]> counter = gpu.allocate(int[].class, 1);
        assertRefused(CudaException.class, " in cuLaunchKernelEx",
                () -> kernel("add").launch(Grid.blocks(1).threads(1, 1, 128), counter, 1));
    }
}
