package ferrule.cusolver;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.math.Complex;
import ferrule.math.Matrix;
import ferrule.math.Precision;
import ferrule.testing.Cleanup;
import ferrule.testing.DeviceData;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Memory of just the size that a routine's definition gives. On the device NaNs follow it, which must stay. */
final class Operand {
    /** What an output holds before the call. */
    static final int UNWRITTEN = -7;

    private static final int GUARD_BYTES = 1 << 14;
    private static final int PADDING = 2;

    /** Null for integers. */
    final Precision precision;
    final int leading;
    final int elementBytes;
    final long bytes;

    private final Object array;
    private CUdeviceptr device;

    private Operand(Precision precision, Object array, int elementBytes, int count, int leading) {
        this.precision = precision;
        this.array = array;
        this.elementBytes = elementBytes;
        this.bytes = (long) count * elementBytes;
        this.leading = leading;
    }

    /** Every column but the last is padded. */
    static Operand matrix(Precision precision, Matrix matrix, int rows, int columns) {
        return matrix(precision, matrix, rows, columns, rows + PADDING);
    }

    static Operand matrix(Precision precision, Matrix matrix, int rows, int columns, int leading) {
        return hostMatrix(precision, matrix, rows, columns, leading).onDevice();
    }

    static Operand hostMatrix(Precision precision, Matrix matrix, int rows, int columns, int leading) {
        Complex[] values = new Complex[columns == 0 ? 0 : (columns - 1) * leading + rows];
        Arrays.setAll(values, i -> i % leading < rows ? matrix.at(i % leading, i / leading) : Complex.ZERO);
        return new Operand(precision, precision.array(values), precision.bytes(), values.length, leading);
    }

    static Operand hostVector(Precision precision, Complex... values) {
        return hostMatrix(precision, (i, j) -> values[i], values.length, 1, values.length);
    }

    static Operand hostOutput(Precision precision, int count) {
        return hostMatrix(precision, (i, j) -> new Complex(UNWRITTEN, 0), count, 1, count);
    }

    static Operand output(Precision precision, int count) {
        return hostOutput(precision, count).onDevice();
    }

    static Operand output(Precision precision, int rows, int columns) {
        return matrix(precision, (i, j) -> new Complex(UNWRITTEN, 0), rows, columns);
    }

    static Operand hostInts(int... values) {
        return new Operand(null, values.clone(), Integer.BYTES, values.length, values.length);
    }

    static Operand hostIntOutput(int count) {
        return hostInts(IntStream.range(0, count).map(i -> UNWRITTEN).toArray());
    }

    static Operand intOutput(int count) {
        return hostIntOutput(count).onDevice();
    }

    static Operand longs(long... values) {
        return new Operand(null, values.clone(), Long.BYTES, values.length, values.length).onDevice();
    }

    static Operand hostBytes(long count) {
        return new Operand(null, new byte[(int) count], 1, (int) count, 0);
    }

    /** Moves it from its Java array to the device. */
    Operand onDevice() {
        device = DeviceData.zeros(bytes + GUARD_BYTES);
        cuMemsetD8(device.withByteOffset(bytes), (byte) -1, GUARD_BYTES);
        cuMemcpyHtoD(device, inJava(), bytes);
        cuCtxSynchronize();
        String what = bytes + " bytes of " + (precision != null ? precision : array.getClass().getSimpleName());
        Cleanup.afterTest(() -> {
            byte[] guard = DeviceData.bytes(device.withByteOffset(bytes), GUARD_BYTES);
            assertEquals(0, IntStream.range(0, GUARD_BYTES).filter(i -> guard[i] != -1).map(i -> i + 1).max().orElse(0),
                    "how far the library wrote past " + what);
        });
        return this;
    }

    Pointer pointer() {
        return device != null ? device : inJava();
    }

    /** The same kind of memory, one element too short. */
    Pointer shortened() {
        return pointer().withByteOffset(elementBytes + (device != null ? GUARD_BYTES : 0));
    }

    Complex[] values() {
        return precision.values(content());
    }

    Matrix matrix() {
        return Matrix.stored(values(), 0, leading);
    }

    int[] ints() {
        Object content = content();
        return IntStream.range(0, Array.getLength(content)).map(i -> (int) Array.getLong(content, i)).toArray();
    }

    private Object content() {
        if (device != null) {
            cuCtxSynchronize();
            cuMemcpyDtoH(inJava(), device, bytes);
        }
        return array;
    }

    private Pointer inJava() {
        if (precision != null) {
            return Precision.pointerTo(array);
        }
        return array instanceof int[] ? Pointer.to((int[]) array)
                : array instanceof long[] ? Pointer.to((long[]) array) : Pointer.to((byte[]) array);
    }
}
