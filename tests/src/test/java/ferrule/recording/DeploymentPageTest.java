package ferrule.recording;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.HostOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

@HostOnly
class DeploymentPageTest {
    private static String read(String file) throws IOException {
        return new String(Files.readAllBytes(Paths.get(System.getProperty("ferrule.test.root"), file)), UTF_8);
    }

    /** {@code cargo xtask test-install} runs those builds. */
    @Test
    void theRecipesAreQuotedFromTheStarters() throws IOException {
        Matcher recipe = Pattern.compile("(?s)```(xml|kotlin)\\R(.*?)```").matcher(read("docs/deployment.md"));
        int count = 0;
        for (; recipe.find(); count++) {
            String build = read(recipe.group(1).equals("xml") ? "starters/maven/pom.xml"
                    : "starters/gradle/build.gradle.kts");
            assertTrue(build.replaceAll("\\s", "").contains(recipe.group(2).replaceAll("\\s", "")), recipe.group(2));
        }
        assertEquals(4, count);
    }
}
