package ferrule.operations;

import ferrule.testing.NeedsGpu;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** It compiles two programs for each type, which would take much of {@link SortTest}'s time limit. */
@NeedsGpu("the speed")
class ManyTilesSortTest extends SortChecks {
    @ParameterizedTest
    @EnumSource
    void keysAndIndexesOfEveryType(KeyType type) {
        checkKeys(type, KeyPattern.SPECIAL, 300_007);
        checkIndexes(type, KeyPattern.RANDOM, 300_007);
    }
}
