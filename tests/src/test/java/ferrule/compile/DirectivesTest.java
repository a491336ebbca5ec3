package ferrule.compile;

import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.compile.Directives;
import java.util.Collections;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DirectivesTest {
    @ParameterizedTest
    @ValueSource(strings = {"ERR", "DIR", "CR", "STR"})
    void aMacroBeforeAStringHidesNoInclude(String macro) {
        Directives directives = new Directives("void f() { printf(" + macro + "\"x\"); g(); }\n#include <late.h>\n");
        assertEquals(Collections.singletonList("late.h"), directives.names);
    }

    @ParameterizedTest
    @ValueSource(strings = {"R", "LR", "uR", "UR", "u8R"})
    void aRawStringHoldsNoDirective(String prefix) {
        Directives directives = new Directives("auto s = " + prefix + "\"(\n#include <text.h>\n)\";\n#include <a.h>\n");
        assertEquals(Collections.singletonList("a.h"), directives.names);
    }
}
