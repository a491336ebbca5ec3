package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import ferrule.internal.core.Waits;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.function.Executable;

/** Turns a wait that would never end into a failure. */
public final class Deadlines {
    private Deadlines() {
    }

    /** Fails if the work waits for a stream that is stalled. */
    public static void assertPrompt(Executable work) {
        assertTimeoutPreemptively(Duration.ofSeconds(10), work);
    }

    public static void eventually(BooleanSupplier condition) {
        assertPrompt(() -> Waits.until(condition, 1_000_000));
    }
}
