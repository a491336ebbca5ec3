package ferrule.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file that each group's JVM adds its rows and notes to, and that table and plot are made from. */
final class Results {
    private static final String NOTE = "# ";

    final Path file;

    Results(Path file) {
        this.file = file;
    }

    void add(Row row) {
        append(row.format());
    }

    void note(String text) {
        append(NOTE + text.replaceAll("\\s+", " "));
    }

    void notRun(String what, String why) {
        note("Not run: " + what + " (" + why + ")");
    }

    List<Row> rows() throws IOException {
        return lines().filter(line -> !line.startsWith(NOTE)).map(Row::parse).collect(Collectors.toList());
    }

    List<String> notes() throws IOException {
        return lines().filter(line -> line.startsWith(NOTE)).map(line -> line.substring(NOTE.length())).distinct()
                .collect(Collectors.toList());
    }

    private Stream<String> lines() throws IOException {
        return Files.readAllLines(file).stream().filter(line -> !line.isEmpty());
    }

    private void append(String line) {
        try {
            Files.write(file, Collections.singleton(line), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
