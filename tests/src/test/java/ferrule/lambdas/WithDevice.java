package ferrule.lambdas;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import ferrule.testing.SharedDevice;
import java.io.Serializable;
import java.util.stream.IntStream;

/** Runs a function of the index on the device, and compares it with the JVM. */
abstract class WithDevice extends SharedDevice {
    /** A result for each index. */
    interface Values extends Serializable {
        long at(int index);
    }

    static long[] onDevice(int count, Values values) {
        long[] results = new long[count];
        gpu.forEach(count, i -> results[i] = values.at(i));
        return results;
    }

    static void assertAsOnJvm(int count, Values values) {
        assertArrayEquals(IntStream.range(0, count).mapToLong(values::at).toArray(), onDevice(count, values));
    }

    static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    static int thisLine() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }
}
