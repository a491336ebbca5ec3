package ferrule.operations;

import ferrule.BFloat16Array;
import ferrule.DeviceArray;
import ferrule.DoubleArray;
import ferrule.Float16Array;
import ferrule.FloatArray;
import ferrule.Scope;
import java.util.stream.IntStream;

/** The arrays of floating-point numbers, with their values as {@code double}. */
enum Precision {
    FLOAT16(0x1p-11), BFLOAT16(0x1p-8), FLOAT(0x1p-24), DOUBLE(0x1p-53);

    /** The greatest relative error of rounding to it. */
    final double roundoff;

    Precision(double roundoff) {
        this.roundoff = roundoff;
    }

    DeviceArray<?> copyOf(Scope scope, double... values) {
        float[] floats = new float[values.length];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (float) values[i];
        }
        return this == DOUBLE ? scope.copyOf(values) : this == FLOAT ? scope.copyOf(floats)
                : this == FLOAT16 ? scope.float16s(floats) : scope.bfloat16s(floats);
    }

    /** Returns a slice that starts this many elements into its array. */
    DeviceArray<?> copyAt(Scope scope, int offset, double... values) {
        double[] padded = new double[offset + values.length];
        System.arraycopy(values, 0, padded, offset, values.length);
        return copyOf(scope, padded).slice(offset, padded.length);
    }

    static double[] read(DeviceArray<?> array) {
        if (array instanceof DoubleArray) {
            return ((DoubleArray) array).toArray();
        }
        float[] floats = array instanceof FloatArray ? ((FloatArray) array).toArray()
                : array instanceof Float16Array ? ((Float16Array) array).toFloatArray()
                : ((BFloat16Array) array).toFloatArray();
        return IntStream.range(0, floats.length).mapToDouble(i -> floats[i]).toArray();
    }
}
