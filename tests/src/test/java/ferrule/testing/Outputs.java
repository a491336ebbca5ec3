package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.util.function.Consumer;

/** Turns a call with one output array into an expression. Outputs start at a value that no test expects. */
public final class Outputs {
    private static final int UNWRITTEN = -12345;

    private Outputs() {
    }

    public static int intOf(Consumer<int[]> call) {
        int[] value = {UNWRITTEN};
        call.accept(value);
        assertNotEquals(UNWRITTEN, value[0], "the output was not written");
        return value[0];
    }

    public static long longOf(Consumer<long[]> call) {
        long[] value = {UNWRITTEN};
        call.accept(value);
        assertNotEquals(UNWRITTEN, value[0], "the output was not written");
        return value[0];
    }

    public static String stringOf(Consumer<String[]> call) {
        String[] value = new String[1];
        call.accept(value);
        assertNotNull(value[0], "the output was not written");
        return value[0];
    }

    /** Hands a fresh handle or struct to the call that fills it. */
    public static <T> T filled(T output, Consumer<T> call) {
        call.accept(output);
        return output;
    }
}
