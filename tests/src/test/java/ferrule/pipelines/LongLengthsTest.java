package ferrule.pipelines;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.ByteArray;
import ferrule.IntArray;
import ferrule.IntValues;
import ferrule.testing.NeedsGpu;
import ferrule.testing.NeedsMuchMemory;
import ferrule.testing.WithScope;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

@NeedsGpu("billions of elements")
class LongLengthsTest extends WithScope {
    private static final long LENGTH = (1L << 31) + 100_003;

    @Test
    @NeedsMuchMemory
    void everyOperationPassesTwoToTheThirtyOne() {
        ByteArray data = scope.bytes(LENGTH);
        data.fill(1);
        data.set(LENGTH - 2, (byte) 3);
        IntValues values = scope.values(data);
        assertEquals(LENGTH + 2, values.sum());
        assertEquals(OptionalLong.of(LENGTH - 2), values.indexOfMax());
        assertEquals(3, values.reduce(0, (a, b) -> a ^ b) ^ (int) (LENGTH - 1 & 1));
        assertArrayEquals(new long[] {0, LENGTH - 1, 0, 1}, values.histogram(4, 0, 4).toArray());
        try (IntArray sums = values.prefixSums()) {
            assertEquals((int) (LENGTH + 2), sums.get(LENGTH - 1));
            assertEquals((int) (LENGTH - 2), sums.get(LENGTH - 3));
        }
        try (IntArray ones = values.filter(x -> x == 1).toDevice()) {
            assertEquals(LENGTH - 1, ones.length());
            assertEquals(LENGTH - 1, scope.values(ones).sum());
        }
        try (IntArray keys = values.toDevice()) {
            assertArrayEquals(new long[] {0, LENGTH - 1, 0, 3}, values.sumsByKey(keys, 4).toArray());
            assertArrayEquals(new double[] {0, LENGTH - 1, 0, 3}, values.asFloats().sumsByKey(keys, 4).toArray());
        }
    }

    @Test
    void aRangePassesTwoToTheThirtyTwo() {
        long end = (1L << 32) + 5;
        assertEquals(end, scope.range(0, end).count());
        assertArrayEquals(new long[] {4, (1L << 31) + 4, (1L << 32) + 4},
                scope.range(0, end).filter(i -> (i & Integer.MAX_VALUE) == 4).toArray());
    }
}
