package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static jcuda.driver.CUaddress_mode.*;
import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUfilter_mode.*;
import static jcuda.driver.CUresourceViewFormat.*;
import static jcuda.driver.CUresourcetype.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.Kernels;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUDA_RESOURCE_VIEW_DESC;
import jcuda.driver.CUDA_TEXTURE_DESC;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUsurfObject;
import jcuda.driver.CUtexObject;
import org.junit.jupiter.api.Test;

@WithContext
@NeedsGpu("textures and surfaces")
class TextureObjectTest {
    private static final float[] IMAGE = {0, 10, 20, 30, 40, 50, 60, 70};
    private static final String SOURCE = String.join("\n",
            "extern \"C\" __global__ void sample(float *out, cudaTextureObject_t image, float x, float y) {",
            "    *out = tex2D<float>(image, x, y);",
            "}",
            "extern \"C\" __global__ void sample_level(float *out, cudaTextureObject_t image, float level) {",
            "    *out = tex2DLod<float>(image, 0.5f, 0.5f, level);",
            "}",
            "extern \"C\" __global__ void fetch(float *out, cudaTextureObject_t image, int i) {",
            "    *out = tex1Dfetch<float>(image, i);",
            "}",
            "extern \"C\" __global__ void paint(cudaSurfaceObject_t canvas) {",
            "    surf2Dwrite<int>(blockIdx.x * blockDim.x + threadIdx.x, canvas, threadIdx.x * 4, blockIdx.x);",
            "}");

    @Test
    void anArrayIsInterpolatedAndBordered() {
        CUarray array = Fixtures.array(Fixtures.shape(CU_AD_FORMAT_FLOAT, 4, 2, 0, 0));
        Fixtures.write(array, Pointer.to(IMAGE), 4, 2);
        CUDA_TEXTURE_DESC sampling = new CUDA_TEXTURE_DESC();
        sampling.filterMode = CU_TR_FILTER_MODE_LINEAR;
        sampling.addressMode[0] = CU_TR_ADDRESS_MODE_BORDER;
        sampling.addressMode[1] = CU_TR_ADDRESS_MODE_CLAMP;
        sampling.borderColor = new float[] {-5, 1, 2, 3};
        CUDA_RESOURCE_VIEW_DESC view = new CUDA_RESOURCE_VIEW_DESC();
        view.format = CU_RES_VIEW_FORMAT_FLOAT_1X32;
        view.width = 4;
        view.height = 2;

        CUtexObject texture = texture(resource(array), sampling, view);

        assertEquals(15, run("sample", texture, 2f, 0.5f));
        assertEquals(50, run("sample", texture, 1.5f, 9f));
        assertEquals(-5, run("sample", texture, 9f, 0.5f));
        assertEquals(array, resourceOf(texture).array_hArray);
        CUDA_TEXTURE_DESC read = filled(new CUDA_TEXTURE_DESC(), desc -> cuTexObjectGetTextureDesc(desc, texture));
        assertArrayEquals(sampling.addressMode, read.addressMode);
        assertEquals(CU_TR_FILTER_MODE_LINEAR, read.filterMode);
        assertEquals(view.toString(), filled(new CUDA_RESOURCE_VIEW_DESC(),
                desc -> cuTexObjectGetResourceViewDesc(desc, texture)).toString());
    }

    @Test
    void linearMemoryIsFetched() {
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.linear_devPtr = DeviceData.upload(IMAGE);
        resource.linear_format = CU_AD_FORMAT_FLOAT;
        resource.linear_numChannels = 1;
        resource.linear_sizeInBytes = IMAGE.length * Sizeof.FLOAT;

        CUtexObject texture = texture(resource, new CUDA_TEXTURE_DESC(), null);

        assertEquals(60, run("fetch", texture, 6));
        assertEquals(resource.linear_devPtr, resourceOf(texture).linear_devPtr);
        assertEquals(resource.linear_sizeInBytes, resourceOf(texture).linear_sizeInBytes);
    }

    @Test
    void pitchedMemoryIsSampled() {
        float[] rows = new float[256];
        rows[128 + 3] = 77;
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        resource.resType = CU_RESOURCE_TYPE_PITCH2D;
        resource.pitch2D_devPtr = DeviceData.upload(rows);
        resource.pitch2D_format = CU_AD_FORMAT_FLOAT;
        resource.pitch2D_numChannels = 1;
        resource.pitch2D_width = 4;
        resource.pitch2D_height = 2;
        resource.pitch2D_pitchInBytes = 512;

        CUtexObject texture = texture(resource, new CUDA_TEXTURE_DESC(), null);

        assertEquals(77, run("sample", texture, 3.5f, 1.5f));
        assertEquals(512, resourceOf(texture).pitch2D_pitchInBytes);
    }

    @Test
    void mipmapLevelsAreBlended() {
        CUmipmappedArray mipmap = Fixtures.mipmap(Fixtures.shape(CU_AD_FORMAT_FLOAT, 2, 2, 0, 0), 2);
        Fixtures.write(Fixtures.level(mipmap, 0), Pointer.to(new float[] {10, 10, 10, 10}), 2, 2);
        Fixtures.write(Fixtures.level(mipmap, 1), Pointer.to(new float[] {30}), 1, 1);
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
        resource.mipmap_hMipmappedArray = mipmap;
        CUDA_TEXTURE_DESC sampling = new CUDA_TEXTURE_DESC();
        sampling.flags = CU_TRSF_NORMALIZED_COORDINATES;
        sampling.mipmapFilterMode = CU_TR_FILTER_MODE_LINEAR;
        sampling.maxMipmapLevelClamp = 1;

        CUtexObject texture = texture(resource, sampling, null);

        assertEquals(30, run("sample_level", texture, 1f));
        assertEquals(20, run("sample_level", texture, 0.5f), 0.5);
    }

    @Test
    void aKernelPaintsASurface() {
        CUarray array = Fixtures.array(Fixtures.shape(CU_AD_FORMAT_SIGNED_INT32, 4, 3, 0, CUDA_ARRAY3D_SURFACE_LDST));
        CUsurfObject surface = filled(new CUsurfObject(), created -> cuSurfObjectCreate(created, resource(array)));
        Cleanup.afterTest(() -> cuSurfObjectDestroy(surface));

        Kernels.run(Kernels.function(SOURCE, "paint"), 3, 4, surface);

        assertArrayEquals(Fixtures.counting(12), Fixtures.read(array, 4, 3));
        assertEquals(array,
                filled(new CUDA_RESOURCE_DESC(), desc -> cuSurfObjectGetResourceDesc(desc, surface)).array_hArray);
    }

    private static CUDA_RESOURCE_DESC resource(CUarray array) {
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.array_hArray = array;
        return resource;
    }

    private static CUDA_RESOURCE_DESC resourceOf(CUtexObject texture) {
        return filled(new CUDA_RESOURCE_DESC(), desc -> cuTexObjectGetResourceDesc(desc, texture));
    }

    private static CUtexObject texture(
            CUDA_RESOURCE_DESC resource, CUDA_TEXTURE_DESC sampling, CUDA_RESOURCE_VIEW_DESC view) {
        CUtexObject texture = filled(new CUtexObject(), made -> cuTexObjectCreate(made, resource, sampling, view));
        Cleanup.afterTest(() -> cuTexObjectDestroy(texture));
        return texture;
    }

    private static float run(String kernel, Object... arguments) {
        CUdeviceptr out = DeviceData.zeros(Sizeof.FLOAT);
        Kernels.run(Kernels.function(SOURCE, kernel), 1, 1,
                Stream.concat(Stream.of(out), Stream.of(arguments)).toArray());
        return DeviceData.floats(out, 1)[0];
    }
}
