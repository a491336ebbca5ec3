package ferrule.lambdas;

import static ferrule.testing.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.Atomics;
import ferrule.Block;
import ferrule.Body;
import ferrule.ByteArray;
import ferrule.DoubleArray;
import ferrule.FastMath;
import ferrule.Grid;
import ferrule.IntArray;
import ferrule.LongArray;
import ferrule.Scope;
import ferrule.Warp;
import ferrule.testing.NeedsGpu;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Explicit grids, and what only a GPU has. */
class ExpertTest extends WithDevice {
    @Test
    void everyThreadKnowsWhereItIs() {
        int[] visits = new int[2 * 3 * 2 * 4 * 2 * 3];
        gpu.launch(Grid.blocks(2, 3, 2).threads(4, 2, 3), () -> {
            int block = (Block.indexZ() * Block.countY() + Block.indexY()) * Block.countX() + Block.indexX();
            int thread = (Block.threadZ() * Block.sizeY() + Block.threadY()) * Block.sizeX() + Block.threadX();
            visits[block * Block.sizeX() * Block.sizeY() * Block.sizeZ() + thread] += Block.countZ() + Warp.lane();
        });
        assertArrayEquals(IntStream.range(0, visits.length).map(i -> 2 + i % 24).toArray(), visits);
    }

    @Test
    void aGridMayLeaveItsBlocksOpen() {
        int[] visits = new int[3000];
        Body.OfGrid body = () -> {
            for (int i = Block.indexX() * Block.sizeX() + Block.threadX(); i < visits.length;
                    i += Block.countX() * Block.sizeX()) {
                visits[i]++;
            }
        };
        gpu.launch(Grid.resident(), body);
        gpu.launch(Grid.covering(visits.length), body);
        gpu.launch(Grid.blocks(0), body);
        assertEquals(visits.length, Arrays.stream(visits).filter(count -> count == 2).count());
        assertFails(IllegalArgumentException.class, () -> gpu.launch(Grid.blocks(1).threads(2048), body), "2048");
        assertFails(IllegalArgumentException.class, () -> gpu.launch(Grid.blocks(1).sharedBytes(8), body), "Block");
    }

    @Test
    void sharedArraysStartAsZerosAndBarriersOrderThem() {
        double[] data = IntStream.range(0, 512).asDoubleStream().toArray();
        double[] sums = new double[4];
        gpu.launch(Grid.blocks(4).threads(128), () -> {
            double[] partial = Block.sharedDoubles(128);
            int[] arrivals = Block.sharedInts(1);
            int thread = Block.threadX();
            partial[thread] += data[Block.indexX() * 128 + thread];
            Atomics.add(arrivals, 0, 1);
            for (int half = partial.length / 2; half > 0; half /= 2) {
                Block.barrier();
                if (thread < half) {
                    partial[thread] += partial[thread + half];
                }
            }
            if (thread == 0) {
                sums[Block.indexX()] = partial[0] + arrivals[0] / 256.0;
            }
        });
        assertArrayEquals(new double[] {8128.5, 24512.5, 40896.5, 57280.5}, sums);
    }

    @Test
    void sharedArraysOfTheOtherTypes() {
        double[] out = new double[64];
        gpu.launch(Grid.blocks(1).threads(64), () -> {
            byte[] bytes = Block.sharedBytes(65);
            short[] shorts = Block.sharedShorts(64);
            long[] longs = Block.sharedLongs(64);
            float[] floats = Block.sharedFloats(64);
            int i = Block.threadX();
            floats[i] = longs[i] = shorts[i] = bytes[i] = (byte) -i;
            Block.barrier();
            out[i] = bytes[63 - i] + shorts[63 - i] + longs[63 - i] + floats[63 - i] + bytes[64];
        });
        assertArrayEquals(IntStream.range(0, 64).mapToDouble(i -> 4 * (i - 63)).toArray(), out);
    }

    @Test
    void atomicsGiveWhatTheyGiveOnTheCpu() {
        int[][] ints = {{0, 9, 0, -1, 0, 0, 5, 0}, {0, 9, 0, -1, 0, 0, 5, 0}};
        long[][] longs = {{0, 9, 0, -1, 0, 0, 5, 0}, {0, 9, 0, -1, 0, 0, 5, 0}};
        float[][] floats = new float[2][1];
        double[][] doubles = new double[2][1];
        IntStream.range(0, 500).parallel().forEach(i -> update(i, ints[0], longs[0], floats[0], doubles[0]));
        gpu.forEach(500, i -> update(i, ints[1], longs[1], floats[1], doubles[1]));
        assertArrayEquals(ints[0], ints[1]);
        assertArrayEquals(longs[0], longs[1]);
        assertArrayEquals(new double[] {250, 250, 125, 125},
                new double[] {floats[0][0], floats[1][0], doubles[0][0], doubles[1][0]});
    }

    private static void update(int i, int[] ints, long[] longs, float[] floats, double[] doubles) {
        Atomics.add(ints, 0, i);
        Atomics.min(ints, 1, 7 - i);
        Atomics.max(ints, 2, 7 - i);
        Atomics.and(ints, 3, ~i);
        Atomics.or(ints, 4, i);
        Atomics.xor(ints, 5, i * i);
        Atomics.add(ints, 7, Atomics.compareAndExchange(ints, 6, 5, 6) + Atomics.exchange(ints, 6, 6));
        Atomics.add(longs, 0, (long) -i << 32);
        Atomics.min(longs, 1, 7L - i << 32);
        Atomics.max(longs, 2, 7L - i << 32);
        Atomics.and(longs, 3, ~(1L << i % 50));
        Atomics.or(longs, 4, 1L << i % 50);
        Atomics.xor(longs, 5, (long) i * i << 30);
        Atomics.add(longs, 7, Atomics.compareAndExchange(longs, 6, 5, 6) + Atomics.exchange(longs, 6, 6));
        Atomics.add(floats, 0, 0.5f);
        Atomics.add(doubles, 0, 0.25);
    }

    @Test
    void atomicsOnDeviceArraysReturnWhatWasThere() {
        try (Scope scope = gpu.scope()) {
            IntArray next = scope.ints(1);
            LongArray slots = scope.longs(300);
            DoubleArray total = scope.doubles(1);
            scope.forEach(300, i -> {
                Atomics.max(slots, Atomics.add(next, 0, 1), i);
                Atomics.add(total, 0, i);
            });
            assertArrayEquals(IntStream.range(0, 300).asLongStream().toArray(),
                    Arrays.stream(slots.toArray()).sorted().toArray());
            assertEquals(44850, Atomics.add(total, 0, 1));
            assertEquals(44851, total.get(0));
        }
    }

    @Test
    void shufflesAndVotes() {
        double[][] out = new double[64][6];
        gpu.launch(Grid.blocks(1).threads(64), () -> {
            int i = Block.threadX();
            double[] row = out[i];
            row[0] = Warp.shuffle(i, 3);
            row[1] = Warp.shuffleUp((long) i << 32, 2) >> 32;
            row[2] = Warp.shuffleDown((float) i, 2);
            row[3] = Warp.shuffleXor((double) i, 1);
            Warp.barrier();
            row[4] = Warp.ballot(i % 32 < 3);
            row[5] = (Warp.any(i == 40) ? 1 : 0) + (Warp.all(i < 40) ? 2 : 0);
        });
        for (int i = 0; i < 64; i++) {
            int lane = i % Warp.SIZE;
            assertArrayEquals(new double[] {i - lane + 3, lane < 2 ? i : i - 2, lane > 29 ? i : i + 2, i ^ 1, 7,
                i < 32 ? 2 : 1}, out[i], "thread " + i);
        }
    }

    @Test
    void fastMathIsCloseAndFusesOnlyWhenAsked() {
        float[][] actual = new float[50][9];
        gpu.forEach(actual.length, i -> fast(0.1f + i / 20f, actual[i]));
        float[] expected = new float[9];
        for (int i = 0; i < actual.length; i++) {
            fast(0.1f + i / 20f, expected);
            assertArrayEquals(expected, actual[i], 1e-3f);
        }
        float[] x = {1 + 0x1p-13f, 0, 0};
        gpu.forEach(1, i -> {
            x[1] = x[0] * x[0] - (1 + 0x1p-12f);
            x[2] = FastMath.multiplyAdd(x[0], x[0], -(1 + 0x1p-12f));
        });
        assertArrayEquals(new float[] {x[0], 0, 0x1p-26f}, x);
    }

    private static void fast(float x, float[] out) {
        out[0] = FastMath.sin(x);
        out[1] = FastMath.cos(x);
        out[2] = FastMath.tanh(x);
        out[3] = FastMath.exp(x);
        out[4] = FastMath.log(x);
        out[5] = FastMath.sqrt(x);
        out[6] = FastMath.rsqrt(x);
        out[7] = FastMath.pow(x, 1.5f);
        out[8] = FastMath.divide(1, x);
    }

    @Test
    void blocksAndWarpsExistOnlyInKernels() {
        assertFails(UnsupportedOperationException.class, Block::threadX, "only in a kernel");
        assertFails(UnsupportedOperationException.class, Warp::barrier, "only in a kernel");
    }

    @Test
    @NeedsGpu("billions of threads")
    void rangesPastAnIntAndPastOneGrid() {
        try (Scope scope = gpu.scope()) {
            ByteArray bytes = scope.bytes((1L << 31) + 5);
            LongArray count = scope.longs(2);
            scope.forEach(bytes.length(), i -> bytes.set(i, (byte) (i >>> 31)));
            scope.forEach(Integer.MAX_VALUE, i -> {
                if (i > Integer.MAX_VALUE - 300 || i < 0) {
                    Atomics.add(count, 0, 1);
                }
            });
            scope.forEach(33, 1_100_000, (x, y) -> Atomics.add(count, 1, x == 32 ? y : 0));
            assertArrayEquals(new byte[] {0, 1, 1, 1, 1, 1}, bytes.slice(Integer.MAX_VALUE, bytes.length()).toArray());
            assertArrayEquals(new long[] {299, 1_100_000L * 1_099_999 / 2}, count.toArray());
        }
    }
}
