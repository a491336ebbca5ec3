package ferrule.api;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.testing.BoundLibrary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every class and member of JCuda 12.6.0 is there, with the same modifiers, types, value and deprecation. */
class ListedApiTest {
    static Stream<String> listedLibraries() {
        return BoundLibrary.all().filter(library -> library.hasListing).map(library -> library.name);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("listedLibraries")
    void nothingListedIsMissingOrDifferent(String library) throws IOException, IllegalAccessException {
        List<ListedClass> classes = ListedClass.read(library);
        List<String> differences = new ArrayList<>();
        for (ListedClass listed : classes) {
            differences.addAll(differences(listed));
        }

        assertFalse(classes.isEmpty());
        assertTrue(differences.isEmpty(), differences.size() + " differences:\n" + String.join("\n", differences));
    }

    @Test
    void theComparisonNoticesEachKindOfDifference() throws IOException, IllegalAccessException {
        ListedClass sizeof = ListedClass.read("core").stream()
                .filter(listed -> listed.name.equals("jcuda.Sizeof")).findAny().get();
        Collections.addAll(sizeof.members,
                "public static final int INT = 5",
                "public static final long INT = 4",
                "public static int INT",
                "public static final int INT = 4  [deprecated]",
                "public static int absent()");

        assertEquals(5, differences(sizeof).size());
    }

    private static List<String> differences(ListedClass listed) throws IllegalAccessException {
        Class<?> type;
        try {
            type = Class.forName(listed.name);
        } catch (ClassNotFoundException e) {
            return Collections.singletonList(listed.name + " is missing");
        }
        List<String> differences = new ArrayList<>();
        if (!listed.declaration.equals(Declarations.of(type))) {
            differences.add("expected " + listed.declaration + ", found " + Declarations.of(type));
        }
        Set<String> found = Declarations.ofMembers(type);
        for (String member : listed.members) {
            if (!found.contains(member)) {
                List<String> namesakes = found.stream()
                        .filter(other -> nameOf(other).equals(nameOf(member))).collect(Collectors.toList());
                differences.add(listed.name + ": expected " + member + ", found " + namesakes);
            }
        }
        return differences;
    }

    private static String nameOf(String declaration) {
        return declaration.replaceFirst("(\\(| =|  \\[).*", "").replaceFirst(".* ", "");
    }
}
