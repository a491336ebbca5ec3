package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

/** Assertions on what a call throws, and on words anywhere in the message. */
public final class Failures {
    private Failures() {
    }

    public static <T extends Throwable> T assertFails(Class<T> type, Executable call, String... words) {
        T thrown = assertThrows(type, call, () -> String.join(", ", words));
        for (String word : words) {
            assertTrue(String.valueOf(thrown.getMessage()).contains(word), () -> "no \"" + word + "\" in " + thrown);
        }
        return thrown;
    }

    public static <T extends Throwable> T assertRefused(Class<T> type, String words, Executable call) {
        return assertFails(type, call, words);
    }

    public static void assertWrong(String words, Executable call) {
        assertFails(IllegalArgumentException.class, call, words);
    }
}
