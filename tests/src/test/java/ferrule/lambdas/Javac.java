package ferrule.lambdas;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;

/** The compiler of the JDK that runs the tests. The GPU kit has none, and brings the classes that this has made. */
public final class Javac {
    private Javac() {
    }

    /** Writes all classes of {@link GeneratedMethodsTest} to the folder that the argument names. */
    public static void main(String[] arguments) throws IOException {
        randomClasses(Paths.get(arguments[0]), 0, GeneratedMethodsTest.MOST_CLASSES);
    }

    static void randomClasses(Path folder, int firstSeed, int count) throws IOException {
        List<Object> files = new ArrayList<>();
        for (int seed = firstSeed; seed < firstSeed + count; seed++) {
            files.add(write(folder.resolve(RandomClass.PACKAGE).resolve(RandomClass.name(seed) + ".java"),
                    RandomClass.source(seed)));
        }
        compile(folder, files.toArray());
    }

    public static Path write(Path file, String... lines) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.write(file, Arrays.asList(lines), StandardCharsets.UTF_8);
    }

    public static void compile(Path folder, Object... arguments) {
        List<String> all = new ArrayList<>(Arrays.asList("-encoding", "UTF-8", "-proc:none", "-nowarn", "-cp",
                System.getProperty("java.class.path"), "-d", folder.toString()));
        Arrays.stream(arguments).forEach(argument -> all.add(argument.toString()));
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler().run(null, messages, messages, all.toArray(new String[0])) != 0) {
            throw new AssertionError(messages.toString());
        }
    }
}
