package ferrule.examples.arrow;

import ferrule.ByteArray;
import ferrule.Device;
import ferrule.DoubleArray;
import ferrule.DoubleValues;
import ferrule.Scope;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.Float8Vector;

/**
 * Says for each value of an Arrow column how many standard deviations it is from the mean. The data goes from Arrow's
 * memory to the GPU and back, and never onto the Java heap.
 */
public final class StandardScores {
    private StandardScores() {
    }

    /** Prints the scores of the arguments, each of which is a number or {@code null}. */
    public static void main(String[] args) {
        try (Device gpu = Device.open();
                BufferAllocator allocator = new RootAllocator();
                Float8Vector column = new Float8Vector("values", allocator);
                Float8Vector scores = new Float8Vector("scores", allocator)) {
            for (int row = 0; row < args.length; row++) {
                if (!args[row].equals("null")) {
                    column.setSafe(row, Double.parseDouble(args[row]));
                }
            }
            column.setValueCount(args.length);
            compute(gpu, column, scores);
            System.out.println(scores);
        }
    }

    /** Replaces the content of {@code scores}. A null counts for nothing and stays null; equal values all score 0. */
    public static void compute(Device gpu, Float8Vector column, Float8Vector scores) {
        int rows = column.getValueCount();
        try (Scope scope = gpu.scope()) {
            DoubleArray values = scope.copyOf(valuesOf(column, rows));
            ByteArray validity = scope.copyOf(validityOf(column, rows));

            // The place of a null holds anything, so every step asks the bitmap first.
            DoubleValues present = scope.range(0, rows).filter(row -> isSet(validity, row)).mapToDouble(values::get);
            // Counted from the least value, the mean of equal ones has no rounding error.
            double least = present.min().orElse(0);
            double mean = least + present.map(value -> value - least).average().orElse(0);
            double deviation = Math.sqrt(present.map(value -> (value - mean) * (value - mean)).average().orElse(0));
            scope.forEach(rows, row ->
                    values.set(row, isSet(validity, row) && deviation != 0 ? (values.get(row) - mean) / deviation : 0));

            scores.allocateNew(rows);
            values.copyTo(valuesOf(scores, rows));
            validity.copyTo(validityOf(scores, rows));
            scores.setValueCount(rows);
        }
    }

    /** Arrow has one bit for each row, starting at a byte's lowest, which is 0 for a null. */
    private static boolean isSet(ByteArray bitmap, long row) {
        return (bitmap.get(row >> 3) >> (row & 7) & 1) != 0;
    }

    /** A view of Arrow's own memory. Like any buffer, it ends at 2 GiB. */
    private static DoubleBuffer valuesOf(Float8Vector column, int rows) {
        return column.getDataBuffer().nioBuffer(0, Math.multiplyExact(rows, Double.BYTES))
                .order(ByteOrder.nativeOrder()).asDoubleBuffer();
    }

    private static ByteBuffer validityOf(Float8Vector column, int rows) {
        return column.getValidityBuffer().nioBuffer(0, BitVectorHelper.getValidityBufferSize(rows));
    }
}
