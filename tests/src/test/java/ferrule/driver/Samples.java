package ferrule.driver;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;

/** The kernels that most driver tests launch, and what they compute. */
final class Samples {
    static final List<String> KERNELS = Arrays.asList("add", "count", "mixed", "reverse", "shape");
    static final String SOURCE = String.join("\n",
            "__device__ int counter = 7;",
            "__constant__ int table[4];",
            "extern \"C\" __global__ void add(int *data, int amount) {",
            "    data[blockIdx.x * blockDim.x + threadIdx.x] += amount;",
            "}",
            "extern \"C\" __global__ void count() { counter += table[2]; }",
            "extern \"C\" __global__ void mixed(double *out, signed char c, double d, float f, long long l) {",
            "    out[0] = c; out[1] = d; out[2] = f; out[3] = l;",
            "}",
            "extern \"C\" __global__ void shape(unsigned *out) {",
            "    out[0] = gridDim.x; out[1] = gridDim.y; out[2] = gridDim.z;",
            "    out[3] = blockDim.x; out[4] = blockDim.y; out[5] = blockDim.z;",
            "    asm(\"mov.u32 %0, %%dynamic_smem_size;\" : \"=r\"(out[6]));",
            "}",
            "extern \"C\" __global__ void __launch_bounds__(64) reverse(int *data) {",
            "    __shared__ int staged[64];",
            "    staged[threadIdx.x] = data[threadIdx.x];",
            "    __syncthreads();",
            "    data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];",
            "}");

    private Samples() {
    }

    static CUfunction kernel(String name) {
        return Kernels.function(SOURCE, name);
    }

    static String ptx() {
        return Kernels.ptx(SOURCE);
    }

    /** Asserts that this is a working {@code add} kernel. */
    static void assertAdds(CUfunction add) {
        CUdeviceptr data = DeviceData.upload(new int[] {1, 2, 3});
        Kernels.run(add, 1, 3, data, 10);
        assertArrayEquals(new int[] {11, 12, 13}, DeviceData.ints(data, 3));
    }

    static byte[] cString(String text) {
        return (text + "\0").getBytes(StandardCharsets.UTF_8);
    }
}
