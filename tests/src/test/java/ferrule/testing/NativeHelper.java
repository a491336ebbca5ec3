package ferrule.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Compiles a C resource with the GPU host's gcc, against that host's libraries, and loads it. */
final class NativeHelper {
    private NativeHelper() {
    }

    static void load(String resource, String packages, String... libraries) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("ferrule-helper");
        Path source = folder.resolve(resource);
        Path library = folder.resolve("helper.so");
        Path log = folder.resolve("gcc.log");
        try (InputStream text = NativeHelper.class.getResourceAsStream(resource)) {
            Files.copy(text, source);
            List<String> command = new ArrayList<>(
                    Arrays.asList("gcc", "-shared", "-fPIC", "-o", library.toString(), source.toString()));
            command.addAll(Arrays.asList(libraries));
            Process gcc = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
            boolean finished = gcc.waitFor(1, TimeUnit.MINUTES);
            gcc.destroyForcibly();
            assertTrue(finished, "gcc did not finish");
            assertEquals(0, gcc.exitValue(), "this test needs the packages " + packages + "; gcc says:\n"
                    + new String(Files.readAllBytes(log), StandardCharsets.UTF_8));
            System.load(library.toString());
        } finally {
            for (Path path : Arrays.asList(source, library, log, folder)) {
                Files.deleteIfExists(path);
            }
        }
    }
}
