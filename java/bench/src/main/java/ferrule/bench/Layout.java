package ferrule.bench;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Where the parts of the benchmark lie: in one folder, beside its jar. */
final class Layout {
    private Layout() {
    }

    static Path jarOf(Class<?> type) {
        try {
            return Paths.get(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    static Path folder() {
        return jarOf(Layout.class).getParent();
    }

    static Path java() {
        return Paths.get(System.getProperty("java.home"), "bin", "java");
    }

    static String classPath(Object... entries) {
        return Arrays.stream(entries).map(Object::toString).collect(Collectors.joining(File.pathSeparator));
    }
}
