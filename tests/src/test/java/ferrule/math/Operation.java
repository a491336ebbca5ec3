package ferrule.math;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import jcuda.Pointer;

/** A call of a library, and how much of each operand it touches by the routine's definition. */
final class Operation {
    interface Call {
        /** Takes the start of each operand by its name, and returns the result or the status. */
        Object run(Map<String, Pointer> operands) throws Exception;
    }

    static final class Operand {
        final String name;
        final Precision precision;
        /** From the first element to the last one that is touched. */
        final int count;

        Operand(String name, Precision precision, int count) {
            this.name = name;
            this.precision = precision;
            this.count = count;
        }

        long bytes() {
            return (long) count * precision.bytes();
        }
    }

    final String description;
    final List<Operand> operands = new ArrayList<>();
    final Call call;
    /** Whether its output may hold any pattern of bits, that of a NaN included. */
    boolean yieldsBits;
    /** A value in an operand's last element that must change the outcome. */
    Complex outlier = new Complex(8, 0);

    Operation(String description, Call call) {
        this.description = description;
        this.call = call;
    }

    Operation with(String name, Precision precision, int count) {
        operands.add(new Operand(name, precision, count));
        return this;
    }

    /** From one member of a batch to the next. cuBLAS may assume that each is aligned to 16 bytes. */
    static int distance(int elements) {
        return (elements / 8 + 1) * 8;
    }

    /** A list of pointers to members that lie {@code bytes} apart. */
    static Pointer members(Pointer first, int count, long bytes) {
        return Pointer.to(IntStream.range(0, count).mapToObj(i -> first.withByteOffset(i * bytes))
                .toArray(Pointer[]::new));
    }
}
