package ferrule.lambdas;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.Device;
import java.io.Serializable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.function.Executable;

/** Gives a class's tests one device. Closing it fails if a fault was never reported. */
abstract class WithDevice {
    static Device gpu;

    /** A result for each index. */
    interface Values extends Serializable {
        long at(int index);
    }

    @BeforeAll
    static void open() {
        gpu = Device.open();
    }

    @AfterAll
    static void close() {
        gpu.close();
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

    static <T extends Throwable> T assertFails(Class<T> type, Executable call, String... words) {
        T thrown = assertThrows(type, call);
        for (String word : words) {
            assertTrue(String.valueOf(thrown.getMessage()).contains(word), "no \"" + word + "\" in " + thrown);
        }
        return thrown;
    }

    static int thisLine() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }
}
