package ferrule.examples;

import static jcuda.jcurand.JCurand.*;
import static jcuda.runtime.JCuda.*;

import java.util.Locale;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcurand.JCurand;
import jcuda.jcurand.curandGenerator;
import jcuda.jcurand.curandRngType;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;

/** Estimates pi from the share of cuRAND's random points in the unit square that fall within the unit circle. */
public final class MonteCarloPi {
    private static final int POINTS_PER_ROUND = 1 << 20;
    private static final int ROUNDS = 16;

    private MonteCarloPi() {
    }

    public static void main(String[] args) {
        if (MathLibraries.canRun(JCurand::initialize)) {
            System.out.printf(Locale.ROOT, "Pi is about %.4f, from %,d points%n", estimate(1),
                    ROUNDS * POINTS_PER_ROUND);
        }
    }

    static double estimate(long seed) {
        JCuda.setExceptionsEnabled(true);
        JCurand.setExceptionsEnabled(true);
        curandGenerator generator = new curandGenerator();
        curandCreateGenerator(generator, curandRngType.CURAND_RNG_PSEUDO_PHILOX4_32_10);
        Pointer deviceCoordinates = new Pointer();
        try {
            curandSetPseudoRandomGeneratorSeed(generator, seed);
            float[] coordinates = new float[2 * POINTS_PER_ROUND];
            long bytes = (long) coordinates.length * Sizeof.FLOAT;
            cudaMalloc(deviceCoordinates, bytes);
            long inside = 0;
            for (int round = 0; round < ROUNDS; round++) {
                curandGenerateUniform(generator, deviceCoordinates, coordinates.length);
                cudaMemcpy(Pointer.to(coordinates), deviceCoordinates, bytes, cudaMemcpyKind.cudaMemcpyDeviceToHost);
                for (int i = 0; i < coordinates.length; i += 2) {
                    inside += coordinates[i] * coordinates[i] + coordinates[i + 1] * coordinates[i + 1] <= 1 ? 1 : 0;
                }
            }
            return 4.0 * inside / ROUNDS / POINTS_PER_ROUND;
        } finally {
            cudaFree(deviceCoordinates);
            curandDestroyGenerator(generator);
        }
    }
}
