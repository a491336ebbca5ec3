package ferrule.examples.arrow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import ferrule.Device;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StandardScoresTest {
    @AutoClose
    private static final Device GPU = Device.open();
    /** Closing it fails if a buffer was leaked. */
    @AutoClose
    private static final BufferAllocator ALLOCATOR = new RootAllocator();

    @AutoClose
    private final Float8Vector column = new Float8Vector("column", ALLOCATOR);
    @AutoClose
    private final Float8Vector scores = new Float8Vector("scores", ALLOCATOR);

    /** Leaves a NaN under each null, which would spoil every score if it were counted. */
    private void fill(Double... values) {
        for (int row = 0; row < values.length; row++) {
            column.setSafe(row, values[row] == null ? Double.NaN : values[row]);
            if (values[row] == null) {
                column.setNull(row);
            }
        }
        column.setValueCount(values.length);
    }

    private void fillRandomly(int rows) {
        Random random = new Random(rows);
        fill(IntStream.range(0, rows).mapToObj(row -> random.nextInt(4) == 0 ? null : 20 + 5 * random.nextGaussian())
                .toArray(Double[]::new));
    }

    private static List<Double> listOf(Float8Vector vector) {
        return IntStream.range(0, vector.getValueCount()).mapToObj(vector::getObject).collect(Collectors.toList());
    }

    private List<Double> scoresOf(Double... values) {
        fill(values);
        StandardScores.compute(GPU, column, scores);
        return listOf(scores);
    }

    private void assertScoresAsInJava(Float8Vector input) {
        List<Double> values = listOf(input);
        double mean = values.stream().filter(Objects::nonNull).collect(Collectors.averagingDouble(value -> value));
        double deviation = Math.sqrt(values.stream().filter(Objects::nonNull)
                .collect(Collectors.averagingDouble(value -> (value - mean) * (value - mean))));
        StandardScores.compute(GPU, input, scores);
        assertEquals(values, listOf(input));
        assertEquals(values.size(), scores.getValueCount());
        for (int row = 0; row < values.size(); row++) {
            assertEquals(values.get(row) == null, scores.isNull(row), "row " + row);
            if (values.get(row) != null) {
                assertEquals((values.get(row) - mean) / deviation, scores.get(row), 1e-12, "row " + row);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 8, 9, 5003})
    void theScoresAndNullsAreThoseOfPlainJava(int rows) {
        fillRandomly(rows);
        assertScoresAsInJava(column);
    }

    @Test
    void aSliceThatStartsInsideAByteOfTheBitmap() {
        fillRandomly(100);
        try (Float8Vector slice = new Float8Vector("slice", ALLOCATOR)) {
            column.makeTransferPair(slice).splitAndTransfer(13, 70);
            assertScoresAsInJava(slice);
        }
    }

    @Test
    void columnsWithNothingToCompare() {
        assertEquals(Arrays.asList(), scoresOf());
        assertEquals(Arrays.asList(null, null), scoresOf(null, null));
        assertEquals(Arrays.asList(0.0, null, 0.0, 0.0), scoresOf(0.1, null, 0.1, 0.1));
    }

    @Test
    void theColumnStaysOffTheHeap() {
        // The first call compiles. A later one allocates under a megabyte, however long the column is.
        fillRandomly(5003);
        StandardScores.compute(GPU, column, scores);
        int rows = 500_000;
        fillRandomly(rows);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum();
        StandardScores.compute(GPU, column, scores);
        long allocated = Arrays.stream(threads.getThreadAllocatedBytes(threads.getAllThreadIds())).sum() - before;
        assertTrue(before > 0 && allocated < rows * Double.BYTES * 3 / 4, allocated + " bytes");
    }

    @Test
    void theProgramPrintsTheScoresOfItsArguments() {
        PrintStream console = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true));
        try {
            StandardScores.main(new String[] {"1", "null", "3", "null"});
        } finally {
            System.setOut(console);
        }
        assertEquals("[-1.0, null, 1.0, null]", printed.toString().trim());
    }
}
