package ferrule.cudnn;

import static ferrule.cudnn.Descriptors.tensorDescriptor;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_DOUBLE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.DeviceData;
import java.util.Arrays;
import jcuda.driver.CUdeviceptr;
import jcuda.jcudnn.cudnnTensorDescriptor;

/** Floats or doubles on the device, in an allocation of exactly their size, and what they started as. */
final class Tensor {
    final int type;
    final int[] shape;
    final double[] values;
    final CUdeviceptr memory;

    private cudnnTensorDescriptor descriptor;

    Tensor(int type, double[] values, int... shape) {
        this.type = type;
        this.shape = shape;
        this.values = values;
        float[] floats = new float[values.length];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (float) values[i];
        }
        memory = type == CUDNN_DATA_DOUBLE ? DeviceData.upload(values) : DeviceData.upload(floats);
        cuCtxSynchronize();
    }

    cudnnTensorDescriptor descriptor() {
        descriptor = descriptor != null ? descriptor : tensorDescriptor(type, shape);
        return descriptor;
    }

    double[] read() {
        cuCtxSynchronize();
        if (type == CUDNN_DATA_DOUBLE) {
            return DeviceData.doubles(memory, values.length);
        }
        float[] floats = DeviceData.floats(memory, values.length);
        return Shapes.vector(floats.length, i -> floats[i]);
    }

    void assertHolds(double[] expected, String what) {
        double[] actual = read();
        assertEquals(expected.length, actual.length, what);
        double tolerance = type == CUDNN_DATA_DOUBLE ? 1e-6 : 2e-4;
        for (int i = 0; i < actual.length; i++) {
            int from = i;
            assertEquals(expected[i], actual[i], tolerance * (1 + Math.abs(expected[i])), () -> what + " from " + from
                    + ": " + excerpt(expected, from) + " against " + excerpt(actual, from));
        }
    }

    private static String excerpt(double[] values, int from) {
        return Arrays.toString(Arrays.copyOfRange(values, from, Math.min(values.length, from + 4)));
    }
}
