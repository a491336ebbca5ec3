package ferrule.operations;

import static ferrule.operations.KeyPattern.pick;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.commons.support.ReflectionSupport.findMethod;
import static org.junit.platform.commons.support.ReflectionSupport.invokeMethod;
import static org.junit.platform.commons.support.ReflectionSupport.tryToReadFieldValue;

import ferrule.ByteArray;
import ferrule.CudaArray;
import ferrule.Device;
import ferrule.DeviceArray;
import ferrule.IntArray;
import ferrule.LongArray;
import ferrule.Scope;
import ferrule.ShortArray;
import ferrule.TopK;
import ferrule.internal.objects.Memory;
import ferrule.internal.objects.Queue;
import ferrule.internal.sorting.Columns;
import ferrule.internal.sorting.Sort;
import ferrule.internal.sorting.SortPrograms;
import ferrule.internal.sorting.Tuning;
import ferrule.internal.templates.Instances;
import ferrule.internal.templates.NumberType;
import ferrule.testing.NeedsGpu;
import ferrule.testing.NeedsMuchMemory;
import java.math.BigInteger;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Arrays that are too long for the JDK, so their order is known by construction and checked on the device. */
class LongSortTest {
    private static final int ODD = 0x9e3779b1;
    private static final int INVERSE = BigInteger.valueOf(ODD).modInverse(BigInteger.ONE.shiftLeft(32)).intValue();
    private static final int SHORTS = 1 << 16;

    /** One for each test, so that its pool does not keep the memory of the last. */
    private final Device gpu = Device.open();

    @AfterEach
    void close() {
        gpu.close();
    }

    @Test
    @NeedsGpu("17 GB of memory, and the speed")
    @NeedsMuchMemory
    void keysPast2To31() {
        checkKeys((1L << 31) + 12_345);
    }

    @Test
    @NeedsGpu("26 GB of memory, and the speed")
    @NeedsMuchMemory
    void pairsPast2To32() {
        checkPairs(SHORTS + 3);
    }

    @Test
    @NeedsGpu("40 GB of memory, and the speed")
    @NeedsMuchMemory
    void indexesAndTopKPast2To32() {
        checkIndexes((1L << 24) + 77);
        checkTopK((1L << 32) + 100_001);
    }

    @Test
    void theSameOnShortArrays() {
        checkKeys(40_001);
        checkPairs(2);
        checkIndexes(201);
        checkTopK(100_001);
    }

    /** A pass over a long array is several launches. Here each takes two tiles. */
    @Test
    void portionsContinueEachOther() throws Exception {
        int tile = Tuning.tile(4, 8);
        for (int length : new int[] {4 * tile, 4 * tile + 1, 5 * tile + 1}) {
            long[] keys = KeyPattern.SPECIAL.keys(KeyType.FLOAT, length, new SplittableRandom(length));
            long[] indexes = LongStream.range(0, length).toArray();
            try (Scope scope = gpu.scope()) {
                DeviceArray<?> sorted = KeyType.FLOAT.upload(scope, keys);
                LongArray values = scope.copyOf(indexes);
                Instances programs = (Instances) invokeMethod(findMethod(Scope.class, "programs").get(), scope);
                Queue queue = (Queue) tryToReadFieldValue(Scope.class.getDeclaredField("queue"), scope).get();
                Columns columns = new Columns(memoryOf(sorted), memoryOf(values));
                new Sort(programs.load(SortPrograms.sorting(NumberType.FLOAT, 8)), queue, 4, 8, length)
                        .byRadix(columns, columns, 2 * tile);
                long[] order = KeyType.FLOAT.order(keys, false);
                assertArrayEquals(order, values.toArray());
                assertArrayEquals(pick(keys, order), KeyType.FLOAT.read(sorted));
            }
        }
    }

    private static Memory memoryOf(DeviceArray<?> array) throws Exception {
        return (Memory) tryToReadFieldValue(CudaArray.class.getDeclaredField("memory"), array).get();
    }

    /** The keys all differ. If they rise strictly and each is one of the original ones, none is lost. */
    private void checkKeys(long length) {
        int inverse = INVERSE;
        try (Scope scope = gpu.scope()) {
            IntArray keys = scope.ints(length);
            LongArray wrong = scope.longs(1);
            scope.forEach(length, (long i) -> keys.set(i, (int) i * ODD));
            scope.sort(keys);
            scope.forEach(length, (long i) -> {
                if (i > 0 && keys.get(i - 1) >= keys.get(i) || (keys.get(i) * inverse & 0xffffffffL) >= length) {
                    wrong.set(0, i + 1);
                }
            });
            assertNone(wrong);
        }
    }

    /** Every short occurs once in each round, and its value tells the round. */
    private void checkPairs(long rounds) {
        try (Scope scope = gpu.scope()) {
            ShortArray keys = scope.shorts(rounds * SHORTS);
            ByteArray values = scope.bytes(keys.length());
            LongArray wrong = scope.longs(1);
            scope.forEach(keys.length(), (long i) -> {
                keys.set(i, (short) (i * ODD));
                values.set(i, (byte) (i / SHORTS));
            });
            scope.sort(keys, values);
            scope.forEach(keys.length(), (long i) -> {
                if (keys.get(i) != i / rounds + Short.MIN_VALUE || values.get(i) != (byte) (i % rounds)) {
                    wrong.set(0, i + 1);
                }
            });
            assertNone(wrong);
        }
    }

    private void checkIndexes(long rounds) {
        try (Scope scope = gpu.scope()) {
            ByteArray keys = scope.bytes(rounds * 256);
            LongArray wrong = scope.longs(1);
            scope.forEach(keys.length(), (long i) -> keys.set(i, (byte) i));
            LongArray indexes = scope.sortedIndexes(keys);
            scope.forEach(keys.length(), (long i) -> {
                if (indexes.get(i) != i % rounds * 256 + (i / rounds + Byte.MIN_VALUE & 255)) {
                    wrong.set(0, i + 1);
                }
            });
            assertNone(wrong);
        }
    }

    /** Three keys stand out, and the first of all the zeros follow them. */
    private void checkTopK(long length) {
        try (Scope scope = gpu.scope()) {
            ByteArray keys = scope.bytes(length);
            keys.set(length - 1, (byte) 9);
            keys.set(length - 5000, (byte) 7);
            keys.set(length / 2, (byte) 7);
            for (int k : new int[] {10, Tuning.FEW, 5000}) {
                TopK<ByteArray> top = scope.topK(keys, k);
                assertArrayEquals(LongStream.concat(LongStream.of(length - 1, length / 2, length - 5000),
                        LongStream.range(0, k - 3)).toArray(), top.indexes().toArray());
                assertArrayEquals(new byte[] {9, 7, 7, 0}, top.values().slice(0, 4).toArray());
            }
        }
    }

    private static void assertNone(LongArray wrong) {
        assertEquals(-1, wrong.get(0) - 1, "the index of a wrong element");
    }
}
