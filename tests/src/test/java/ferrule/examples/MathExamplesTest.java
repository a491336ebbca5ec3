package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.math.MathFixtures;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.NeedsGpu;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MathExamplesTest {
    @Test
    @NeedsGpu(MathFixtures.WHY)
    void sgemmMultipliesByColumns() {
        assertArrayEquals(new float[] {19, 43, 22, 50},
                Sgemm.multiply(2, new float[] {1, 3, 2, 4}, new float[] {5, 7, 6, 8}));
    }

    @Test
    @NeedsGpu(MathFixtures.WHY)
    void piIsWithinFiveStandardErrorsAndRepeats() {
        double estimate = MonteCarloPi.estimate(7);
        assertEquals(Math.PI, estimate, 0.002);
        assertEquals(estimate, MonteCarloPi.estimate(7));
    }

    @Test
    @NeedsGpu(MathFixtures.WHY)
    void theConvolutionIsTheProductOfPolynomials() {
        assertArrayEquals(new float[] {4, 13, 22, 15},
                FftConvolution.convolve(new float[] {1, 2, 3}, new float[] {4, 5}), 1e-4f);
    }

    @Test
    @NeedsGpu(MathFixtures.WHY)
    void conjugateGradientsSolveAGridOfFourPoints() {
        try (ConjugateGradient solver = new ConjugateGradient(2)) {
            assertArrayEquals(new double[] {1, 2, 3, 4}, solver.solve(new double[] {-1, 3, 7, 11}), 1e-9);
        }
    }

    @Test
    @NeedsGpu(MathFixtures.WHY)
    void theNetworkLearnsToTellLinesThatItHasNotSeen() {
        try (ConvolutionalNetwork network = new ConvolutionalNetwork()) {
            double before = network.loss();
            network.train(300);
            double after = network.loss();
            assertTrue(before > 1 && after < 0.2, before + " became " + after);
        }
    }

    @Test
    @NeedsGpu(MathFixtures.WHY)
    void withItsLibraryAnExampleRunsAndWithoutItIsSkipped() {
        String output = ChildJvm.of(FftConvolution.class).property("ferrule.cublas", "absent").output();
        assertTrue(output.contains("The smoothed step: 0 0 2 6 8 8 6 2 0 0"), output);
        String skipped = ChildJvm.of(Sgemm.class).property("ferrule.cublas", "absent").output();
        assertTrue(skipped.contains("Skipped: ") && skipped.contains("cuBLAS"), skipped);
    }

    @HostOnly
    @ParameterizedTest
    @ValueSource(classes = {Sgemm.class, MonteCarloPi.class, FftConvolution.class, ConjugateGradient.class,
        ConvolutionalNetwork.class})
    void withoutAGpuAnExampleIsSkippedWithTheReason(Class<?> example) {
        String simulated = ChildJvm.of(example).property("ferrule.driver", "sim").output();
        assertTrue(simulated.contains("Skipped: NVIDIA's math libraries need a GPU"), simulated);
        String driverless = ChildJvm.of(example).property("ferrule.driver", "absent").output();
        assertTrue(driverless.contains("Skipped: ") && driverless.contains("absent"), driverless);
    }
}
