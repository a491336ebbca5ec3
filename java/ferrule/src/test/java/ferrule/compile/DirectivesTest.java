package ferrule.compile;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import ferrule.internal.compile.Directives;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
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

    @Test
    void noIncludeHidesAmongOtherText() {
        String[] noise = {"// #include MACRO\n", "/* \n#include MACRO\n */\n", "char c = '\"';\n", "int n = 1'000;\r\n",
            "const char *s = \"/* \\\" \";\n", "auto r = R\"x(\n#include MACRO\n)\" /* )x\";\n", "#error don't\n",
            "#define A \\\n #include MACRO\n", "char q = '\\''; // /*\n", "\n", "#\n"};
        String[] forms = {"#include <%s>\n", " \t# include\"%s\" // x\r\n", "/* a */ #inc\\\nlude_next /* b */ <%s>\n",
            "#if __has_include( \"%s\" )\n"};
        Random random = new Random(9);
        for (int round = 0; round < 300; round++) {
            StringBuilder text = new StringBuilder();
            List<String> expected = new ArrayList<>();
            for (int line = 0; line < 8; line++) {
                expected.add("d//file " + line + ".h");
                text.append(noise[random.nextInt(noise.length)]);
                text.append(String.format(forms[random.nextInt(forms.length)], expected.get(line)));
            }
            Directives directives = new Directives(text.toString());
            assertEquals(expected, directives.names, text.toString());
            assertNull(directives.doubt(), text.toString());
            assertEquals(Collections.emptyList(), directives.computed, text.toString());
            assertDoesNotThrow(() -> new Directives(text.substring(0, random.nextInt(text.length()))));
        }
    }
}
