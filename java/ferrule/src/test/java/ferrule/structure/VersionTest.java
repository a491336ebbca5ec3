package ferrule.structure;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The version is set in the parent POM. What has to spell it out, such as a snippet in the manual, must agree. */
class VersionTest {
    private static final File ROOT = new File("../..");
    private static final Pattern FILE = Pattern.compile("(?!CHANGELOG).*\\.(md|xml|gradle|kts|properties|toml|yml)");
    private static final Pattern FOLDER = Pattern.compile("(?!(target|dist|build|\\.(?!github$).*)$).*");
    /** A jar's name, Gradle's and Maven's coordinates, a build's property, and the last words of an error. */
    private static final Pattern MENTION = Pattern.compile("(?:\\bferrule(?:-[a-z]+)*-|io\\.ferrule:[a-z-]+:"
            + "|<artifactId>ferrule[a-z-]*</artifactId>\\s*<version>|ferrule\\.?[vV]ersion(?:>|\\s*=\\s*\"?)"
            + "|, Ferrule )(\\d+\\.\\d+\\.\\d+(?:-(?:SNAPSHOT|rc\\d+))?)");

    @Test
    void everyFileNamesTheVersionOfTheBuild() throws IOException {
        String version = version();
        List<String> mentions = new ArrayList<>();
        collect(ROOT, mentions);
        assertTrue(mentions.contains(new File(ROOT, "README.md") + ": " + version), mentions.toString());
        mentions.removeIf(mention -> mention.endsWith(": " + version));
        assertEquals(Collections.emptyList(), mentions, "the version is " + version);
    }

    @Test
    void theChangelogStartsWithIt() throws IOException {
        Matcher section = Pattern.compile("(?m)^## (\\S+)").matcher(read(new File(ROOT, "CHANGELOG.md")));
        assertTrue(section.find());
        assertEquals(version(), section.group(1));
    }

    @Test
    void eachWayToNameAVersionIsSeen() {
        assertEquals(Arrays.asList("1.0.0", "2.0.0", "3.0.0-rc1", "4.0.0", "5.0.0", "6.0.0", "7.0.0"),
                versionsIn("ferrule-1.0.0.jar ferrule-sim-2.0.0-sources.jar io.ferrule:ferrule-sim:3.0.0-rc1"
                        + " <artifactId>ferrule</artifactId>\r\n <version>4.0.0</version> <ferrule.version>5.0.0"
                        + " val ferruleVersion = \"6.0.0\" at /jdk, Ferrule 7.0.0 and org.jcuda:jcuda:12.6.0"));
    }

    private static String version() throws IOException {
        Matcher revision = Pattern.compile("<revision>(.*)</revision>").matcher(read(new File(ROOT, "java/pom.xml")));
        assertTrue(revision.find());
        return revision.group(1);
    }

    private static void collect(File folder, List<String> mentions) throws IOException {
        for (File file : folder.listFiles()) {
            if (file.isDirectory() && FOLDER.matcher(file.getName()).matches()) {
                collect(file, mentions);
            } else if (file.isFile() && FILE.matcher(file.getName()).matches()) {
                versionsIn(read(file)).forEach(version -> mentions.add(file + ": " + version));
            }
        }
    }

    private static List<String> versionsIn(String text) {
        List<String> versions = new ArrayList<>();
        for (Matcher mention = MENTION.matcher(text); mention.find();) {
            versions.add(mention.group(1));
        }
        return versions;
    }

    private static String read(File file) throws IOException {
        return new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8);
    }
}
