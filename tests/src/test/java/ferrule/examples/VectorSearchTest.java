package ferrule.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import ferrule.testing.NeedsGpu;
import java.nio.ShortBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class VectorSearchTest {
    /** Vector i has ones in its first i places. */
    private static ShortBuffer staircase(int count) {
        short[] bits = new short[count * VectorSearch.WIDTH];
        for (int row = 0; row < count; row++) {
            Arrays.fill(bits, row * VectorSearch.WIDTH, row * VectorSearch.WIDTH + row, (short) 0x3C00);
        }
        return ShortBuffer.wrap(bits);
    }

    private static float[] query(float value) {
        float[] query = new float[VectorSearch.WIDTH];
        Arrays.fill(query, value);
        return query;
    }

    @Test
    void theSearchsCheckNoticesAWrongOrder() {
        VectorSearch.check(new long[] {2, 1, 0}, staircase(3), query(1));
        for (long[] wrong : new long[][] {{1, 2, 0}, {2, 1}}) {
            assertThrows(IllegalStateException.class, () -> VectorSearch.check(wrong, staircase(3), query(1)));
        }
    }

    @Test
    @NeedsGpu("cuBLAS does not run on the simulator")
    void theSearchFindsTheBestVectors() {
        try (Device gpu = Device.open()) {
            VectorSearch search = new VectorSearch(gpu, staircase(30));
            assertArrayEquals(new long[] {29, 28, 27, 26, 25, 24, 23, 22, 21, 20}, search.search(query(1)));
            assertArrayEquals(new long[] {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, search.search(query(-0.5f)));
        }
        String output = ChildJvm.of(VectorSearch.class, "5001").output();
        assertTrue(output.contains("vector 2500 of 5001: [2500, ") && output.contains("The CPU agrees"), output);
    }

    @Test
    @HostOnly
    void withoutAGpuTheSearchIsSkippedWithTheReason() {
        String output = ChildJvm.of(VectorSearch.class).property("ferrule.driver", "sim").output();
        assertTrue(output.contains("Skipped: NVIDIA's math libraries need a GPU"), output);
    }
}
