package ferrule.lambdas;

import static ferrule.testing.Failures.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.BFloat16Array;
import ferrule.Body;
import ferrule.ByteArray;
import ferrule.DoubleArray;
import ferrule.Float16Array;
import ferrule.FloatArray;
import ferrule.IntArray;
import ferrule.LongArray;
import ferrule.Scope;
import ferrule.ShortArray;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a body captures, how that reaches the device, and when it is translated again. */
class CapturesTest extends WithDevice {
    private static final int[] CHANGING = {1, 2, 3};
    private static final int[] ALIASED = {1, 2};
    private static int setting;

    private float scale;
    private int[] optional;
    /** No kernel could take it, which must not matter to the bodies that read the other fields. */
    private final Thread unused = Thread.currentThread();

    @Test
    void everyPrimitiveKeepsItsBitsAlsoOnceTheLaunchIsHot() {
        for (int round = 0; round < 130; round++) {
            boolean flag = round % 2 == 0;
            byte tiny = (byte) -round;
            short small = (short) (-300 * round);
            char letter = (char) (65535 - round);
            int whole = -round * 1_000_003;
            long wide = Long.MIN_VALUE + round;
            float single = -round / 7f;
            double real = round / -9.0;
            Integer box = round * 1000;
            assertAsOnJvm(1, i -> ((((flag ? 1L : 0) * 31 + tiny) * 31 + small) * 31 + letter) * 31 + whole + wide
                    + bits(single) * 3 + bits(real) + box);
        }
    }

    @Test
    void arraysOfEveryTypeGoBothWays() {
        boolean[] flags = {true, false};
        byte[] bytes = {-1, 127};
        short[] shorts = {-1, 32767};
        char[] chars = {'a', 65535};
        long[] longs = {-1, 1L << 40};
        double[] doubles = {0.5, -1};
        gpu.forEach(2, i -> {
            flags[i] = !flags[i];
            longs[i] += bytes[i]++ + shorts[i]++ + chars[i]++;
            doubles[i]++;
        });
        assertArrayEquals(new boolean[] {false, true}, flags);
        assertArrayEquals(new byte[] {0, -128}, bytes);
        assertArrayEquals(new short[] {0, -32768}, shorts);
        assertArrayEquals(new char[] {'b', 0}, chars);
        assertArrayEquals(new long[] {94, (1L << 40) + 127 + 32767 + 65535}, longs);
        assertArrayEquals(new double[] {1.5, 0}, doubles);
    }

    @Test
    void deviceArraysOfEveryTypeAndTheirSlices() {
        try (Scope scope = gpu.scope()) {
            ByteArray bytes = scope.copyOf(new byte[] {9, -1, 2}).slice(1, 3);
            ShortArray shorts = scope.shorts(2);
            IntArray ints = scope.ints(2);
            LongArray longs = scope.longs(2);
            DoubleArray doubles = scope.doubles(2);
            Float16Array halves = scope.float16s(new float[] {1, 2048});
            BFloat16Array brains = scope.bfloat16s(new float[] {1, 256});
            scope.forEach(bytes.length(), i -> {
                shorts.set(i, bytes.get(i));
                ints.set(i, shorts.get(i) * 2);
                longs.set(i, ints.get(i) * bytes.length());
                doubles.set(i, longs.get(i) + 0.5);
                halves.set(i, halves.get(i) + 3);
                brains.set(i, brains.get(i) + 3);
            });
            assertArrayEquals(new double[] {-3.5, 8.5}, doubles.toArray());
            assertArrayEquals(new float[] {4, 2052}, halves.toFloatArray());
            assertArrayEquals(new float[] {4, 260}, brains.toFloatArray());
        }
    }

    @Test
    void nestedAndRaggedArraysWithSharedAndMissingRows() {
        int[] shared = {1, 2};
        int[][][] cube = {{shared, {}, null}, {{5, 6, 7}}, {shared}};
        gpu.forEach(1, once -> {
            for (int[][] plane : cube) {
                for (int[] row : plane) {
                    for (int i = 0; row != null && i < row.length; i++) {
                        row[i] += plane.length * 10;
                    }
                }
            }
            shared[0] *= 2;
        });
        assertEquals("[[[82, 42], [], null], [[15, 16, 17]], [[82, 42]]]", Arrays.deepToString(cube));
        assertSame(shared, cube[2][0]);
    }

    @Test
    void manyRowsAndLargeArraysBesideThem() {
        int[][] rows = new int[700][];
        Arrays.setAll(rows, row -> IntStream.range(row, 2 * row + 1).toArray());
        int[] large = IntStream.range(0, 300_000).toArray();
        long[] wide = new long[150_000];
        gpu.forEach(rows.length, row -> wide[wide.length - 1 - row] = rows[row][row] += large[large.length - 1 - row]);
        for (int row = 0; row < rows.length; row++) {
            int[] expected = IntStream.range(row, 2 * row + 1).toArray();
            expected[row] += large.length - 1 - row;
            assertArrayEquals(expected, rows[row]);
            assertEquals(expected[row], wide[wide.length - 1 - row]);
        }
    }

    @Test
    void twoReferencesToOneArrayStayOneArray() {
        int[] one = {1};
        int[] other = {1};
        assertEquals(1, writeAndRead(one, other));
        assertEquals(1006, writeAndRead(other, other));
        assertArrayEquals(new int[] {6, 6}, new int[] {one[0], other[0]});
    }

    private static long writeAndRead(int[] written, int[] read) {
        return onDevice(1, i -> {
            written[0] = read[0] + 5;
            return read[0] + (written == read ? 1000 : 0);
        })[0];
    }

    @Test
    void newValuesAreNotTranslatedAgain() {
        String source = null;
        for (int round = 1; round < 4; round++) {
            float[] data = new float[round * 100];
            DayOfWeek day = DayOfWeek.of(round);
            scale = round;
            setting = 10 * round;
            Body.OfInt body = i -> data[i] = scale + setting + 100 * day.ordinal();
            gpu.forEach(data.length, body);
            assertEquals(111 * round - 100, data[data.length - 1]);
            source = source == null ? gpu.sourceOf(body) : source;
            assertSame(source, gpu.sourceOf(body));
        }
    }

    @Test
    void aFieldMayBeNullAtOneLaunchAndNotAtTheNext() {
        for (int[] each : new int[][] {null, {7}, null, {}}) {
            optional = each;
            assertAsOnJvm(1, i -> optional == null ? -1 : optional.length);
        }
    }

    @Test
    void aTableThatChangesIsReadAgain() {
        long[] out = new long[3];
        Body.OfInt body = i -> out[i] = CHANGING[i];
        String[] sources = new String[3];
        for (int round = 0; round < 3; round++) {
            CHANGING[1] = 50 + round;
            gpu.forEach(3, body);
            assertArrayEquals(new long[] {1, 50 + round, 3}, out);
            sources[round] = gpu.sourceOf(body);
        }
        assertNotEquals(sources[0], sources[1]);
        assertSame(sources[1], sources[2]);
    }

    @Test
    void aTableThatIsWrittenUnderAnotherName() {
        int[] alias = ALIASED;
        int[] seen = new int[2];
        gpu.forEach(2, i -> {
            alias[i] = 40 + i;
            seen[i] = ALIASED[i];
        });
        assertArrayEquals(new int[] {40, 41}, seen);
    }

    @Test
    void moreValuesThanACallHasCellsFor() {
        Integer[] boxes = IntStream.range(0, 140).boxed().toArray(Integer[]::new);
        assertAsOnJvm(boxes.length, i -> boxes[i]);
    }

    @Test
    void aViewThatPromisesNotToWriteIsHeldToIt() {
        try (Scope scope = gpu.scope()) {
            FloatArray view = scope.copyOf(new float[] {3}).readOnly();
            assertEquals(3, onDevice(1, i -> (long) view.get(i))[0]);
            assertFails(UnsupportedOperationException.class, () -> scope.forEach(1, i -> view.set(i, 1)), "read-only");
        }
    }

    @Test
    void wrongArgumentsAreRefused() {
        FloatArray closed;
        try (Scope scope = gpu.scope()) {
            closed = scope.floats(1);
        }
        boolean[] ran = new boolean[1];
        assertFails(IllegalStateException.class, () -> gpu.forEach(1, i -> closed.set(i, 1)), "closed");
        assertFails(IllegalArgumentException.class, () -> gpu.forEach(-1, i -> ran[0] = true), "negative size -1");
        assertFails(NullPointerException.class, () -> gpu.forEach(1, (Body.OfInt) null), "body");
        Body.OfInt body = i -> ran[0] = true;
        gpu.forEach(0, body);
        assertFalse(ran[0]);
        gpu.forEach(1L, body);
        assertTrue(ran[0]);
    }
}
