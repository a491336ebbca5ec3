package ferrule.internal.runtime;

import static jcuda.runtime.cudaResourceType.*;

import ferrule.internal.core.Check;
import ferrule.internal.driver.allocation.ArrayCalls;
import ferrule.internal.lifetime.Handles;
import jcuda.Pointer;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUarray;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaMipmappedArray;
import jcuda.runtime.cudaResourceDesc;

/** Translates the description of the memory behind a texture or surface. Each method returns a status. */
final class TextureResources {
    private TextureResources() {
    }

    static int toDriver(CUDA_RESOURCE_DESC to, cudaResourceDesc from, String function) {
        to.resType = Check.required(from, function, "pResDesc").resType;
        switch (from.resType) {
            case cudaResourceTypeArray:
                Arguments.handle(from.array_array, to.array_hArray, function, "pResDesc.array_array");
                return Handles.value(from.array_array) != 0 ? 0 : Arguments.refuseNullHandle("pResDesc.array_array");
            case cudaResourceTypeMipmappedArray:
                Arguments.handle(from.mipmap_mipmap, to.mipmap_hMipmappedArray, function, "pResDesc.mipmap_mipmap");
                return Handles.value(from.mipmap_mipmap) != 0 ? 0
                        : Arguments.refuseNullHandle("pResDesc.mipmap_mipmap");
            case cudaResourceTypeLinear:
                return linearToDriver(to, from, function);
            case cudaResourceTypePitch2D:
                return pitchedToDriver(to, from, function);
            default:
                return Arguments.refuse(cudaError.cudaErrorInvalidValue,
                        "pResDesc.resType is " + from.resType + ", which is no cudaResourceType.");
        }
    }

    private static int linearToDriver(CUDA_RESOURCE_DESC to, cudaResourceDesc from, String function) {
        to.linear_devPtr = Arguments.devicePointer(from.linear_devPtr, function, "pResDesc.linear_devPtr");
        to.linear_sizeInBytes = Check.size(from.linear_sizeInBytes, function, "pResDesc.linear_sizeInBytes");
        ElementFormat format = ElementFormat.of(Check.required(from.linear_desc, function, "pResDesc.linear_desc"));
        if (format == null) {
            return ElementFormat.refuse(from.linear_desc);
        }
        to.linear_format = format.driverFormat;
        to.linear_numChannels = format.channels;
        return 0;
    }

    private static int pitchedToDriver(CUDA_RESOURCE_DESC to, cudaResourceDesc from, String function) {
        to.pitch2D_devPtr = Arguments.devicePointer(from.pitch2D_devPtr, function, "pResDesc.pitch2D_devPtr");
        to.pitch2D_width = Check.size(from.pitch2D_width, function, "pResDesc.pitch2D_width");
        to.pitch2D_height = Check.size(from.pitch2D_height, function, "pResDesc.pitch2D_height");
        to.pitch2D_pitchInBytes = Check.size(from.pitch2D_pitchInBytes, function, "pResDesc.pitch2D_pitchInBytes");
        ElementFormat format = ElementFormat.of(Check.required(from.pitch2D_desc, function, "pResDesc.pitch2D_desc"));
        if (format == null) {
            return ElementFormat.refuse(from.pitch2D_desc);
        }
        to.pitch2D_format = format.driverFormat;
        to.pitch2D_numChannels = format.channels;
        return 0;
    }

    static int fromDriver(cudaResourceDesc to, CUDA_RESOURCE_DESC from) {
        to.resType = from.resType;
        to.array_array = new cudaArray(from.array_hArray);
        to.mipmap_mipmap = Handles.copy(from.mipmap_hMipmappedArray, new cudaMipmappedArray());
        to.linear_devPtr = Handles.copy(from.linear_devPtr, new Pointer());
        to.linear_sizeInBytes = from.linear_sizeInBytes;
        to.pitch2D_devPtr = Handles.copy(from.pitch2D_devPtr, new Pointer());
        to.pitch2D_width = from.pitch2D_width;
        to.pitch2D_height = from.pitch2D_height;
        to.pitch2D_pitchInBytes = from.pitch2D_pitchInBytes;
        to.linear_desc = new cudaChannelFormatDesc();
        to.pitch2D_desc = new cudaChannelFormatDesc();
        if (from.resType == cudaResourceTypeLinear || from.resType == cudaResourceTypePitch2D) {
            ElementFormat format = formatOf(from);
            if (format == null) {
                return ElementFormat.refuse(
                        from.resType == cudaResourceTypeLinear ? from.linear_format : from.pitch2D_format);
            }
            format.describeIn(from.resType == cudaResourceTypeLinear ? to.linear_desc : to.pitch2D_desc);
        }
        return 0;
    }

    /** The format of the elements; null if it cannot be found, which the driver then reports. */
    static ElementFormat formatOf(CUDA_RESOURCE_DESC resource) {
        if (resource.resType == cudaResourceTypeLinear) {
            return ElementFormat.of(resource.linear_format, resource.linear_numChannels);
        }
        if (resource.resType == cudaResourceTypePitch2D) {
            return ElementFormat.of(resource.pitch2D_format, resource.pitch2D_numChannels);
        }
        CUarray array = resource.array_hArray;
        if (resource.resType == cudaResourceTypeMipmappedArray) {
            array = new CUarray();
            ArrayCalls.cuMipmappedArrayGetLevel(array, resource.mipmap_hMipmappedArray, 0);
        }
        CUDA_ARRAY3D_DESCRIPTOR descriptor = new CUDA_ARRAY3D_DESCRIPTOR();
        return ArrayCalls.cuArray3DGetDescriptor(descriptor, array) == 0 ? ElementFormat.of(descriptor) : null;
    }
}
