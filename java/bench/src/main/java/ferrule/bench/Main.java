package ferrule.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import joptsimple.OptionException;
import joptsimple.OptionParser;
import joptsimple.OptionSet;

/** Runs the benchmarks and prints their table. {@code docs/performance.md} is the manual. */
public final class Main {
    private static final String USAGE = "usage: [--out DIR] [--jdk25 JAVA] [GROUP...], or --publish RESULTS --docs DIR"
            + "\ngroups: " + Arrays.toString(Group.values());
    private static final String TABLE_MARK = "<!-- benchmark table -->";
    private static final String PLOT = "bandwidth.svg";

    private Main() {
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        OptionParser parser = new OptionParser();
        parser.accepts("out").withRequiredArg().defaultsTo(".");
        parser.accepts("jdk25").withRequiredArg();
        parser.accepts("publish").withRequiredArg();
        parser.accepts("docs").requiredIf("publish").withRequiredArg();
        OptionSet options;
        List<Group> groups = new ArrayList<>();
        try {
            options = parser.parse(arguments);
            for (Object name : options.nonOptionArguments()) {
                groups.add(Arrays.stream(Group.values()).filter(group -> group.toString().equals(name)).findAny()
                        .orElseThrow(() -> new IllegalArgumentException("there is no group \"" + name + "\"")));
            }
        } catch (OptionException | IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + USAGE);
            System.exit(2);
            return;
        }

        if (options.has("publish")) {
            publish(new Results(path(options, "publish")), path(options, "docs"));
            return;
        }
        Path out = Files.createDirectories(path(options, "out"));
        Results results = new Results(out.resolve("results.tsv"));
        Files.deleteIfExists(results.file);
        results.note("Host: " + describeHost());
        boolean failed = false;
        for (Group group : groups.isEmpty() ? Arrays.asList(Group.values()) : groups) {
            failed |= !run(group, (String) options.valueOf("jdk25"), results);
        }
        write(out.resolve(PLOT), Plot.of(results.rows()));
        System.out.print("\n" + Table.of(results));
        System.exit(failed ? 1 : 0);
    }

    /** Replaces the plot, and the part of the manual between the two marks. */
    private static void publish(Results results, Path docs) throws IOException {
        Path page = docs.resolve("performance.md");
        String[] parts = new String(Files.readAllBytes(page), StandardCharsets.UTF_8).split(TABLE_MARK, -1);
        if (parts.length != 3) {
            throw new IOException(page + " must contain " + TABLE_MARK + " twice");
        }
        parts[1] = "\n\n" + Table.of(results) + "\n";
        write(page, String.join(TABLE_MARK, parts));
        write(docs.resolve(PLOT), Plot.of(results.rows()));
    }

    private static Path path(OptionSet options, String name) {
        return Paths.get((String) options.valueOf(name));
    }

    private static void write(Path file, String text) throws IOException {
        Files.write(file, text.getBytes(StandardCharsets.UTF_8));
    }

    /** False if the group broke. That it cannot run on this host is no failure, and neither is a missed target. */
    private static boolean run(Group group, String jdk25, Results results) throws InterruptedException {
        Path java = Layout.java();
        if (group.needsJdk25() && jdk25 != null) {
            java = Paths.get(jdk25);
        } else if (group.needsJdk25() && Double.parseDouble(System.getProperty("java.specification.version")) < 25) {
            results.notRun(group == Group.JDK25 ? Row.FOREIGN
                    : group.toString(), "needs JDK 25: name its java with --jdk25");
            return true;
        }
        String classPath = Layout.classPath(System.getProperty("java.class.path"), Layout.folder().resolve("javacpp"));
        // JMH's lock would only guard each group against itself. JDK 25 warns of JMH's use of Unsafe.
        Jvm jvm = new Jvm(java).classPath(classPath)
                .options("-Djmh.ignoreLock=true", "--sun-misc-unsafe-memory-access=allow")
                .options("-Dferrule.cache.dir=" + results.file.resolveSibling("program-cache"));
        long start = System.nanoTime();
        try {
            int status = group.configure(jvm).process(Group.class, group.name(), results.file.toString())
                    .start().waitFor();
            System.out.printf(Locale.ROOT, "%s: %.1f s%n", group, (System.nanoTime() - start) / 1e9);
            if (status != 0) {
                results.notRun("all of " + group, "its JVM ended with status " + status);
            }
            return status == 0;
        } catch (IOException e) {
            results.notRun(group.toString(), e.getMessage());
            return true;
        }
    }

    private static String describeHost() throws IOException {
        Path cpuInfo = Paths.get("/proc/cpuinfo");
        String processor = !Files.exists(cpuInfo) ? "" : Files.readAllLines(cpuInfo).stream()
                .filter(line -> line.startsWith("model name")).findFirst()
                .map(line -> " of " + line.substring(line.indexOf(':') + 1).trim()).orElse("");
        return Runtime.getRuntime().availableProcessors() + " cores" + processor + ", " + System.getProperty("os.name")
                + ", JDK " + System.getProperty("java.version");
    }
}
