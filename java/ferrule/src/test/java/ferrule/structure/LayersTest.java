package ferrule.structure;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The structure that docs/architecture.md draws. */
class LayersTest {
    private static final int MOST_FILES = 25;
    /** Stands for the package of each library that has no place of its own. */
    private static final String LIBRARIES = "*";
    /** From the bottom up. A package may use those before it, and its codecs count as part of it. */
    private static final List<String> LAYERS = Arrays.asList("system.binary", "system", "core", "loader", "lifetime",
            "driver", "memory", "staging", "driver.context", "driver.streams", "driver.allocation", "driver.copies",
            "driver.code", "driver.launch", "driver.interop", "driver.graphs", "runtime", "runtime.copies", "math",
            LIBRARIES, "observe", "compile", "translate", "ordering", "pool", "transfer", "faults", "objects",
            "lambdas", "templates", "pipelines", "sorting", "algebra", "doctor");
    private static final Pattern USE = Pattern.compile("ferrule\\.internal\\.([a-z0-9.]+)\\.[A-Z]");

    /** The text of each file, by package below {@code ferrule.internal}. */
    private static final Map<String, Map<String, String>> SOURCES = new TreeMap<>();

    @BeforeAll
    static void read() throws IOException {
        for (String tree : new String[] {"main", "generated"}) {
            Path root = Paths.get("src", tree, "java/ferrule/internal");
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(Files::isRegularFile).collect(Collectors.toList())) {
                    String name = root.relativize(file.getParent()).toString().replace(File.separatorChar, '.');
                    SOURCES.computeIfAbsent(name, key -> new TreeMap<>()).put(file.getFileName().toString(),
                            new String(Files.readAllBytes(file), StandardCharsets.UTF_8));
                }
            }
        }
        assertEquals(LAYERS.size() - 1, LAYERS.stream().filter(SOURCES::containsKey).count(), "layers that exist");
    }

    @Test
    void noPackageUsesOneAboveIt() {
        Set<String> upwards = new TreeSet<>();
        SOURCES.forEach((from, files) -> files.forEach((file, text) -> usedBy(text).stream()
                .filter(to -> level(to) > level(from)).forEach(to -> upwards.add(from + "." + file + " uses " + to))));
        assertEquals(Collections.emptySet(), upwards);
    }

    @Test
    void noTwoLibrariesUseEachOther() {
        for (String name : SOURCES.keySet()) {
            Set<String> reached = new HashSet<>();
            reach(withoutCodecs(name), reached);
            assertFalse(reached.contains(withoutCodecs(name)), name + " is in a circle within " + reached);
        }
    }

    @Test
    void noPackageIsLarge() {
        SOURCES.forEach((name, files) -> assertTrue(files.size() <= MOST_FILES, name + " has " + files.size()));
    }

    @Test
    void onlyPackageMemoryReadsWhatAPointerHolds() {
        Pattern read = Pattern.compile("Internals\\.OF\\.(array|list|buffer)\\(");
        SOURCES.forEach((name, files) -> files.forEach((file, text) ->
                assertTrue(name.equals("memory") || !read.matcher(text).find(), file + " must ask MemoryKind")));
    }

    private static void reach(String from, Set<String> reached) {
        SOURCES.forEach((name, files) -> files.values().stream().filter(text -> withoutCodecs(name).equals(from))
                .flatMap(text -> usedBy(text).stream()).filter(to -> !to.equals(from)).forEach(to -> {
                    if (reached.add(to)) {
                        reach(to, reached);
                    }
                }));
    }

    private static Set<String> usedBy(String text) {
        Set<String> used = new HashSet<>();
        for (Matcher use = USE.matcher(text); use.find();) {
            used.add(withoutCodecs(use.group(1)));
        }
        return used;
    }

    private static int level(String name) {
        return LAYERS.indexOf(LAYERS.contains(withoutCodecs(name)) ? withoutCodecs(name) : LIBRARIES);
    }

    private static String withoutCodecs(String name) {
        return name.replace(".codecs", "");
    }
}
