package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.testing.ChildJvm;
import ferrule.testing.TestDevice;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AsianOptionTest {
    @Test
    void theOptionsPriceIsThatOfAnIndependentSimulation() {
        Random random = new Random(1);
        double step = 1.0 / AsianOption.WEEKS;
        double volatility = AsianOption.VOLATILITY;
        int referencePaths = 40_000;
        double expected = 0;
        for (int path = 0; path < referencePaths; path++) {
            double share = AsianOption.SPOT;
            double average = 0;
            for (int week = 0; week < AsianOption.WEEKS; week++) {
                share *= Math.exp((AsianOption.RATE - volatility * volatility / 2) * step
                        + volatility * Math.sqrt(step) * random.nextGaussian());
                average += share * step;
            }
            expected += Math.exp(-AsianOption.RATE) * Math.max(average - AsianOption.STRIKE, 0) / referencePaths;
        }
        int paths = TestDevice.isGpu() ? 10_000_000 : 4000;
        double deviationOfPayoff = 8.1;
        try (Device gpu = Device.open()) {
            assertEquals(expected, AsianOption.price(gpu, 3, paths),
                    4 * deviationOfPayoff * Math.sqrt(1.0 / paths + 1.0 / referencePaths));
        }
    }

    @Test
    void theOptionIsCheckedOnTheCpu() {
        String output = ChildJvm.of(AsianOption.class, "300").output();
        assertTrue(output.contains("from 300 paths") && output.contains("The CPU agrees"), output);
    }
}
