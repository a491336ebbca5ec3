package ferrule.driver;

import static jcuda.driver.CUmemAttach_flags.*;
import static jcuda.driver.CUmemLocationType.*;
import static jcuda.driver.CUmemorytype.*;
import static jcuda.driver.JCudaDriver.*;

import ferrule.testing.Cleanup;
import ferrule.testing.TestDevice;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_MEMCPY2D;
import jcuda.driver.CUarray;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUlaunchAttribute;
import jcuda.driver.CUlaunchConfig;
import jcuda.driver.CUmemLocation;
import jcuda.driver.CUmipmappedArray;

/** Driver objects that several test classes need. Each is released after the test. */
final class Fixtures {
    private Fixtures() {
    }

    static CUdeviceptr managed(long bytes) {
        CUdeviceptr memory = new CUdeviceptr();
        cuMemAllocManaged(memory, bytes, CU_MEM_ATTACH_GLOBAL);
        Cleanup.afterTest(() -> cuMemFree(memory));
        return memory;
    }

    /** A second context on the device. It is not current. */
    static CUcontext otherContext(int flags) {
        CUcontext context = new CUcontext();
        cuCtxCreate(context, flags, TestDevice.device());
        cuCtxPopCurrent(new CUcontext());
        Cleanup.afterTest(() -> cuCtxDestroy(context));
        return context;
    }

    static CUmemLocation deviceLocation() {
        return new CUmemLocation(CU_MEM_LOCATION_TYPE_DEVICE, 0);
    }

    /** A launch of so many blocks of one thread. */
    static CUlaunchConfig launchConfig(int blocks, CUlaunchAttribute... attributes) {
        CUlaunchConfig config = new CUlaunchConfig();
        config.gridDimX = blocks;
        config.gridDimY = 1;
        config.gridDimZ = 1;
        config.blockDimX = 1;
        config.blockDimY = 1;
        config.blockDimZ = 1;
        config.attrs = attributes;
        config.numAttrs = attributes.length;
        return config;
    }

    /** Describes an array with one channel. */
    static CUDA_ARRAY3D_DESCRIPTOR shape(int format, int width, int height, int depth, int flags) {
        CUDA_ARRAY3D_DESCRIPTOR shape = new CUDA_ARRAY3D_DESCRIPTOR();
        shape.Format = format;
        shape.NumChannels = 1;
        shape.Width = width;
        shape.Height = height;
        shape.Depth = depth;
        shape.Flags = flags;
        return shape;
    }

    static CUarray array(CUDA_ARRAY3D_DESCRIPTOR shape) {
        CUarray array = new CUarray();
        cuArray3DCreate(array, shape);
        Cleanup.afterTest(() -> cuArrayDestroy(array));
        return array;
    }

    static CUmipmappedArray mipmap(CUDA_ARRAY3D_DESCRIPTOR shape, int levels) {
        CUmipmappedArray mipmap = new CUmipmappedArray();
        cuMipmappedArrayCreate(mipmap, shape, levels);
        Cleanup.afterTest(() -> cuMipmappedArrayDestroy(mipmap));
        return mipmap;
    }

    static CUarray level(CUmipmappedArray mipmap, int level) {
        CUarray array = new CUarray();
        cuMipmappedArrayGetLevel(array, mipmap, level);
        return array;
    }

    /** Fills a two-dimensional array of four-byte elements. */
    static void write(CUarray array, Pointer values, int width, int height) {
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcMemoryType = CU_MEMORYTYPE_HOST;
        copy.srcHost = values;
        copy.srcPitch = width * 4L;
        copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
        copy.dstArray = array;
        copy.WidthInBytes = width * 4L;
        copy.Height = height;
        cuMemcpy2D(copy);
    }

    static int[] read(CUarray array, int width, int height) {
        int[] values = new int[width * height];
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
        copy.srcArray = array;
        copy.dstMemoryType = CU_MEMORYTYPE_HOST;
        copy.dstHost = Pointer.to(values);
        copy.dstPitch = width * 4L;
        copy.WidthInBytes = width * 4L;
        copy.Height = height;
        cuMemcpy2D(copy);
        return values;
    }

    /** 0, 1, 2 and so on. */
    static int[] counting(int count) {
        return IntStream.range(0, count).toArray();
    }
}
