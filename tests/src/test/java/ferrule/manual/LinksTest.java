package ferrule.manual;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.HostOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

@HostOnly
class LinksTest {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)]*))?\\)");

    @Test
    void everyLinkLeadsToAFileAndAHeading() {
        List<String> broken = new ArrayList<>();
        for (Path page : Snippet.pages()) {
            for (Matcher link = LINK.matcher(Snippet.read(page)); link.find();) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target) || link.group(2) != null && !hasHeading(target, link.group(2))) {
                    broken.add(page.getFileName() + ": " + link.group());
                }
            }
        }
        assertEquals(Collections.emptyList(), broken);
    }

    private static boolean hasHeading(Path page, String anchor) {
        return Arrays.stream(Snippet.read(page).split("\\R")).filter(line -> line.startsWith("#")).anyMatch(line ->
                line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-').equals(anchor));
    }

    @Test
    void theReadmeListsEveryPage() {
        List<Path> pages = Snippet.pages();
        String readme = Snippet.read(pages.get(0));
        pages.subList(1, pages.size()).forEach(page ->
                assertTrue(readme.contains("(docs/" + page.getFileName() + ")"), page.toString()));
    }
}
