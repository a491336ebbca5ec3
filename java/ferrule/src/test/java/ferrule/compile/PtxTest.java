package ferrule.compile;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.internal.compile.Ptx;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PtxTest {
    @Test
    void kernelsAreFoundAmongCommentsAndStrings() {
        String[] noise = {"// .entry no()\n", "/* \" \n.entry no() */", ".file 1 \"/* .entry no()\"\n", "// \"\r\n",
            ".u32 x = 4/2;", "\"\n", "/**/", "/*/ .entry no() */", ""};
        Random random = new Random(9);
        for (int round = 0; round < 300; round++) {
            StringBuilder text = new StringBuilder();
            List<String> expected = new ArrayList<>();
            for (int kernel = 0; kernel < 6; kernel++) {
                expected.add("k" + kernel);
                text.append(noise[random.nextInt(noise.length)]);
                text.append(".entry/* a */k" + kernel + "(.param .u32 n// )\n) { ret; }\n");
            }
            Ptx ptx = new Ptx(text.toString());
            assertEquals(expected, new ArrayList<>(ptx.kernels()), ptx.text);
            assertEquals(".param .u32 n \n", ptx.parameters("k5"), ptx.text);
            assertDoesNotThrow(new Ptx(text.substring(0, random.nextInt(text.length())))::kernels);
        }
    }
}
