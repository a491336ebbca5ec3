package ferrule.internal.algebra;

import static jcuda.jcufft.cufftType.*;

import ferrule.internal.templates.NumberType;
import java.util.Arrays;

/** One Fourier transform of a batch of signals. Two are equal if one plan serves both. */
public final class Transform {
    public final long batch;

    final FftShape shape;
    final NumberType type;
    final boolean isInverse;

    public Transform(FftShape shape, NumberType type, long batch, boolean isInverse) {
        this.shape = shape;
        this.type = type;
        this.batch = batch;
        this.isInverse = isInverse;
    }

    /** The {@code cufftType}. */
    int kind() {
        if (type == NumberType.DOUBLE) {
            return !shape.isReal ? CUFFT_Z2Z : isInverse ? CUFFT_Z2D : CUFFT_D2Z;
        }
        return !shape.isReal ? CUFFT_C2C : isInverse ? CUFFT_C2R : CUFFT_R2C;
    }

    @Override
    public boolean equals(Object object) {
        if (!(object instanceof Transform)) {
            return false;
        }
        Transform other = (Transform) object;
        return kind() == other.kind() && batch == other.batch
                && Arrays.equals(shape.plannedSizes, other.shape.plannedSizes);
    }

    @Override
    public int hashCode() {
        return (Arrays.hashCode(shape.plannedSizes) * 31 + Long.hashCode(batch)) * 31 + kind();
    }
}
