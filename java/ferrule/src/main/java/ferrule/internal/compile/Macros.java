package ferrule.internal.compile;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files that a macro may name, as in {@code #include SYSTEM_HEADER(copy.h)}. Conditions are not evaluated, so each
 * macro is tried with every definition that it has anywhere, and with none.
 */
final class Macros {
    private static final Pattern DEFINITION = Pattern.compile("(?s)(\\w+)(?:\\(([^)]*)\\))?\\s*(.*)");
    private static final Pattern STRING_OR_WORD = Pattern.compile("\"[^\"]*\"|\\w+");
    private static final Pattern ARGUMENTS = Pattern.compile("\\s*\\(([^()\"]*|\"[^\",]*\")\\)");
    private static final Pattern FILE_NAME = Pattern.compile("\\s*(?:<([^\\s>]*)>|\"([^\"]*)\")\\s*");
    private static final int MOST_STEPS = 1000;

    /** By name: the groups of {@link #DEFINITION}. */
    private final Map<String, List<MatchResult>> definitions = new HashMap<>();

    /** Takes what stands behind {@code #define}. */
    void define(String definition) {
        Matcher matcher = DEFINITION.matcher(definition);
        if (matcher.matches()) {
            definitions.computeIfAbsent(matcher.group(1), name -> new ArrayList<>()).add(matcher.toMatchResult());
        }
    }

    /** Returns null if that takes more than substitution, or one of the compiler's own macros. */
    Set<String> filesNamedBy(String text) {
        Set<String> names = new LinkedHashSet<>();
        // Each is a text that is expanded, and the rest that is not yet.
        Deque<String[]> open = new ArrayDeque<>();
        open.add(new String[] {"", text});
        for (int steps = 0; !open.isEmpty(); steps++) {
            String[] next = open.remove();
            if (steps > MOST_STEPS || !step(next[0], next[1], open, names)) {
                return null;
            }
        }
        return names;
    }

    private boolean step(String done, String rest, Deque<String[]> open, Set<String> names) {
        Matcher token = STRING_OR_WORD.matcher(rest);
        if (!token.find()) {
            Matcher name = FILE_NAME.matcher(done + rest);
            if (name.matches()) {
                names.add(name.group(name.group(1) != null ? 1 : 2));
            }
            // NVRTC refuses what is no name at all, but has its own way with spaces and further text.
            return name.matches() || !(done + rest).matches("(?s)\\s*[<\"].*");
        }
        String after = rest.substring(token.end());
        open.add(new String[] {done + rest.substring(0, token.end()), after});
        List<MatchResult> known = definitions.getOrDefault(token.group(), Collections.emptyList());
        for (MatchResult definition : known) {
            if (definition.group(2) == null || after.trim().startsWith("(")) {
                String replaced = replace(definition, after);
                if (replaced == null) {
                    return false;
                }
                open.add(new String[] {done + rest.substring(0, token.start()), replaced});
            }
        }
        return !known.isEmpty() || !token.group().startsWith("__");
    }

    /** The macro's body and what follows its use; null if it pastes, quotes or has arguments that are not plain. */
    private static String replace(MatchResult definition, String after) {
        String body = definition.group(3);
        if (body.contains("#") || body.contains("%:")) {
            return null;
        }
        if (definition.group(2) == null) {
            return body + after;
        }
        Matcher call = ARGUMENTS.matcher(after);
        List<String> parameters = Arrays.asList(definition.group(2).trim().split("\\s*,\\s*", -1));
        String[] arguments = call.lookingAt() ? call.group(1).trim().split("\\s*,\\s*", -1) : new String[0];
        if (arguments.length != parameters.size() || definition.group(2).contains(".")) {
            return null;
        }
        StringBuffer replaced = new StringBuffer();
        Matcher token = STRING_OR_WORD.matcher(body);
        while (token.find()) {
            int index = parameters.indexOf(token.group());
            token.appendReplacement(replaced, Matcher.quoteReplacement(index < 0 ? token.group() : arguments[index]));
        }
        return token.appendTail(replaced) + after.substring(call.end());
    }
}
