package ferrule.examples;

import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.Grid;

/** Computes y = a * x + y with a kernel in CUDA C++, through the object API. It needs NVRTC. */
public class Saxpy {
    public static void main(String[] args) {
        String source = "__global__ void saxpy(int n, float a, const float *x, float *y) {"
                + "  int i = blockIdx.x * blockDim.x + threadIdx.x;"
                + "  if (i < n) y[i] += a * x[i]; }";
        try (Device gpu = Device.open()) {
            DeviceArray<float[]> x = gpu.copyOf(new float[] {1, 2, 3});
            DeviceArray<float[]> y = gpu.copyOf(new float[] {10, 20, 30});
            gpu.compile(source).kernel("saxpy").launch(Grid.covering(3), 3, 2f, x, y);
            System.out.println(java.util.Arrays.toString(y.toArray())); // [12.0, 24.0, 36.0]
        }
    }
}
