package ferrule.internal.cublas;

import static jcuda.cudaDataType.*;
import static jcuda.jcublas.cublasComputeType.*;

import ferrule.internal.core.Check;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.math.DataTypes;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasMath;
import jcuda.jcublas.cublasStatus;

/** The compute types of the {@code GemmEx} functions. */
public final class ComputeTypes {
    private static final int NONE = -1;
    /** The bits of a math mode that are not flags. */
    private static final int MODE_BITS = 0xF;

    private ComputeTypes() {
    }

    /** NVIDIA's header has this function inline, so the library does not export it. */
    public static int cublasMigrateComputeType_new(cublasHandle handle, int dataType, int[] computeType) {
        String function = "cublasMigrateComputeType_new";
        Handles.required(handle, function, "handle");
        Check.length(Check.required(computeType, function, "computeType").length, 1, function, "computeType");
        int[] mode = new int[1];
        int status = HandleCalls.cublasGetMathMode(handle, mode);
        if (status != 0) {
            return status;
        }
        int migrated = computingIn(dataType, (mode[0] & MODE_BITS) == cublasMath.CUBLAS_PEDANTIC_MATH);
        if (migrated == NONE) {
            return cublasStatus.CUBLAS_STATUS_NOT_SUPPORTED;
        }
        computeType[0] = migrated;
        return 0;
    }

    /** The values of the two enums do not overlap, so a {@code cublasComputeType} passes unchanged. */
    static int migrated(cublasHandle handle, int type) {
        int[] migrated = {type};
        if (computingIn(type, false) != NONE) {
            cublasMigrateComputeType_new(handle, type, migrated);
        }
        return migrated[0];
    }

    /** The bytes of {@code alpha}: it has the precision of the computation, and is complex if the result is. */
    static int scalarSize(int computeType, int resultType) {
        int parts = DataTypes.isComplex(resultType) ? 2 : 1;
        int migrated = computingIn(computeType, false);
        switch (migrated == NONE ? computeType : migrated) {
            case CUBLAS_COMPUTE_16F: case CUBLAS_COMPUTE_16F_PEDANTIC:
                return parts * 2;
            case CUBLAS_COMPUTE_64F: case CUBLAS_COMPUTE_64F_PEDANTIC:
                return parts * 8;
            default:
                // The newer types emulate the precision of the result, and scalars have no less than 32 bits.
                return parts * Math.max(4, DataTypes.realSize(resultType));
        }
    }

    private static int computingIn(int dataType, boolean pedantic) {
        switch (dataType) {
            case CUDA_R_16F:
                return pedantic ? CUBLAS_COMPUTE_16F_PEDANTIC : CUBLAS_COMPUTE_16F;
            case CUDA_R_32F: case CUDA_C_32F:
                return pedantic ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
            case CUDA_R_64F: case CUDA_C_64F:
                return pedantic ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
            case CUDA_R_32I:
                return pedantic ? CUBLAS_COMPUTE_32I_PEDANTIC : CUBLAS_COMPUTE_32I;
            default:
                return NONE;
        }
    }
}
