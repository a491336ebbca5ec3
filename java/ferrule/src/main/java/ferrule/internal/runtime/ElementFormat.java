package ferrule.internal.runtime;

import static jcuda.driver.CUarray_format.*;
import static jcuda.runtime.cudaChannelFormatKind.*;

import ferrule.internal.core.Check;
import java.util.ArrayList;
import java.util.List;
import jcuda.driver.CUDA_ARRAY3D_DESCRIPTOR;
import jcuda.driver.CUarray_format;
import jcuda.runtime.cudaChannelFormatDesc;
import jcuda.runtime.cudaError;

/** A format of array elements, as the runtime describes it and as the driver does. */
public final class ElementFormat {
    private static final List<ElementFormat> ALL = new ArrayList<>();
    /** A compressed block is this many elements wide and high. */
    private static final int BLOCK = 4;

    static {
        for (int channels = 1; channels <= 4; channels *= 2) {
            add(cudaChannelFormatKindUnsigned, 8, channels, CU_AD_FORMAT_UNSIGNED_INT8, 0);
            add(cudaChannelFormatKindUnsigned, 16, channels, CU_AD_FORMAT_UNSIGNED_INT16, 0);
            add(cudaChannelFormatKindUnsigned, 32, channels, CU_AD_FORMAT_UNSIGNED_INT32, 0);
            add(cudaChannelFormatKindSigned, 8, channels, CU_AD_FORMAT_SIGNED_INT8, 0);
            add(cudaChannelFormatKindSigned, 16, channels, CU_AD_FORMAT_SIGNED_INT16, 0);
            add(cudaChannelFormatKindSigned, 32, channels, CU_AD_FORMAT_SIGNED_INT32, 0);
            add(cudaChannelFormatKindFloat, 16, channels, CU_AD_FORMAT_HALF, 0);
            add(cudaChannelFormatKindFloat, 32, channels, CU_AD_FORMAT_FLOAT, 0);
            // Both APIs number the forms with one, two and four channels in a row.
            int step = channels / 2;
            add(cudaChannelFormatKindUnsignedNormalized8X1 + step, 8, channels, CU_AD_FORMAT_UNORM_INT8X1 + step, 0);
            add(cudaChannelFormatKindUnsignedNormalized16X1 + step, 16, channels, CU_AD_FORMAT_UNORM_INT16X1 + step, 0);
            add(cudaChannelFormatKindSignedNormalized8X1 + step, 8, channels, CU_AD_FORMAT_SNORM_INT8X1 + step, 0);
            add(cudaChannelFormatKindSignedNormalized16X1 + step, 16, channels, CU_AD_FORMAT_SNORM_INT16X1 + step, 0);
        }
        add(cudaChannelFormatKindNV12, 8, 3, CU_AD_FORMAT_NV12, 0);
        add(cudaChannelFormatKindUnsignedBlockCompressed1, 8, 4, CU_AD_FORMAT_BC1_UNORM, 8);
        add(cudaChannelFormatKindUnsignedBlockCompressed1SRGB, 8, 4, CU_AD_FORMAT_BC1_UNORM_SRGB, 8);
        add(cudaChannelFormatKindUnsignedBlockCompressed2, 8, 4, CU_AD_FORMAT_BC2_UNORM, 16);
        add(cudaChannelFormatKindUnsignedBlockCompressed2SRGB, 8, 4, CU_AD_FORMAT_BC2_UNORM_SRGB, 16);
        add(cudaChannelFormatKindUnsignedBlockCompressed3, 8, 4, CU_AD_FORMAT_BC3_UNORM, 16);
        add(cudaChannelFormatKindUnsignedBlockCompressed3SRGB, 8, 4, CU_AD_FORMAT_BC3_UNORM_SRGB, 16);
        add(cudaChannelFormatKindUnsignedBlockCompressed4, 8, 1, CU_AD_FORMAT_BC4_UNORM, 8);
        add(cudaChannelFormatKindSignedBlockCompressed4, 8, 1, CU_AD_FORMAT_BC4_SNORM, 8);
        add(cudaChannelFormatKindUnsignedBlockCompressed5, 8, 2, CU_AD_FORMAT_BC5_UNORM, 16);
        add(cudaChannelFormatKindSignedBlockCompressed5, 8, 2, CU_AD_FORMAT_BC5_SNORM, 16);
        add(cudaChannelFormatKindUnsignedBlockCompressed6H, 16, 3, CU_AD_FORMAT_BC6H_UF16, 16);
        add(cudaChannelFormatKindSignedBlockCompressed6H, 16, 3, CU_AD_FORMAT_BC6H_SF16, 16);
        add(cudaChannelFormatKindUnsignedBlockCompressed7, 8, 4, CU_AD_FORMAT_BC7_UNORM, 16);
        add(cudaChannelFormatKindUnsignedBlockCompressed7SRGB, 8, 4, CU_AD_FORMAT_BC7_UNORM_SRGB, 16);
    }

    final int kind;
    final int bits;
    final int channels;
    final int driverFormat;
    /** 0 unless the format is compressed. */
    private final int blockBytes;

    private ElementFormat(int kind, int bits, int channels, int driverFormat, int blockBytes) {
        this.kind = kind;
        this.bits = bits;
        this.channels = channels;
        this.driverFormat = driverFormat;
        this.blockBytes = blockBytes;
    }

    private static void add(int kind, int bits, int channels, int driverFormat, int blockBytes) {
        ALL.add(new ElementFormat(kind, bits, channels, driverFormat, blockBytes));
    }

    /** Null if there is no such format. */
    public static ElementFormat of(cudaChannelFormatDesc desc) {
        for (ElementFormat format : ALL) {
            if (format.kind == desc.f && format.bits == desc.x && format.bitsOf(1) == desc.y
                    && format.bitsOf(2) == desc.z && format.bitsOf(3) == desc.w) {
                return format;
            }
        }
        return null;
    }

    /** Null if the runtime has no name for the format. */
    public static ElementFormat of(int driverFormat, int channels) {
        for (ElementFormat format : ALL) {
            if (format.driverFormat == driverFormat && format.channels == channels) {
                return format;
            }
        }
        return null;
    }

    public static ElementFormat of(CUDA_ARRAY3D_DESCRIPTOR descriptor) {
        return of(descriptor.Format, descriptor.NumChannels);
    }

    static int refuse(cudaChannelFormatDesc desc) {
        return Arguments.refuse(cudaError.cudaErrorInvalidChannelDescriptor, "The format is " + desc
                + ". Plain formats have 1, 2 or 4 channels of the same 8, 16 or 32 bits, and floats have 16 or 32.");
    }

    static int refuse(int driverFormat) {
        return Arguments.refuse(cudaError.cudaErrorInvalidChannelDescriptor,
                "The runtime API has no name for " + CUarray_format.stringFor(driverFormat) + ".");
    }

    private int bitsOf(int channel) {
        return channel < channels ? bits : 0;
    }

    cudaChannelFormatDesc describeIn(cudaChannelFormatDesc desc) {
        desc.x = bits;
        desc.y = bitsOf(1);
        desc.z = bitsOf(2);
        desc.w = bitsOf(3);
        desc.f = kind;
        return desc;
    }

    boolean isInteger() {
        return kind == cudaChannelFormatKindSigned || kind == cudaChannelFormatKindUnsigned;
    }

    /** Whether the elements stand for fractions, whatever the texture says. */
    boolean isNormalized() {
        return kind >= cudaChannelFormatKindUnsignedNormalized8X1
                && kind != cudaChannelFormatKindUnsignedBlockCompressed6H
                && kind != cudaChannelFormatKindSignedBlockCompressed6H;
    }

    /** The bytes that so many elements of a row take. */
    public long bytes(long elements) {
        return blockBytes == 0 ? Check.times(elements, bits / 8 * channels) : Check.times(rows(elements), blockBytes);
    }

    /** The rows in memory that so many rows of elements take. */
    public long rows(long elements) {
        return blockBytes == 0 || elements <= 0 ? elements : (elements - 1) / BLOCK + 1;
    }
}
