package ferrule.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@HostOnly
class DocumentationTest {
    private static final Path ROOT = Paths.get(System.getProperty("ferrule.test.root"));
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    Path folder;

    private static String find(String pattern, String text) {
        Matcher matcher = Pattern.compile(pattern).matcher(text);
        assertTrue(matcher.find(), "nothing matches " + pattern);
        return matcher.group(1);
    }

    /** Returns the compiler's messages. */
    private String javac(List<String> arguments) {
        List<String> all = new ArrayList<>(Arrays.asList("-encoding", "UTF-8", "-proc:none", "-cp", CLASS_PATH, "-d",
                folder.toString()));
        all.addAll(arguments);
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, messages, messages, all.toArray(new String[0]));
        assertEquals(0, status, messages.toString());
        return messages.toString();
    }

    @Test
    void theReadmesProgramPrintsWhatItsCommentSays() throws IOException {
        String readme = new String(Files.readAllBytes(ROOT.resolve("README.md")), UTF_8);
        String program = find("(?s)```java\\R(.*?)```", readme);
        assertTrue(program.split("\\R").length < 20, "under 20 lines");
        String name = find("class (\\w+)", program);
        javac(Arrays.asList(Files.write(folder.resolve(name + ".java"), program.getBytes(UTF_8)).toString()));
        String output = ChildJvm.of(name).classPath(folder + File.pathSeparator + CLASS_PATH)
                .property(OnDevice.CACHE, folder.toString()).output();
        assertTrue(output.contains(find("// (\\[.*])", program)), output);
    }

    @Test
    void theServerPageQuotesItsExample() throws IOException {
        String page = new String(Files.readAllBytes(ROOT.resolve("docs/server.md")), UTF_8);
        Path example = ROOT.resolve("docs").resolve(find("\\((\\S+ScoringServer.java)", page));
        assertTrue(new String(Files.readAllBytes(example), UTF_8).replaceAll("\\s", "")
                .contains(find("(?s)```java\\R(.*?)```", page).replaceAll("\\s", "")));
    }

    @Test
    void everyPublicClassAndMethodHasJavadoc() {
        List<String> arguments = new ArrayList<>(Arrays.asList("-Xdoclint:all/protected", "-Xmaxwarns", "10000"));
        for (File file : ROOT.resolve("java/ferrule/src/main/java/ferrule").toFile().listFiles(File::isFile)) {
            arguments.add(file.toString());
        }
        assertArrayEquals(new Object[0], Arrays.stream(javac(arguments).split("\\R"))
                .filter(line -> line.contains("no comment")).toArray());
    }
}
