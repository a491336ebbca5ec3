package ferrule.cusolver;

import ferrule.math.MathFixtures;
import ferrule.testing.Cleanup;
import ferrule.testing.NeedsGpu;
import ferrule.testing.WithContext;
import java.lang.reflect.Method;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The library alone would write over the guard that follows each workspace. */
@WithContext
@NeedsGpu(MathFixtures.WHY)
class ShortWorkspaceTest {
    @ParameterizedTest
    @MethodSource("ferrule.cusolver.Replays#dense")
    void aWorkspaceOfOneElementGivesTheSameResults(Method test) throws Throwable {
        Routine.skimps = true;
        Cleanup.afterTest(() -> Routine.skimps = false);
        Replays.run(test);
    }
}
