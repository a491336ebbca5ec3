package ferrule.driver;

import static ferrule.testing.Outputs.filled;
import static ferrule.testing.Statuses.assertFails;
import static jcuda.driver.CUarray_format.*;
import static jcuda.driver.CUmemorytype.*;
import static jcuda.driver.CUresult.*;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import ferrule.testing.NeedsGpu;
import ferrule.testing.TestDevice;
import ferrule.testing.WithContext;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_ARRAY_DESCRIPTOR;
import jcuda.driver.CUDA_ARRAY_MEMORY_REQUIREMENTS;
import jcuda.driver.CUDA_ARRAY_SPARSE_PROPERTIES;
import jcuda.driver.CUDA_MEMCPY3D;
import jcuda.driver.CUarray;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUmipmappedArray;
import jcuda.driver.CUstream;
import org.junit.jupiter.api.Test;

@WithContext
@NeedsGpu("CUDA arrays")
class ArrayTest {
    @Test
    void anArrayKeepsItsDescriptorAndItsContents() {
        CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
        shape.Width = 5;
        shape.Height = 3;
        shape.Format = CU_AD_FORMAT_SIGNED_INT16;
        shape.NumChannels = 2;
        CUarray array = filled(new CUarray(), created -> cuArrayCreate(created, shape));
        Cleanup.afterTest(() -> cuArrayDestroy(array));

        Fixtures.write(array, Pointer.to(Fixtures.counting(15)), 5, 3);

        assertArrayEquals(Fixtures.counting(15), Fixtures.read(array, 5, 3));
        assertEquals(shape.toString(),
                filled(new CUDA_ARRAY_DESCRIPTOR(), read -> cuArrayGetDescriptor(read, array)).toString());
    }

    @Test
    void bytesTravelThroughEveryLinearArrayCopy() {
        CUstream stream = TestDevice.stream();
        CUarray first = Fixtures.array(Fixtures.shape(CU_AD_FORMAT_UNSIGNED_INT8, 256, 0, 0, 0));
        CUarray second = Fixtures.array(Fixtures.shape(CU_AD_FORMAT_UNSIGNED_INT8, 256, 0, 0, 0));
        CUdeviceptr device = DeviceData.zeros(16);
        byte[] data = DeviceData.randomBytes(16);
        byte[] halfway = new byte[16];
        byte[] result = new byte[16];

        cuMemcpyHtoA(first, 16, Pointer.to(data), 16);
        cuMemcpyAtoA(second, 32, first, 16, 16);
        cuMemcpyAtoD(device, second, 32, 16);
        cuMemcpyDtoA(first, 48, device, 16);
        cuMemcpyAtoH(Pointer.to(halfway), first, 48, 16);
        cuMemcpyHtoAAsync(second, 64, Pointer.to(halfway), 16, stream);
        cuMemcpyAtoHAsync(Pointer.to(result), second, 64, 16, stream);
        cuStreamSynchronize(stream);

        assertArrayEquals(data, halfway);
        assertArrayEquals(data, result);
    }

    @Test
    void aSliceIsReadFromAVolume() {
        CUDA_ARRAY3D_DESCRIPTOR shape = Fixtures.shape(CU_AD_FORMAT_SIGNED_INT32, 2, 3, 4, CUDA_ARRAY3D_SURFACE_LDST);
        CUarray volume = Fixtures.array(shape);
        CUDA_MEMCPY3D in = new CUDA_MEMCPY3D();
        in.srcMemoryType = CU_MEMORYTYPE_HOST;
        in.srcHost = Pointer.to(Fixtures.counting(24));
        in.srcPitch = 8;
        in.srcHeight = 3;
        in.dstMemoryType = CU_MEMORYTYPE_ARRAY;
        in.dstArray = volume;
        in.WidthInBytes = 8;
        in.Height = 3;
        in.Depth = 4;
        CUDA_MEMCPY3D out = new CUDA_MEMCPY3D();
        out.srcMemoryType = CU_MEMORYTYPE_ARRAY;
        out.srcArray = volume;
        out.srcZ = 2;
        out.dstMemoryType = CU_MEMORYTYPE_DEVICE;
        out.dstDevice = DeviceData.zeros(24);
        out.dstPitch = 8;
        out.dstHeight = 3;
        out.WidthInBytes = 8;
        out.Height = 3;
        out.Depth = 1;

        cuMemcpy3D(in);
        cuMemcpy3D(out);

        assertArrayEquals(new int[] {12, 13, 14, 15, 16, 17}, DeviceData.ints(out.dstDevice, 6));
        assertEquals(shape.toString(), describe(volume).toString());
    }

    @Test
    void mipmapLevelsHalveInSize() {
        CUmipmappedArray mipmap = Fixtures.mipmap(Fixtures.shape(CU_AD_FORMAT_FLOAT, 64, 32, 0, 0), 3);

        CUDA_ARRAY3D_DESCRIPTOR level = describe(Fixtures.level(mipmap, 2));

        assertArrayEquals(new long[] {16, 8}, new long[] {level.Width, level.Height});
        assertFails(CUDA_ERROR_INVALID_VALUE, () -> Fixtures.level(mipmap, 3));
    }

    @Test
    void theChromaPlaneOfAVideoFrameIsHalfAsLarge() {
        CUDA_ARRAY3D_DESCRIPTOR shape = Fixtures.shape(CU_AD_FORMAT_NV12, 64, 32, 0, CUDA_ARRAY3D_VIDEO_ENCODE_DECODE);
        shape.NumChannels = 3;
        CUarray frame = Fixtures.array(shape);

        CUDA_ARRAY3D_DESCRIPTOR chroma = describe(filled(new CUarray(), plane -> cuArrayGetPlane(plane, frame, 1)));

        assertArrayEquals(new long[] {32, 16, 2}, new long[] {chroma.Width, chroma.Height, chroma.NumChannels});
    }

    @Test
    void aSparseTileHolds64KiB() {
        CUDA_ARRAY3D_DESCRIPTOR shape = Fixtures.shape(CU_AD_FORMAT_FLOAT, 1024, 1024, 0, CUDA_ARRAY3D_SPARSE);
        CUDA_ARRAY_SPARSE_PROPERTIES plain = new CUDA_ARRAY_SPARSE_PROPERTIES();
        CUDA_ARRAY_SPARSE_PROPERTIES mipmapped = new CUDA_ARRAY_SPARSE_PROPERTIES();

        cuArrayGetSparseProperties(plain, Fixtures.array(shape));
        cuMipmappedArrayGetSparseProperties(mipmapped, Fixtures.mipmap(shape, 8));

        assertEquals(1 << 16, plain.tileExtent.width * plain.tileExtent.height * plain.tileExtent.depth * Sizeof.FLOAT);
        assertEquals(plain.tileExtent.toString(), mipmapped.tileExtent.toString());
        assertTrue(mipmapped.miptailFirstLevel > 0 && mipmapped.miptailSize > 0, mipmapped.toString());
    }

    @Test
    void deferredArraysStateTheMemoryTheyNeed() {
        CUDA_ARRAY3D_DESCRIPTOR shape = Fixtures.shape(CU_AD_FORMAT_FLOAT, 512, 512, 0, CUDA_ARRAY3D_DEFERRED_MAPPING);
        CUDA_ARRAY_MEMORY_REQUIREMENTS plain = new CUDA_ARRAY_MEMORY_REQUIREMENTS();
        CUDA_ARRAY_MEMORY_REQUIREMENTS mipmapped = new CUDA_ARRAY_MEMORY_REQUIREMENTS();

        cuArrayGetMemoryRequirements(plain, Fixtures.array(shape), TestDevice.device());
        cuMipmappedArrayGetMemoryRequirements(mipmapped, Fixtures.mipmap(shape, 4), TestDevice.device());

        assertTrue(plain.size >= 512 * 512 * Sizeof.FLOAT, plain.toString());
        assertTrue(mipmapped.size > 512 * 512 * Sizeof.FLOAT, mipmapped.toString());
        assertEquals(1, Long.bitCount(plain.alignment));
    }

    private static CUDA_ARRAY3D_DESCRIPTOR describe(CUarray array) {
        return filled(new CUDA_ARRAY3D_DESCRIPTOR(), shape -> cuArray3DGetDescriptor(shape, array));
    }
}
