package ferrule.internal.runtime;

import ferrule.internal.core.Check;
import ferrule.internal.driver.allocation.ArrayCalls;
import ferrule.internal.driver.context.DriverErrors;
import ferrule.internal.lifetime.Handles;
import java.util.function.ToIntFunction;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_ARRAY_MEMORY_REQUIREMENTS;
import jcuda.driver.CUDA_ARRAY_SPARSE_PROPERTIES;
import jcuda.driver.CUarray;
import jcuda.driver.CUdevice;
import jcuda.driver.CUmipmappedArray;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaArrayMemoryRequirements;
import jcuda.runtime.cudaArraySparseProperties;
import jcuda.runtime.cudaArraySparseProperties_tileExtent;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMipmappedArray;

/** Allocating and describing CUDA arrays. Their flags are the driver's. */
public final class CudaArrays {
    private CudaArrays() {
    }

    public static cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
        return new cudaChannelFormatDesc(x, y, z, w, kind);
    }

    public static int cudaMallocArray(cudaArray array, cudaChannelFormatDesc desc, long width, long height) {
        return cudaMallocArray(array, desc, width, height, 0);
    }

    public static int cudaMallocArray(cudaArray array, cudaChannelFormatDesc desc, long width, long height, int flags) {
        Check.required(array, "cudaMallocArray", "array");
        return allocate("cudaMallocArray", array, desc, new cudaExtent(width, height, 0), flags);
    }

    public static int cudaMalloc3DArray(cudaArray array, cudaChannelFormatDesc desc, cudaExtent extent) {
        return cudaMalloc3DArray(array, desc, extent, 0);
    }

    public static int cudaMalloc3DArray(cudaArray array, cudaChannelFormatDesc desc, cudaExtent extent, int flags) {
        Check.required(array, "cudaMalloc3DArray", "arrayPtr");
        return allocate("cudaMalloc3DArray", array, desc, extent, flags);
    }

    private static int allocate(String function, cudaArray array, cudaChannelFormatDesc desc, cudaExtent extent,
            int flags) {
        CUarray created = new CUarray();
        int status = create(function, desc, extent, flags, shape -> ArrayCalls.cuArray3DCreate(created, shape));
        Handles.copy(created, array);
        return status;
    }

    public static int cudaMallocMipmappedArray(cudaMipmappedArray array, cudaChannelFormatDesc desc, cudaExtent extent,
            int levels, int flags) {
        String function = "cudaMallocMipmappedArray";
        Check.required(array, function, "mipmappedArray");
        CUmipmappedArray created = new CUmipmappedArray();
        int status = create(function, desc, extent, flags,
                shape -> ArrayCalls.cuMipmappedArrayCreate(created, shape, levels));
        Handles.copy(created, array);
        return status;
    }

    private static int create(String function, cudaChannelFormatDesc desc, cudaExtent extent, int flags,
            ToIntFunction<CUDA_ARRAY3D_DESCRIPTOR> call) {
        ElementFormat format = ElementFormat.of(Check.required(desc, function, "desc"));
        Arguments.extent(extent, function, "extent");
        if (format == null) {
            return ElementFormat.refuse(desc);
        }
        CUDA_ARRAY3D_DESCRIPTOR shape = new CUDA_ARRAY3D_DESCRIPTOR();
        shape.Width = extent.width;
        shape.Height = extent.height;
        shape.Depth = extent.depth;
        shape.Format = format.driverFormat;
        shape.NumChannels = format.channels;
        shape.Flags = flags;
        int status = CurrentDevice.enter();
        if (status == 0) {
            status = call.applyAsInt(shape);
            long rows = Check.times(Math.max(1, format.rows(extent.height)), Math.max(1, extent.depth));
            DriverErrors.noteRequest(status, Check.times(format.bytes(extent.width), rows));
        }
        return status;
    }

    /** After success, {@link ElementFormat#of(CUDA_ARRAY3D_DESCRIPTOR)} knows the descriptor. */
    public static int describe(CUDA_ARRAY3D_DESCRIPTOR descriptor, CUarray array) {
        int status = CurrentDevice.enter();
        if (status == 0) {
            status = ArrayCalls.cuArray3DGetDescriptor(descriptor, array);
        }
        return status != 0 || ElementFormat.of(descriptor) != null ? status : ElementFormat.refuse(descriptor.Format);
    }

    public static int cudaGetChannelDesc(cudaChannelFormatDesc desc, cudaArray array) {
        return info("cudaGetChannelDesc", Check.required(desc, "cudaGetChannelDesc", "desc"), null, null, array);
    }

    public static int cudaArrayGetInfo(cudaChannelFormatDesc desc, cudaExtent extent, int[] flags, cudaArray array) {
        return info("cudaArrayGetInfo", desc, extent, flags, array);
    }

    private static int info(String function, cudaChannelFormatDesc desc, cudaExtent extent, int[] flags,
            cudaArray array) {
        int[] flagsOut = flags == null ? new int[1] : Arguments.output(flags, function, "flags");
        CUDA_ARRAY3D_DESCRIPTOR shape = new CUDA_ARRAY3D_DESCRIPTOR();
        int status = describe(shape, Arguments.handle(array, new CUarray(), function, "array"));
        if (status != 0) {
            return status;
        }
        flagsOut[0] = shape.Flags;
        if (desc != null) {
            ElementFormat.of(shape).describeIn(desc);
        }
        if (extent != null) {
            extent.width = shape.Width;
            extent.height = shape.Height;
            extent.depth = shape.Depth;
        }
        return 0;
    }

    public static int cudaArrayGetMemoryRequirements(cudaArrayMemoryRequirements needs, cudaArray array, int device) {
        String function = "cudaArrayGetMemoryRequirements";
        CUarray asked = Arguments.handle(array, new CUarray(), function, "array");
        return requirements(function, needs,
                found -> ArrayCalls.cuArrayGetMemoryRequirements(found, asked, PrimaryContexts.device(device)));
    }

    public static int cudaMipmappedArrayGetMemoryRequirements(cudaArrayMemoryRequirements needs,
            cudaMipmappedArray mipmap, int device) {
        String function = "cudaMipmappedArrayGetMemoryRequirements";
        CUmipmappedArray asked = Arguments.handle(mipmap, new CUmipmappedArray(), function, "mipmap");
        CUdevice owner = PrimaryContexts.device(device);
        return requirements(function, needs,
                found -> ArrayCalls.cuMipmappedArrayGetMemoryRequirements(found, asked, owner));
    }

    private static int requirements(String function, cudaArrayMemoryRequirements needs,
            ToIntFunction<CUDA_ARRAY_MEMORY_REQUIREMENTS> call) {
        Check.required(needs, function, "memoryRequirements");
        CUDA_ARRAY_MEMORY_REQUIREMENTS found = new CUDA_ARRAY_MEMORY_REQUIREMENTS();
        int status = CurrentDevice.enter();
        status = status != 0 ? status : call.applyAsInt(found);
        needs.size = found.size;
        needs.alignment = found.alignment;
        return status;
    }

    public static int cudaArrayGetSparseProperties(cudaArraySparseProperties properties, cudaArray array) {
        String function = "cudaArrayGetSparseProperties";
        CUarray asked = Arguments.handle(array, new CUarray(), function, "array");
        return sparse(function, properties, found -> ArrayCalls.cuArrayGetSparseProperties(found, asked));
    }

    public static int cudaMipmappedArrayGetSparseProperties(cudaArraySparseProperties properties,
            cudaMipmappedArray mipmap) {
        String function = "cudaMipmappedArrayGetSparseProperties";
        CUmipmappedArray asked = Arguments.handle(mipmap, new CUmipmappedArray(), function, "mipmap");
        return sparse(function, properties, found -> ArrayCalls.cuMipmappedArrayGetSparseProperties(found, asked));
    }

    private static int sparse(String function, cudaArraySparseProperties properties,
            ToIntFunction<CUDA_ARRAY_SPARSE_PROPERTIES> call) {
        Check.required(properties, function, "sparseProperties");
        CUDA_ARRAY_SPARSE_PROPERTIES found = new CUDA_ARRAY_SPARSE_PROPERTIES();
        int status = CurrentDevice.enter();
        status = status != 0 ? status : call.applyAsInt(found);
        properties.tileExtent = new cudaArraySparseProperties_tileExtent();
        properties.tileExtent.width = found.tileExtent.width;
        properties.tileExtent.height = found.tileExtent.height;
        properties.tileExtent.depth = found.tileExtent.depth;
        properties.miptailFirstLevel = found.miptailFirstLevel;
        properties.miptailSize = found.miptailSize;
        properties.flags = found.flags;
        return status;
    }
}
