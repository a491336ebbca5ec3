package ferrule.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A block of code in the manual. A comment on the line before it can say {@code quoted from PATH}, or declare what it
 * uses beside {@code gpu} and {@code scope}, as in {@code given int n; FloatArray x}.
 */
final class Snippet {
    static final Path ROOT = Paths.get(System.getProperty("ferrule.test.root"));

    private static final Pattern BLOCK =
            Pattern.compile("(?ms)^(?:<!-- (quoted from|given) ((?:(?!-->).)*) -->\\R)?```(\\w*)\\R(.*?)^```$");
    private static final Pattern PRINTS = Pattern.compile("// prints (.*)");

    final String language;
    final String code;
    /** Null unless it is a quotation. */
    final Path origin;
    final String given;

    private final String place;

    private Snippet(Path page, String text, Matcher block) {
        place = page.getFileName() + ":" + text.substring(0, block.start(4)).split("\\R", -1).length;
        language = block.group(3);
        code = block.group(4);
        origin = "quoted from".equals(block.group(1)) ? ROOT.resolve(block.group(2)) : null;
        given = "given".equals(block.group(1)) ? block.group(2) + ";" : "";
    }

    static List<Path> pages() {
        List<Path> pages = new ArrayList<>(Arrays.asList(ROOT.resolve("README.md")));
        Arrays.stream(ROOT.resolve("docs").toFile().listFiles((folder, name) -> name.endsWith(".md"))).sorted()
                .map(File::toPath).forEach(pages::add);
        return pages;
    }

    static List<Snippet> all() {
        List<Snippet> snippets = new ArrayList<>();
        for (Path page : pages()) {
            String text = read(page);
            for (Matcher block = BLOCK.matcher(text); block.find();) {
                snippets.add(new Snippet(page, text, block));
            }
        }
        return snippets;
    }

    static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The lines that its comments promise. */
    List<String> output() {
        List<String> lines = new ArrayList<>();
        for (Matcher comment = PRINTS.matcher(code); comment.find();) {
            lines.add(comment.group(1));
        }
        return lines;
    }

    String className() {
        return "At_" + place.replaceAll("\\W", "_");
    }

    @Override
    public String toString() {
        return place;
    }
}
