package ferrule.internal.math;

import ferrule.internal.core.Frame;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;

/** Complex numbers that C takes and returns by value. */
public final class Complexes {
    private Complexes() {
    }

    public static long lower(Frame frame, cuComplex value) {
        long at = frame.reserve(2 * Float.BYTES);
        frame.putFloat(at, value.x);
        frame.putFloat(at + Float.BYTES, value.y);
        return at;
    }

    public static long lower(Frame frame, cuDoubleComplex value) {
        long at = frame.reserve(2 * Double.BYTES);
        frame.putDouble(at, value.x);
        frame.putDouble(at + Double.BYTES, value.y);
        return at;
    }

    public static cuComplex cuComplexAt(Frame frame, long at) {
        return cuComplex.cuCmplx(frame.getFloat(at), frame.getFloat(at + Float.BYTES));
    }

    public static cuDoubleComplex cuDoubleComplexAt(Frame frame, long at) {
        return cuDoubleComplex.cuCmplx(frame.getDouble(at), frame.getDouble(at + Double.BYTES));
    }
}
