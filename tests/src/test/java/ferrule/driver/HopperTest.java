package ferrule.driver;

import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUlaunchAttributeID.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.CUtensorMapDataType.*;
import static jcuda.driver.CUtensorMapFloatOOBfill.*;
import static jcuda.driver.CUtensorMapIm2ColWideMode.*;
import static jcuda.driver.CUtensorMapInterleave.*;
import static jcuda.driver.CUtensorMapL2promotion.*;
import static jcuda.driver.CUtensorMapSwizzle.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.Arrays;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUlaunchAttribute;
import jcuda.driver.CUlaunchConfig;
import jcuda.driver.CUtensorMap;
import org.junit.jupiter.api.Test;

@WithContext
@NeedsGpu("the clusters and the tensor memory accelerator of compute capability 9.0")
class HopperTest {
    private static final String SOURCE = String.join("\n",
            "extern \"C\" __global__ void ranks(unsigned *out) {",
            "    unsigned size, rank;",
            "    asm(\"mov.u32 %0, %%cluster_nctarank; mov.u32 %1, %%cluster_ctarank;\" : \"=r\"(size), \"=r\"(rank));",
            "    out[blockIdx.x] = 10 * size + rank;",
            "}",
            "struct __align__(64) Map { unsigned long long opaque[16]; };",
            "#define COPY(form) \"cp.async.bulk.tensor.\" form \".mbarrier::complete_tx::bytes \"",
            "extern \"C\" __global__ void load(const __grid_constant__ Map map, int *out, int x, int y, int im2col) {",
            "    __shared__ __align__(128) int tile[8];",
            "    __shared__ unsigned long long barrier;",
            "    unsigned to = __cvta_generic_to_shared(tile), at = __cvta_generic_to_shared(&barrier), done = 0;",
            "    asm volatile(\"mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;\" :: \"r\"(at) : \"memory\");",
            "    asm volatile(\"mbarrier.arrive.expect_tx.shared.b64 _, [%0], 32;\" :: \"r\"(at) : \"memory\");",
            "    if (im2col) {",
            "        asm volatile(COPY(\"3d.shared::cluster.global.im2col\") \"[%0], [%1, {%2, %3, %2}], [%4], {%5};\"",
            "            :: \"r\"(to), \"l\"(&map), \"r\"(x), \"r\"(y), \"r\"(at), \"h\"((short) 0) : \"memory\");",
            "    } else {",
            "        asm volatile(COPY(\"2d.shared::cluster.global.tile\") \"[%0], [%1, {%2, %3}], [%4];\"",
            "            :: \"r\"(to), \"l\"(&map), \"r\"(x), \"r\"(y), \"r\"(at) : \"memory\");",
            "    }",
            "    for (long long start = clock64(); !done && clock64() - start < 1000000000;) {",
            "        asm volatile(\"{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0;\"",
            "            \"selp.u32 %0, 1, 0, p; }\" : \"=r\"(done) : \"r\"(at) : \"memory\");",
            "    }",
            "    for (int i = 0; i < 8; i++) out[i] = done ? tile[i] : -1;",
            "}");

    @Test
    void blocksRunInClusters() {
        CUdeviceptr out = DeviceData.zeros(8 * Sizeof.INT);

        cuLaunchKernelEx(clustersOf(4), kernel("ranks"), Kernels.arguments(out), null);

        assertArrayEquals(new int[] {40, 41, 42, 43, 40, 41, 42, 43}, DeviceData.ints(out, 8));
    }

    @Test
    void fewerLargeClustersFitThanSmallOnes() {
        CUfunction ranks = kernel("ranks");
        CUlaunchConfig unclustered = clustersOf(1);
        unclustered.numAttrs = 0;

        int small = intOf(clusters -> cuOccupancyMaxActiveClusters(clusters, ranks, clustersOf(2)));
        int large = intOf(clusters -> cuOccupancyMaxActiveClusters(clusters, ranks, clustersOf(8)));

        assertTrue(0 < large && large < small, large + " and " + small);
        assertEquals(8, intOf(size -> cuOccupancyMaxPotentialClusterSize(size, ranks, unclustered)));
    }

    @Test
    void aKernelLoadsATileThroughATensorMap() {
        CUdeviceptr matrix = DeviceData.upload(Fixtures.counting(512));
        CUtensorMap map = new CUtensorMap();

        cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix, new long[] {16, 8},
                new long[] {16 * Sizeof.INT}, new int[] {4, 2}, new int[] {1, 1}, CU_TENSOR_MAP_INTERLEAVE_NONE,
                CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
        assertArrayEquals(new int[] {52, 53, 54, 55, 68, 69, 70, 71}, load(map, 4, 3, false));

        cuTensorMapReplaceAddress(map, matrix.withByteOffset(256 * Sizeof.INT));
        assertArrayEquals(new int[] {256, 257, 258, 259, 272, 273, 274, 275}, load(map, 0, 0, false));
    }

    @Test
    void aKernelLoadsPixelsThroughAnIm2colMap() {
        CUtensorMap map = new CUtensorMap();

        cuTensorMapEncodeIm2col(map, CU_TENSOR_MAP_DATA_TYPE_INT32, 3, DeviceData.upload(Fixtures.counting(32)),
                new long[] {4, 8, 1}, new long[] {16, 128}, new int[] {0}, new int[] {0}, 4, 2, new int[] {1, 1, 1},
                CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);

        assertArrayEquals(new int[] {12, 13, 14, 15, 16, 17, 18, 19}, load(map, 0, 3, true));
    }

    /** Only later GPUs can load through such a map. */
    @Test
    void aWideIm2colMapIsEncoded() {
        CUdeviceptr pixels = DeviceData.zeros(1024);
        CUtensorMap map = new CUtensorMap();
        Consumer<Integer> encode = swizzle -> cuTensorMapEncodeIm2colWide(map, CU_TENSOR_MAP_DATA_TYPE_INT32, 3, pixels,
                new long[] {32, 8, 1}, new long[] {128, 1024}, 0, 0, 32, 2, new int[] {1, 1, 1},
                CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_IM2COL_WIDE_MODE_W, swizzle,
                CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);

        encode.accept(CU_TENSOR_MAP_SWIZZLE_128B);

        assertFalse(Arrays.equals(new long[16], map.opaque));
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> encode.accept(CU_TENSOR_MAP_SWIZZLE_32B));
    }

    private static CUfunction kernel(String name) {
        return Kernels.function(SOURCE, name, "--gpu-architecture=compute_90");
    }

    private static CUlaunchConfig clustersOf(int blocks) {
        CUlaunchAttribute cluster = new CUlaunchAttribute();
        cluster.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        cluster.value.clusterDim_x = blocks;
        cluster.value.clusterDim_y = 1;
        cluster.value.clusterDim_z = 1;
        return Fixtures.launchConfig(8, cluster);
    }

    private static int[] load(CUtensorMap map, int x, int y, boolean im2col) {
        CUdeviceptr out = DeviceData.zeros(8 * Sizeof.INT);
        Pointer arguments = Pointer.to(Pointer.to(map.opaque), Pointer.to(out), Pointer.to(new int[] {x}),
                Pointer.to(new int[] {y}), Pointer.to(new int[] {im2col ? 1 : 0}));
        cuLaunchKernel(kernel("load"), 1, 1, 1, 1, 1, 1, 0, null, arguments, null);
        return DeviceData.ints(out, 8);
    }
}
