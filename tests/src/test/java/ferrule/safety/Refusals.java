package ferrule.safety;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

/** Assertions on what a mistake throws. */
public final class Refusals {
    private Refusals() {
    }

    /** The message must start with the first part and hold the others. */
    public static void assertRefused(Class<? extends Throwable> type, Executable call, String... parts) {
        String message = assertThrows(type, call).getMessage();
        assertTrue(message.startsWith(parts[0]), message);
        for (String part : parts) {
            assertTrue(message.contains(part), () -> "no \"" + part + "\" in: " + message);
        }
    }

    public static void assertWrong(Executable call, String... parts) {
        assertRefused(IllegalArgumentException.class, call, parts);
    }

    public static void assertStale(Executable call, String... parts) {
        assertRefused(IllegalStateException.class, call, parts);
    }
}
