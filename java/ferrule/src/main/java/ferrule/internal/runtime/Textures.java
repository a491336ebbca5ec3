package ferrule.internal.runtime;

import static jcuda.driver.JCudaDriver.*;
import static jcuda.runtime.cudaError.*;
import static jcuda.runtime.cudaTextureReadMode.*;

import ferrule.internal.core.Check;
import ferrule.internal.driver.context.DeviceCalls;
import ferrule.internal.driver.interop.TextureCalls;
import ferrule.internal.lifetime.Handles;
import java.util.Arrays;
import jcuda.driver.CUDA_RESOURCE_DESC;
import jcuda.driver.CUDA_RESOURCE_VIEW_DESC;
import jcuda.driver.CUDA_TEXTURE_DESC;
import jcuda.driver.CUsurfObject;
import jcuda.driver.CUtexObject;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaResourceDesc;
import jcuda.runtime.cudaResourceViewDesc;
import jcuda.runtime.cudaSurfaceObject;
import jcuda.runtime.cudaTextureDesc;
import jcuda.runtime.cudaTextureFilterMode;
import jcuda.runtime.cudaTextureObject;

/** Texture and surface objects. */
public final class Textures {
    private Textures() {
    }

    public static int cudaDeviceGetTexture1DLinearMaxWidth(long[] maxWidth, cudaChannelFormatDesc desc, int device) {
        String function = "cudaDeviceGetTexture1DLinearMaxWidth";
        String name = "maxWidthInElements";
        Check.length(Check.required(maxWidth, function, name).length, 1, function, name);
        ElementFormat format = ElementFormat.of(Check.required(desc, function, "fmtDesc"));
        int status = format == null ? ElementFormat.refuse(desc) : Devices.check(device);
        return status != 0 ? status : DeviceCalls.cuDeviceGetTexture1DLinearMaxWidth(maxWidth, format.driverFormat,
                format.channels, PrimaryContexts.device(device));
    }

    public static int cudaCreateTextureObject(cudaTextureObject texture, cudaResourceDesc memory,
            cudaTextureDesc sampling, cudaResourceViewDesc view) {
        String function = "cudaCreateTextureObject";
        Check.required(texture, function, "pTexObject");
        CUDA_TEXTURE_DESC driverSampling = toDriver(Check.required(sampling, function, "pTexDesc"), function);
        CUDA_RESOURCE_VIEW_DESC driverView = view == null ? null : toDriver(view, function);
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        int status = TextureResources.toDriver(resource, memory, function);
        status = status != 0 ? status : CurrentDevice.enter();
        if (status != 0) {
            return status;
        }
        ElementFormat format = TextureResources.formatOf(resource);
        if (format != null) {
            status = checkReading(format, sampling);
            boolean asIntegers = format.isInteger() && sampling.readMode == cudaReadModeElementType;
            driverSampling.flags |= asIntegers ? CU_TRSF_READ_AS_INTEGER : 0;
        }
        CUtexObject created = new CUtexObject();
        status = status != 0 ? status : TextureCalls.cuTexObjectCreate(created, resource, driverSampling, driverView);
        if (status == 0) {
            Handles.copy(created, texture);
        }
        return status;
    }

    /** The driver would ignore a way of reading that the elements do not allow. */
    private static int checkReading(ElementFormat format, cudaTextureDesc sampling) {
        boolean normalizing = sampling.readMode == cudaReadModeNormalizedFloat;
        if (!format.isInteger()) {
            return normalizing == format.isNormalized() ? 0 : cudaErrorInvalidNormSetting;
        }
        if (normalizing && format.bits < 32) {
            return 0;
        }
        if (sampling.filterMode == cudaTextureFilterMode.cudaFilterModeLinear) {
            return cudaErrorInvalidFilterSetting;
        }
        return normalizing ? cudaErrorInvalidNormSetting : 0;
    }

    private static CUDA_TEXTURE_DESC toDriver(cudaTextureDesc from, String function) {
        String modes = "pTexDesc.addressMode";
        String color = "pTexDesc.borderColor";
        Check.length(Check.required(from.addressMode, function, modes).length, 3, function, modes);
        Check.length(Check.required(from.borderColor, function, color).length, 4, function, color);
        CUDA_TEXTURE_DESC to = new CUDA_TEXTURE_DESC();
        to.addressMode = Arrays.copyOf(from.addressMode, 3);
        to.borderColor = Arrays.copyOf(from.borderColor, 4);
        to.filterMode = from.filterMode;
        to.maxAnisotropy = from.maxAnisotropy;
        to.mipmapFilterMode = from.mipmapFilterMode;
        to.mipmapLevelBias = from.mipmapLevelBias;
        to.minMipmapLevelClamp = from.minMipmapLevelClamp;
        to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
        to.flags = (from.sRGB != 0 ? CU_TRSF_SRGB : 0)
                | (from.normalizedCoords != 0 ? CU_TRSF_NORMALIZED_COORDINATES : 0)
                | (from.disableTrilinearOptimization != 0 ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0)
                | (from.seamlessCubemap != 0 ? CU_TRSF_SEAMLESS_CUBEMAP : 0);
        return to;
    }

    private static CUDA_RESOURCE_VIEW_DESC toDriver(cudaResourceViewDesc from, String function) {
        CUDA_RESOURCE_VIEW_DESC to = new CUDA_RESOURCE_VIEW_DESC();
        to.format = from.format;
        to.width = Check.size(from.width, function, "pResViewDesc.width");
        to.height = Check.size(from.height, function, "pResViewDesc.height");
        to.depth = Check.size(from.depth, function, "pResViewDesc.depth");
        to.firstMipmapLevel = from.firstMipmapLevel;
        to.lastMipmapLevel = from.lastMipmapLevel;
        to.firstLayer = from.firstLayer;
        to.lastLayer = from.lastLayer;
        return to;
    }

    public static int cudaGetTextureObjectResourceDesc(cudaResourceDesc memory, cudaTextureObject texture) {
        String function = "cudaGetTextureObjectResourceDesc";
        Check.required(memory, function, "pResDesc");
        CUtexObject asked = Arguments.handle(texture, new CUtexObject(), function, "texObject");
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        int status = CurrentDevice.enter();
        status = status != 0 ? status : TextureCalls.cuTexObjectGetResourceDesc(resource, asked);
        return status != 0 ? status : TextureResources.fromDriver(memory, resource);
    }

    public static int cudaGetTextureObjectTextureDesc(cudaTextureDesc to, cudaTextureObject texture) {
        String function = "cudaGetTextureObjectTextureDesc";
        Check.required(to, function, "pTexDesc");
        CUtexObject asked = Arguments.handle(texture, new CUtexObject(), function, "texObject");
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        CUDA_TEXTURE_DESC from = new CUDA_TEXTURE_DESC();
        int status = CurrentDevice.enter();
        status = status != 0 ? status : TextureCalls.cuTexObjectGetResourceDesc(resource, asked);
        status = status != 0 ? status : TextureCalls.cuTexObjectGetTextureDesc(from, asked);
        if (status != 0) {
            return status;
        }
        ElementFormat format = TextureResources.formatOf(resource);
        boolean normalized = format != null
                && (format.isNormalized() || format.isInteger() && (from.flags & CU_TRSF_READ_AS_INTEGER) == 0);
        to.readMode = normalized ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
        to.addressMode = from.addressMode;
        to.borderColor = from.borderColor;
        to.filterMode = from.filterMode;
        to.maxAnisotropy = from.maxAnisotropy;
        to.mipmapFilterMode = from.mipmapFilterMode;
        to.mipmapLevelBias = from.mipmapLevelBias;
        to.minMipmapLevelClamp = from.minMipmapLevelClamp;
        to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
        to.sRGB = Integer.signum(from.flags & CU_TRSF_SRGB);
        to.normalizedCoords = Integer.signum(from.flags & CU_TRSF_NORMALIZED_COORDINATES);
        to.disableTrilinearOptimization = Integer.signum(from.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION);
        to.seamlessCubemap = Integer.signum(from.flags & CU_TRSF_SEAMLESS_CUBEMAP);
        return 0;
    }

    public static int cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc to, cudaTextureObject texture) {
        String function = "cudaGetTextureObjectResourceViewDesc";
        Check.required(to, function, "pResViewDesc");
        CUtexObject asked = Arguments.handle(texture, new CUtexObject(), function, "texObject");
        CUDA_RESOURCE_VIEW_DESC from = new CUDA_RESOURCE_VIEW_DESC();
        int status = CurrentDevice.enter();
        status = status != 0 ? status : TextureCalls.cuTexObjectGetResourceViewDesc(from, asked);
        if (status != 0) {
            return status;
        }
        to.format = from.format;
        to.width = from.width;
        to.height = from.height;
        to.depth = from.depth;
        to.firstMipmapLevel = from.firstMipmapLevel;
        to.lastMipmapLevel = from.lastMipmapLevel;
        to.firstLayer = from.firstLayer;
        to.lastLayer = from.lastLayer;
        return 0;
    }

    public static int cudaCreateSurfaceObject(cudaSurfaceObject surface, cudaResourceDesc memory) {
        String function = "cudaCreateSurfaceObject";
        Check.required(surface, function, "pSurfObject");
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        CUsurfObject created = new CUsurfObject();
        int status = TextureResources.toDriver(resource, memory, function);
        status = status != 0 ? status : CurrentDevice.enter();
        status = status != 0 ? status : TextureCalls.cuSurfObjectCreate(created, resource);
        if (status == 0) {
            Handles.copy(created, surface);
        }
        return status;
    }

    public static int cudaGetSurfaceObjectResourceDesc(cudaResourceDesc memory, cudaSurfaceObject surface) {
        String function = "cudaGetSurfaceObjectResourceDesc";
        Check.required(memory, function, "pResDesc");
        CUsurfObject asked = Arguments.handle(surface, new CUsurfObject(), function, "surfObject");
        CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
        int status = CurrentDevice.enter();
        status = status != 0 ? status : TextureCalls.cuSurfObjectGetResourceDesc(resource, asked);
        return status != 0 ? status : TextureResources.fromDriver(memory, resource);
    }
}
