package ferrule.internal.algebra;

import ferrule.internal.objects.Memory;
import ferrule.internal.templates.NumberType;
import jcuda.cudaDataType;

/** A matrix of floating-point numbers. */
public final class Operand {
    final Memory memory;
    final NumberType type;
    final Layout layout;

    public Operand(Memory memory, NumberType type, Layout layout) {
        this.memory = memory;
        this.type = type;
        this.layout = layout;
    }

    int dataType() {
        return type == NumberType.FLOAT ? cudaDataType.CUDA_R_32F : type == NumberType.DOUBLE ? cudaDataType.CUDA_R_64F
                : type == NumberType.FLOAT16 ? cudaDataType.CUDA_R_16F : cudaDataType.CUDA_R_16BF;
    }
}
