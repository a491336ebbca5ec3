package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertAll;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.function.Executable;

/** Releases what a test under {@link WithContext} acquired, whether it passed or not. */
public final class Cleanup {
    private static final Deque<Executable> ACTIONS = new ArrayDeque<>();

    private Cleanup() {
    }

    /** Actions run in reverse order. One that throws fails the test, and the others still run. */
    public static synchronized void afterTest(Executable action) {
        ACTIONS.push(action);
    }

    static synchronized void runAll() {
        List<Executable> actions = new ArrayList<>(ACTIONS);
        ACTIONS.clear();
        assertAll("clean-up", actions);
    }
}
