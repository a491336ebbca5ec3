package ferrule.math;

import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.DeviceData;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.cudaDataType;
import jcuda.driver.CUdeviceptr;

/** The four element types of BLAS, and their way to and from memory. */
public enum Precision {
    S(cudaDataType.CUDA_R_32F), D(cudaDataType.CUDA_R_64F), C(cudaDataType.CUDA_C_32F), Z(cudaDataType.CUDA_C_64F);

    public final int dataType;

    Precision(int dataType) {
        this.dataType = dataType;
    }

    public boolean isComplex() {
        return this == C || this == Z;
    }

    public boolean isSingle() {
        return this == S || this == C;
    }

    public Precision real() {
        return isSingle() ? S : D;
    }

    public int bytes() {
        return (isSingle() ? 4 : 8) * parts();
    }

    private int parts() {
        return isComplex() ? 2 : 1;
    }

    /** Multiples of 1/64 within [-1, 1], which every precision holds exactly. */
    public Complex[] random(Random random, int count) {
        Complex[] values = new Complex[count];
        Arrays.setAll(values, i -> new Complex((random.nextInt(129) - 64) / 64.0,
                isComplex() ? (random.nextInt(129) - 64) / 64.0 : 0));
        return values;
    }

    /** A {@code float[]} or a {@code double[]}. */
    public Object array(Complex... values) {
        Object array = Array.newInstance(isSingle() ? float.class : double.class, values.length * parts());
        for (int i = 0; i < values.length * parts(); i++) {
            double part = i % parts() == 0 ? values[i / parts()].re : values[i / parts()].im;
            Array.set(array, i, isSingle() ? (Object) (float) part : (Object) part);
        }
        return array;
    }

    public Complex[] values(Object array) {
        Complex[] values = new Complex[Array.getLength(array) / parts()];
        Arrays.setAll(values, i -> new Complex(Array.getDouble(array, i * parts()),
                isComplex() ? Array.getDouble(array, 2 * i + 1) : 0));
        return values;
    }

    public static Pointer pointerTo(Object array) {
        return array instanceof float[] ? Pointer.to((float[]) array) : Pointer.to((double[]) array);
    }

    public CUdeviceptr upload(Complex... values) {
        return isSingle() ? DeviceData.upload((float[]) array(values)) : DeviceData.upload((double[]) array(values));
    }

    public Complex[] download(CUdeviceptr memory, int count) {
        cuCtxSynchronize();
        int length = count * parts();
        return values(isSingle() ? DeviceData.floats(memory, length) : DeviceData.doubles(memory, length));
    }

    /** Reports how many elements differ, and the first few. */
    public void assertClose(Complex[] expected, Complex[] actual, String what) {
        assertEquals(expected.length, actual.length, what);
        double tolerance = isSingle() ? 2e-4 : 1e-11;
        List<String> wrong = IntStream.range(0, expected.length)
                .filter(i -> !(expected[i].minus(actual[i]).abs() <= tolerance * (1 + expected[i].abs())))
                .mapToObj(i -> "[" + i + "] is " + actual[i] + ", not " + expected[i]).collect(Collectors.toList());
        assertTrue(wrong.isEmpty(),
                () -> what + ": " + wrong.size() + " wrong: " + wrong.subList(0, Math.min(3, wrong.size())));
    }

    public void assertClose(Complex expected, Complex actual, String what) {
        assertClose(new Complex[] {expected}, new Complex[] {actual}, what);
    }
}
