package ferrule.internal.math;

import static jcuda.cudaDataType.*;

/** The sizes of the types that a {@code cudaDataType} names. */
public final class DataTypes {
    private DataTypes() {
    }

    /** In bytes. Types of 8 bits or fewer have 1, and so has an unknown one, which the library will refuse. */
    public static int size(int type) {
        switch (type) {
            case CUDA_C_64F: case CUDA_C_64I: case CUDA_C_64U:
                return 16;
            case CUDA_R_64F: case CUDA_R_64I: case CUDA_R_64U: case CUDA_C_32F: case CUDA_C_32I: case CUDA_C_32U:
                return 8;
            case CUDA_R_32F: case CUDA_R_32I: case CUDA_R_32U:
            case CUDA_C_16F: case CUDA_C_16BF: case CUDA_C_16I: case CUDA_C_16U:
                return 4;
            case CUDA_R_16F: case CUDA_R_16BF: case CUDA_R_16I: case CUDA_R_16U: case CUDA_C_8I: case CUDA_C_8U:
                return 2;
            default:
                return 1;
        }
    }

    /** The size of the type's real part. */
    public static int realSize(int type) {
        return isComplex(type) ? size(type) / 2 : size(type);
    }

    /** Of the floating-point types. */
    public static boolean isComplex(int type) {
        return type == CUDA_C_16F || type == CUDA_C_16BF || type == CUDA_C_32F || type == CUDA_C_64F;
    }
}
