package ferrule.kernels;

import static ferrule.testing.DeviceData.doubles;
import static ferrule.testing.DeviceData.floats;
import static ferrule.testing.DeviceData.ints;
import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.DeviceData.zeros;
import static jcuda.driver.JCudaDriver.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.Kernels;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;

/** The references are in double precision; each test states its bound. */
class NumericKernelsTest extends KernelSuite {
    private static final int FUNCTIONS = 22;
    /** CUDA documents at most 4 ulp for these functions, and Java's are within 2.5. */
    private static final double FUNCTION_ULPS = 6.5;

    NumericKernelsTest() {
        super("numeric.cu");
    }

    @Test
    void saxpy() {
        float[] x = randomFloats(4096, 1);
        float[] y = randomFloats(4096, 1);
        CUdeviceptr result = upload(y);
        run("saxpy", 8, 128, 0.7f, upload(x), result);
        assertClose(i -> (double) 0.7f * x[i] + y[i], floats(result, 4096), 1.2e-7);
    }

    @Test
    void dot() {
        double[] a = randomDoubles(4096, 1);
        double[] b = randomDoubles(4096, 1);
        CUdeviceptr result = zeros(8);
        run("dot", 16, 256, upload(a), upload(b), result);
        assertEquals(sum(4096, i -> a[i] * b[i]), doubles(result, 1)[0], 1e-11);
    }

    @Test
    void matrixProduct() {
        int n = 40;
        float[] a = randomFloats(n * n, 1);
        float[] b = randomFloats(n * n, 1);
        CUdeviceptr c = zeros(n * n * 4);
        launch("matrixProduct", shape(5, 5, 1), shape(8, 8, 1), 0, upload(a), upload(b), c, n);
        assertClose(i -> sum(n, k -> (double) a[i / n * n + k] * b[k * n + i % n]), floats(c, n * n), 1e-5);
    }

    @Test
    void laplacian() {
        int n = 11;
        double[] in = randomDoubles(n * n * n, 1);
        CUdeviceptr out = zeros(in.length * 8);
        launch("laplacian", shape(3, 4, 6), shape(5, 3, 2), 0, upload(in), out, n);
        double[] actual = doubles(out, in.length);
        int[] strides = {1, n, n * n};
        for (int index = 0; index < in.length; index++) {
            int i = index;
            boolean inside = IntStream.of(strides).allMatch(stride -> i / stride % n % (n - 1) != 0);
            double expected = inside ? sum(3, axis -> in[i - strides[axis]] + in[i + strides[axis]] - 2 * in[i]) : 0;
            assertEquals(expected, actual[i], 1e-14, "cell " + i);
        }
    }

    @Test
    void convolve() {
        float[] taps = randomFloats(7, 1);
        float[] in = randomFloats(500, 1);
        CUdeviceptr constant = new CUdeviceptr();
        cuModuleGetGlobal(constant, new long[1], module, "taps");
        cuMemcpyHtoD(constant, Pointer.to(taps), 7 * 4);
        CUdeviceptr out = zeros(500 * 4);
        run("convolve", 10, 50, upload(in), out, 500);
        assertClose(i -> sum(7, k -> (double) taps[k] * in[Math.min(Math.max(i + k - 3, 0), 499)]), floats(out, 500),
                2e-6);
    }

    @Test
    void softmax() {
        float[] in = randomFloats(8 * 50, 5);
        CUdeviceptr out = zeros(in.length * 4);
        run("softmax", 8, 50, upload(in), out);
        assertClose(i -> Math.exp(in[i]) / sum(50, k -> Math.exp(in[i / 50 * 50 + k])), floats(out, in.length), 2e-6);
    }

    @Test
    void potential() {
        int n = 128;
        float[] bodies = randomFloats(3 * n, 4);
        CUdeviceptr out = zeros(n * 4);
        run("potential", 2, 64, upload(bodies), out, n);
        assertClose(i -> sum(n, j -> 1 / Math.sqrt(0.25
                + sum(3, axis -> Math.pow((double) bodies[3 * j + axis] - bodies[3 * i + axis], 2)))),
                floats(out, n), 2e-4);
    }

    @Test
    void fourier() {
        double[] in = randomDoubles(2 * 64, 1);
        CUdeviceptr points = upload(in);
        run("fourier", 1, 64, points);
        double[] actual = doubles(points, in.length);
        for (int k = 0; k < 64; k++) {
            double real = 0;
            double imaginary = 0;
            for (int t = 0; t < 64; t++) {
                double angle = -Math.PI * (k * t % 64) / 32;
                real += in[2 * t] * Math.cos(angle) - in[2 * t + 1] * Math.sin(angle);
                imaginary += in[2 * t] * Math.sin(angle) + in[2 * t + 1] * Math.cos(angle);
            }
            assertEquals(real, actual[2 * k], 1e-13);
            assertEquals(imaginary, actual[2 * k + 1], 1e-13);
        }
    }

    @Test
    void mandelbrot() {
        double[] points = randomDoubles(2 * 1024, 1.5);
        CUdeviceptr counts = zeros(1024 * 4);
        run("mandelbrot", 8, 128, upload(points), counts);
        int[] actual = ints(counts, 1024);
        for (int i = 0; i < 1024; i++) {
            double x = points[2 * i];
            double y = points[2 * i + 1];
            int count = 0;
            for (; count < 100 && Math.abs(x) < 2 && Math.abs(y) < 2; count++) {
                double next = x * x - y * y + points[2 * i];
                y = 2 * x * y + points[2 * i + 1];
                x = next;
            }
            assertEquals(count, actual[i], "point " + i);
        }
    }

    @Test
    void encloseQuotients() {
        float[] a = randomFloats(512, 100);
        float[] b = randomFloats(512, 3);
        CUdeviceptr out = zeros(512 * 8);
        run("encloseQuotients", 4, 128, upload(a), upload(b), out);
        float[] bounds = floats(out, 1024);
        for (int i = 0; i < 512; i++) {
            double quotient = (double) a[i] / b[i];
            assertTrue(bounds[2 * i] <= quotient && quotient < Math.nextUp(bounds[2 * i]), "lower bound " + i);
            assertTrue(Math.nextDown(bounds[2 * i + 1]) < quotient && quotient <= bounds[2 * i + 1], "upper " + i);
        }
    }

    @Test
    void singleFunctions() {
        float[] x = randomFloats(256, 8);
        float[] y = randomFloats(256, 8);
        CUdeviceptr out = zeros(256 * FUNCTIONS * 4);
        run("singleFunctions", 4, 64, upload(x), upload(y), out);
        float[] actual = floats(out, 256 * FUNCTIONS);
        for (int i = 0; i < actual.length; i++) {
            double expected = functions(x[i / FUNCTIONS], y[i / FUNCTIONS])[i % FUNCTIONS];
            assertEquals(expected, actual[i], FUNCTION_ULPS * Math.ulp((float) expected), "function " + i % FUNCTIONS);
        }
    }

    @Test
    void doubleFunctions() {
        double[] x = randomDoubles(256, 8);
        double[] y = randomDoubles(256, 8);
        CUdeviceptr out = zeros(256 * FUNCTIONS * 8);
        run("doubleFunctions", 4, 64, upload(x), upload(y), out);
        double[] actual = doubles(out, 256 * FUNCTIONS);
        for (int i = 0; i < actual.length; i++) {
            double expected = functions(x[i / FUNCTIONS], y[i / FUNCTIONS])[i % FUNCTIONS];
            assertEquals(expected, actual[i], FUNCTION_ULPS * Math.ulp(expected), "function " + i % FUNCTIONS);
        }
    }

    @Test
    void fastMath() {
        String source = "extern \"C\" __global__ void wave(float *v) {"
                + " float x = v[threadIdx.x];"
                + " v[threadIdx.x] = sinf(x) * expf(x / 3) + logf(2 + cosf(x)) / sqrtf(4 + x); }";
        float[] x = randomFloats(256, 3);
        CUdeviceptr values = upload(x);
        Kernels.run(Kernels.function(source, "wave", "--use_fast_math"), 1, 256, values);
        assertClose(i -> Math.sin(x[i]) * Math.exp(x[i] / 3.0) + Math.log(2 + Math.cos(x[i])) / Math.sqrt(4.0 + x[i]),
                floats(values, 256), 5e-6);
    }

    private static double[] functions(double x, double y) {
        double size = Math.abs(x);
        return new double[] {Math.sin(x), Math.cos(x), Math.tan(x), StrictMath.sin(x * 0x1p40), Math.exp(x),
            Math.expm1(x), Math.log(size), Math.log1p(size), Math.log10(size), Math.pow(size, y), Math.atan2(x, y),
            Math.asin(x / 8), Math.acos(x / 8), Math.sinh(x), Math.cosh(x), Math.tanh(x), Math.cbrt(x),
            Math.hypot(x, y), x % y, Math.IEEEremainder(x, y), Math.sqrt(size), Math.rint(x)};
    }

    private static double sum(int count, IntToDoubleFunction term) {
        return IntStream.range(0, count).mapToDouble(term).sum();
    }

    private static void assertClose(IntToDoubleFunction expected, float[] actual, double bound) {
        for (int i = 0; i < actual.length; i++) {
            assertEquals(expected.applyAsDouble(i), actual[i], bound, "element " + i);
        }
    }
}
