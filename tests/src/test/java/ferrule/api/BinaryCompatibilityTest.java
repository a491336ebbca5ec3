package ferrule.api;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import ferrule.testing.ChildJvm;
import ferrule.testing.HostOnly;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@HostOnly
class BinaryCompatibilityTest {
    @Test
    void aProgramCompiledAgainstJcudaRunsUnchanged(@TempDir Path folder) throws IOException {
        Path source = folder.resolve("OldProgram.java");
        try (InputStream resource = getClass().getResourceAsStream("OldProgram.java")) {
            Files.copy(resource, source);
        }
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, messages, messages,
                "-classpath", System.getProperty("ferrule.test.jcuda.jar"), source.toString());
        assertEquals(0, status, messages::toString);

        String output = ChildJvm.of("OldProgram")
                .classPath(folder + File.pathSeparator + System.getProperty("java.class.path"))
                .output();

        assertLinesMatch(
                Arrays.asList(
                        "version 12.6.0",
                        "status CUDA_SUCCESS",
                        "column [20, 40]",
                        "callback 30",
                        "offset 12",
                        "exception CUDA_ERROR_NOT_FOUND.*"),
                Arrays.stream(output.split("\\R"))
                        .filter(line -> line.startsWith("=> "))
                        .map(line -> line.substring(3))
                        .collect(Collectors.toList()));
    }
}
