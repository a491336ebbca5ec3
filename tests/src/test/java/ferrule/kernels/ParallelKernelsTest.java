package ferrule.kernels;

import static ferrule.testing.DeviceData.ints;
import static ferrule.testing.DeviceData.longs;
import static ferrule.testing.DeviceData.upload;
import static ferrule.testing.DeviceData.zeros;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import jcuda.driver.CUdeviceptr;
import org.junit.jupiter.api.Test;

/** All results are exact. */
class ParallelKernelsTest extends KernelSuite {
    ParallelKernelsTest() {
        super("parallel.cu");
    }

    @Test
    void treeSum() {
        int[] values = randomInts(50_001);
        CUdeviceptr total = zeros(8);
        launch("treeSum", shape(7, 1, 1), shape(256, 1, 1), 256 * 8, upload(values), values.length, total);
        assertEquals(IntStream.of(values).asLongStream().sum(), longs(total, 1)[0]);
    }

    @Test
    void maximum() {
        int[] values = randomInts(24 * 1024);
        CUdeviceptr result = zeros(4);
        run("maximum", 24, 1024, upload(values), zeros(24 * 4), zeros(4), result);
        assertEquals(IntStream.of(values).max().getAsInt(), ints(result, 1)[0]);
    }

    @Test
    void chainedScan() {
        int[] values = randomInts(40 * 192);
        CUdeviceptr sums = zeros(values.length * 4);
        run("chainedScan", 40, 192, upload(values), sums, zeros(4), zeros(40 * 4), zeros(40 * 4));
        Arrays.parallelPrefix(values, Integer::sum);
        assertArrayEquals(values, ints(sums, values.length));
    }

    @Test
    void bitonicSort() {
        long[] values = randomLongs(512);
        CUdeviceptr keys = upload(values);
        run("bitonicSort", 1, 512, keys);
        assertArrayEquals(LongStream.of(values).sorted().toArray(), longs(keys, 512));
    }

    @Test
    void radixSort() {
        int[] values = randomInts(128);
        CUdeviceptr keys = upload(values);
        run("radixSort", 1, 128, keys);
        assertArrayEquals(IntStream.of(values).boxed().sorted(Integer::compareUnsigned).mapToInt(key -> key).toArray(),
                ints(keys, 128));
    }

    @Test
    void histogram() {
        byte[] channels = randomBytes(40_000);
        CUdeviceptr bins = zeros(256 * 4);
        run("histogram", 9, 100, upload(channels), channels.length / 4, bins);
        int[] expected = new int[256];
        for (byte channel : channels) {
            expected[channel & 255]++;
        }
        assertArrayEquals(expected, ints(bins, 256));
    }

    @Test
    void countKeys() {
        int[] keys = randomInts(2048);
        CUdeviceptr counts = zeros(16 * 4);
        run("countKeys", 16, 128, upload(keys), counts);
        int[] expected = new int[16];
        IntStream.of(keys).forEach(key -> expected[key & 15]++);
        assertArrayEquals(expected, ints(counts, 16));
    }

    @Test
    void keepMultiplesOfThree() {
        int[] values = randomInts(3000);
        CUdeviceptr kept = zeros(3000 * 4);
        CUdeviceptr count = zeros(4);
        run("keepMultiplesOfThree", 24, 128, upload(values), 3000, kept, count);
        assertArrayEquals(IntStream.of(values).filter(value -> value % 3 == 0).sorted().toArray(),
                IntStream.of(ints(kept, ints(count, 1)[0])).sorted().toArray());
    }

    @Test
    void insertIntoSet() {
        long[] pool = randomLongs(700);
        long[] keys = random.ints(2048, 0, pool.length).mapToLong(i -> pool[i]).toArray();
        CUdeviceptr table = zeros(1009 * 8);
        run("insertIntoSet", 8, 256, upload(keys), table, 1009);
        assertArrayEquals(LongStream.of(keys).distinct().sorted().toArray(),
                LongStream.of(longs(table, 1009)).filter(key -> key != 0).sorted().toArray());
    }

    @Test
    void addUnderLock() {
        int[] values = randomInts(3 * 48);
        CUdeviceptr total = zeros(4);
        run("addUnderLock", 3, 48, upload(values), zeros(4), total);
        assertEquals(IntStream.of(values).map(value -> value % 1000).sum(), ints(total, 1)[0]);
    }

    @Test
    void transpose() {
        int width = 75;
        int height = 37;
        int[] values = randomInts(width * height);
        CUdeviceptr result = zeros(values.length * 4);
        launch("transpose", shape(5, 3, 1), shape(16, 16, 1), 0, upload(values), result, width, height);
        assertArrayEquals(IntStream.range(0, values.length).map(i -> values[i % height * width + i / height]).toArray(),
                ints(result, values.length));
    }

    @Test
    void shortestPaths() {
        int nodes = 100;
        int[] edges = random.ints(2 * 300, 0, nodes).toArray();
        int[] expected = IntStream.range(0, nodes).map(node -> node == edges[0] ? 0 : nodes).toArray();
        CUdeviceptr distances = upload(expected);
        run("shortestPaths", 1, 300, upload(edges), distances);
        for (int round = 0; round < nodes; round++) {
            for (int i = 0; i < edges.length; i += 2) {
                expected[edges[i + 1]] = Math.min(expected[edges[i + 1]], expected[edges[i]] + 1);
            }
        }
        assertArrayEquals(expected, ints(distances, nodes));
    }
}
