package ferrule.api;

import ferrule.testing.BoundLibrary;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A class in a listing of JCuda's API: its declaration and those of its members, without parameter names. */
final class ListedClass {
    private static final Pattern NAME = Pattern.compile("(?:class|interface) (\\S+)");

    final String name;
    final String declaration;
    final List<String> members = new ArrayList<>();

    private ListedClass(String declaration) {
        Matcher matcher = NAME.matcher(declaration);
        if (!matcher.find()) {
            throw new IllegalArgumentException("not a class declaration: " + declaration);
        }
        this.name = matcher.group(1);
        this.declaration = declaration;
    }

    static List<ListedClass> read(String library) throws IOException {
        List<ListedClass> classes = new ArrayList<>();
        try (BufferedReader reader = BoundLibrary.listing(library)) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                if (line.startsWith(" ")) {
                    // Reflection gives neither the names of parameters nor the suffix of a double.
                    String member = line.trim().replaceAll(" \\w+(?=[,)])|(?<=\\.\\d)d$", "");
                    classes.get(classes.size() - 1).members.add(member);
                } else if (!line.isEmpty()) {
                    classes.add(new ListedClass(line));
                }
            }
        }
        return classes;
    }
}
