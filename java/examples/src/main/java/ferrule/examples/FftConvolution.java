package ferrule.examples;

import static jcuda.jcufft.JCufft.*;

import java.util.Arrays;
import jcuda.jcufft.JCufft;
import jcuda.jcufft.cufftHandle;
import jcuda.jcufft.cufftType;

/** Smooths a signal with cuFFT: the convolution of two signals is the product of their spectra. */
public final class FftConvolution {
    private FftConvolution() {
    }

    public static void main(String[] args) {
        if (!MathLibraries.canRun(JCufft::initialize)) {
            return;
        }
        float[] step = {0, 0, 8, 8, 8, 8, 0, 0};
        float[] filter = {0.25f, 0.5f, 0.25f};
        StringBuilder line = new StringBuilder("The smoothed step:");
        for (float value : convolve(step, filter)) {
            line.append(' ').append(Math.round(value));
        }
        System.out.println(line);
    }

    static float[] convolve(float[] signal, float[] filter) {
        JCufft.setExceptionsEnabled(true);
        // Without this padding, the end of the result would wrap around to its start.
        int n = signal.length + filter.length - 1;
        cufftHandle forward = new cufftHandle();
        cufftHandle inverse = new cufftHandle();
        cufftPlan1d(forward, n, cufftType.CUFFT_R2C, 1);
        try {
            cufftPlan1d(inverse, n, cufftType.CUFFT_C2R, 1);
            try {
                float[] product = spectrum(forward, signal, n);
                float[] response = spectrum(forward, filter, n);
                for (int i = 0; i < product.length; i += 2) {
                    float real = product[i] * response[i] - product[i + 1] * response[i + 1];
                    float imaginary = product[i] * response[i + 1] + product[i + 1] * response[i];
                    // cuFFT does not normalise, so there and back multiplies by n.
                    product[i] = real / n;
                    product[i + 1] = imaginary / n;
                }
                float[] result = new float[n];
                cufftExecC2R(inverse, product, result);
                return result;
            } finally {
                cufftDestroy(inverse);
            }
        } finally {
            cufftDestroy(forward);
        }
    }

    /** The first half of the spectrum, as real and imaginary parts in turn; the rest is its mirror image. */
    private static float[] spectrum(cufftHandle plan, float[] values, int n) {
        float[] spectrum = new float[2 * (n / 2 + 1)];
        cufftExecR2C(plan, Arrays.copyOf(values, n), spectrum);
        return spectrum;
    }
}
