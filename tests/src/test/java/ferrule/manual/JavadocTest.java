package ferrule.manual;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import ferrule.testing.HostOnly;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@HostOnly
class JavadocTest {
    @Test
    void everyPublicClassAndMethodOfTheObjectApiHasJavadoc(@TempDir Path folder) {
        List<String> arguments = new ArrayList<>(Arrays.asList("-encoding", "UTF-8", "-proc:none", "-cp",
                System.getProperty("java.class.path"), "-d", folder.toString(), "-Xdoclint:all/protected", "-Xmaxwarns",
                "10000"));
        for (String tree : new String[] {"main", "generated"}) {
            for (File file : Snippet.ROOT.resolve("java/ferrule/src/" + tree + "/java/ferrule").toFile()
                    .listFiles(File::isFile)) {
                arguments.add(file.toString());
            }
        }
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, messages, messages,
                arguments.toArray(new String[0])), messages.toString());
        assertArrayEquals(new Object[0], Arrays.stream(messages.toString().split("\\R"))
                .filter(line -> line.contains("no comment")).toArray());
    }
}
