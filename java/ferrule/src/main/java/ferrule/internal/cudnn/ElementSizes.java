package ferrule.internal.cudnn;

import static jcuda.jcudnn.cudnnDataType.*;

/** The sizes of cuDNN's data types. */
public final class ElementSizes {
    private ElementSizes() {
    }

    /** Of one number in a tensor; 0 for a type that is unknown, or that packs several into a byte. */
    public static int of(int dataType) {
        switch (dataType) {
            case CUDNN_DATA_DOUBLE:
            case CUDNN_DATA_INT64:
                return 8;
            case CUDNN_DATA_FLOAT:
            case CUDNN_DATA_INT32:
                return 4;
            case CUDNN_DATA_HALF:
            case CUDNN_DATA_BFLOAT16:
                return 2;
            case CUDNN_DATA_INT8:
            case CUDNN_DATA_UINT8:
            case CUDNN_DATA_FP8_E4M3:
            case CUDNN_DATA_FP8_E5M2:
                return 1;
            default:
                return isVector(dataType) ? 1 : 0;
        }
    }

    /** Of one value in host memory, as far as it is known. */
    static int ofValue(int dataType) {
        return Math.max(1, of(dataType));
    }

    /** The dimensions of such a tensor count numbers, but its strides count vectors. */
    @SuppressWarnings("deprecation")
    public static boolean isVector(int dataType) {
        return dataType == CUDNN_DATA_INT8x4 || dataType == CUDNN_DATA_UINT8x4 || dataType == CUDNN_DATA_INT8x32;
    }
}
