package ferrule.recording;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import ferrule.Device;
import ferrule.IntArray;
import ferrule.Scope;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** {@code cargo xtask platforms} records these once, and runs them without NVRTC under every JVM. */
class PortableProgramsTest {
    private final int[] values = new Random(19).ints(5000).toArray();

    @Test
    void aKernelComputesAndThrows() {
        long[] expected = Arrays.stream(values).asLongStream().map(value -> value * value % 1009).toArray();
        try (Device gpu = Device.open()) {
            assertArrayEquals(expected, squares(gpu, values.length));
            assertThrows(ArrayIndexOutOfBoundsException.class, () -> squares(gpu, values.length + 1));
        }
    }

    private long[] squares(Device gpu, int count) {
        long[] squares = new long[count];
        gpu.forEach(count, i -> squares[i] = (long) values[i] * values[i] % 1009);
        return squares;
    }

    @Test
    void aSortGivesTheOrderOfArraysSort() {
        try (Device gpu = Device.open(); Scope scope = gpu.scope()) {
            IntArray keys = scope.copyOf(values);
            scope.sort(keys);
            Arrays.sort(values);
            assertArrayEquals(values, keys.toArray());
        }
    }
}
