package ferrule.runtime;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Outputs.intOf;
import static ferrule.testing.Outputs.longOf;
import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaMemcpyKind.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaArrayMemoryRequirements;
import jcuda.runtime.cudaArraySparseProperties;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaChannelFormatKind;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.cudaMipmappedArray;
import jcuda.runtime.cudaPos;
import jcuda.runtime.cudaResourceDesc;
import jcuda.runtime.cudaResourceViewDesc;
import jcuda.runtime.cudaResourceViewFormat;
import jcuda.runtime.cudaStream_t;
import jcuda.runtime.cudaSurfaceObject;
import jcuda.runtime.cudaTextureAddressMode;
import jcuda.runtime.cudaTextureDesc;
import jcuda.runtime.cudaTextureObject;
import org.junit.jupiter.api.Test;

@NeedsGpu("arrays, textures and surfaces")
class ArrayTest extends RuntimeFixture {
    private static final String KERNELS = "extern \"C\" __global__ void sample(cudaTextureObject_t t, int *out) {"
            + " out[threadIdx.x] = tex2D<int>(t, threadIdx.x, 1); }\n"
            + "extern \"C\" __global__ void store(cudaSurfaceObject_t s) { surf2Dwrite(-5, s, 4, 0); }";

    @Test
    void anArrayDescribesItselfUntilItIsFreed() {
        cudaArray array = array(4, 2, cudaArraySurfaceLoadStore);
        cudaExtent extent = new cudaExtent();
        assertEquals(cudaArraySurfaceLoadStore, intOf(flags -> cudaArrayGetInfo(null, extent, flags, array)));
        assertEquals(new cudaExtent(4, 2, 0).toString(), extent.toString());
        assertEquals(ints().toString(),
                filled(new cudaChannelFormatDesc(), it -> cudaGetChannelDesc(it, array)).toString());
        cudaFreeArray(array);
        assertRefused(IllegalStateException.class, "cudaMemcpy2DFromArray: src was destroyed by cudaFreeArray",
                () -> read(array, 4, 2));
    }

    @Test
    void rectanglesGoInAndOutOfArrays() {
        cudaArray first = array(3, 2, 0);
        cudaArray second = filled(new cudaArray(), it -> cudaMallocArray(it, ints(), 2, 2));
        cudaStream_t stream = stream();
        write(first, counting(6), 3);
        write(second, new int[4], 2);
        cudaMemcpy2DArrayToArray(second, 0, 1, first, 4, 0, 8, 1, cudaMemcpyDeviceToDevice);
        cudaMemcpy2DToArrayAsync(second, 4, 0, upload(9), 4, 4, 1, cudaMemcpyDeviceToDevice, stream);
        int[] result = new int[4];
        cudaMemcpy2DFromArrayAsync(Pointer.to(result), 8, second, 0, 0, 8, 2, cudaMemcpyDeviceToHost, stream);
        assertArrayEquals(new int[] {0, 9, 2, 3}, result);
    }

    @Test
    @SuppressWarnings("deprecation")
    void theOldCopiesRunOnFromRowToRow() {
        cudaArray first = array(3, 4, 0);
        cudaArray second = array(2, 3, 0);
        write(first, new int[12], 3);
        cudaMemcpyToArray(first, 8, 0, Pointer.to(counting(8)), 32, cudaMemcpyHostToDevice);
        cudaMemcpyToArrayAsync(first, 0, 0, Pointer.to(new int[] {-1}), 4, cudaMemcpyHostToDevice, null);
        assertArrayEquals(new int[] {-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0}, read(first, 3, 4));
        cudaMemcpyArrayToArray(second, 0, 0, first, 4, 1, 24, cudaMemcpyDeviceToDevice);
        int[] result = new int[6];
        cudaMemcpyFromArray(Pointer.to(result), second, 4, 0, 20, cudaMemcpyDeviceToHost);
        cudaMemcpyFromArrayAsync(Pointer.to(result).withByteOffset(20), second, 0, 0, 4, cudaMemcpyDeviceToHost, null);
        assertArrayEquals(new int[] {4, 5, 6, 7, 8, 3}, result);
    }

    @Test
    void aBoxInAnArrayIsMeasuredInElements() {
        cudaMemcpy3DParms up = new cudaMemcpy3DParms();
        up.extent = new cudaExtent(2, 2, 2);
        cudaMalloc3DArray(up.dstArray, ints(), up.extent);
        up.srcPtr = pitched(Pointer.to(counting(8)), 8, 2);
        up.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3D(up);
        int[] result = new int[2];
        cudaMemcpy3DParms down = new cudaMemcpy3DParms();
        down.srcArray = up.dstArray;
        down.srcPos = new cudaPos(1, 0, 1);
        down.dstPtr = pitched(Pointer.to(result), 4, 2);
        down.extent = new cudaExtent(1, 2, 1);
        down.kind = cudaMemcpyDeviceToHost;
        cudaMemcpy3D(down);
        assertArrayEquals(new int[] {6, 8}, result);
        up.srcPtr.ptr = Pointer.to(new int[7]);
        assertRefused(IllegalArgumentException.class, "cudaMemcpy3D: p.srcPtr.ptr needs 32 bytes but has 28",
                () -> cudaMemcpy3D(up));
    }

    @Test
    void theLevelsOfAMipmapEndWithIt() {
        cudaMipmappedArray mipmap = mipmap(8, 0);
        cudaArray level = filled(new cudaArray(), it -> cudaGetMipmappedArrayLevel(it, mipmap, 1));
        assertEquals(4, filled(new cudaExtent(), it -> cudaArrayGetInfo(null, it, null, level)).width);
        cudaFreeMipmappedArray(mipmap);
        assertThrows(IllegalStateException.class, () -> read(level, 4, 4));
    }

    @Test
    void sparseAndDeferredArraysTellTheirNeeds() {
        int deferred = JCudaDriver.CUDA_ARRAY3D_DEFERRED_MAPPING;
        cudaArrayMemoryRequirements needs = new cudaArrayMemoryRequirements();
        cudaArrayGetMemoryRequirements(needs, array(512, 512, deferred), 0);
        long oneLevel = needs.size;
        assertTrue(oneLevel >= 1 << 20 && needs.alignment > 0, needs.toString());
        cudaMipmappedArrayGetMemoryRequirements(needs, mipmap(512, deferred), 0);
        assertTrue(needs.size > oneLevel, needs.toString());
        for (cudaArraySparseProperties sparse : Arrays.asList(
                filled(new cudaArraySparseProperties(),
                        it -> cudaArrayGetSparseProperties(it, array(512, 512, cudaArraySparse))),
                filled(new cudaArraySparseProperties(),
                        it -> cudaMipmappedArrayGetSparseProperties(it, mipmap(512, cudaArraySparse))))) {
            assertEquals(1 << 16, 4 * sparse.tileExtent.width * sparse.tileExtent.height * sparse.tileExtent.depth);
        }
    }

    @Test
    void theChromaPlaneOfAVideoFrameIsHalfAsWide() {
        cudaArray frame = filled(new cudaArray(), it -> cudaMallocArray(it,
                cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKind.cudaChannelFormatKindNV12), 64, 32,
                JCudaDriver.CUDA_ARRAY3D_VIDEO_ENCODE_DECODE));
        cudaArray chroma = filled(new cudaArray(), it -> cudaArrayGetPlane(it, frame, 1));
        assertEquals(32, filled(new cudaExtent(), it -> cudaArrayGetInfo(null, it, null, chroma)).width);
    }

    @Test
    void aKernelReadsATexture() {
        cudaResourceDesc resource = resource(array(3, 2, 0));
        write(resource.array_array, counting(6), 3);
        cudaTextureDesc sampling = new cudaTextureDesc();
        Arrays.fill(sampling.addressMode, cudaTextureAddressMode.cudaAddressModeClamp);
        cudaResourceViewDesc view = new cudaResourceViewDesc();
        view.format = cudaResourceViewFormat.cudaResViewFormatSignedInt1;
        view.width = 3;
        view.height = 2;
        cudaTextureObject texture = new cudaTextureObject();
        cudaCreateTextureObject(texture, resource, sampling, view);
        Pointer out = upload(new int[4]);
        Kernels.run(Kernels.function(KERNELS, "sample"), 1, 4, texture, out);
        assertArrayEquals(new int[] {4, 5, 6, 6}, download(out, 4));
        assertEquals(resource.array_array,
                filled(new cudaResourceDesc(), it -> cudaGetTextureObjectResourceDesc(it, texture)).array_array);
        assertArrayEquals(sampling.addressMode,
                filled(new cudaTextureDesc(), it -> cudaGetTextureObjectTextureDesc(it, texture)).addressMode);
        assertEquals(view.toString(),
                filled(new cudaResourceViewDesc(), it -> cudaGetTextureObjectResourceViewDesc(it, texture)).toString());
        cudaDestroyTextureObject(texture);
        assertThrows(IllegalStateException.class, () -> cudaGetTextureObjectResourceDesc(resource, texture));
        assertTrue(longOf(it -> cudaDeviceGetTexture1DLinearMaxWidth(it, ints(), 0)) >= 1 << 27);
    }

    @Test
    void aKernelWritesASurface() {
        cudaResourceDesc resource = resource(array(2, 1, cudaArraySurfaceLoadStore));
        write(resource.array_array, counting(2), 2);
        cudaSurfaceObject surface = filled(new cudaSurfaceObject(), it -> cudaCreateSurfaceObject(it, resource));
        Kernels.run(Kernels.function(KERNELS, "store"), 1, 1, surface);
        assertArrayEquals(new int[] {1, -5}, read(
                filled(new cudaResourceDesc(), it -> cudaGetSurfaceObjectResourceDesc(it, surface)).array_array, 2, 1));
        cudaDestroySurfaceObject(surface);
        assertThrows(IllegalStateException.class, () -> cudaDestroySurfaceObject(surface));
    }

    private static cudaArray array(int width, int height, int flags) {
        return filled(new cudaArray(), it -> cudaMallocArray(it, ints(), width, height, flags));
    }

    private static cudaMipmappedArray mipmap(int side, int flags) {
        return filled(new cudaMipmappedArray(),
                it -> cudaMallocMipmappedArray(it, ints(), new cudaExtent(side, side, 0), 3, flags));
    }

    private static cudaResourceDesc resource(cudaArray array) {
        return filled(new cudaResourceDesc(), it -> it.array_array = array);
    }
}
