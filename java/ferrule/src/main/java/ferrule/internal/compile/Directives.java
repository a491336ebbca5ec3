package ferrule.internal.compile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The files that a C++ text may include. Conditions are not evaluated, so there may be more than NVRTC reads, but never
 * fewer. It is a hand-written scan because the toolkit's headers come to megabytes, and are read on every cache hit.
 */
public final class Directives {
    private static final List<String> RAW_PREFIXES = Arrays.asList("R", "LR", "uR", "UR", "u8R");
    private static final Pattern SPLICE = Pattern.compile("\\\\\r*\n");
    /** Those that stand for a hash or a backslash, or hold a quote. */
    private static final Pattern TRIGRAPH = Pattern.compile("\\?\\?[=/']");

    /** As written between the quotes or angle brackets. */
    public final List<String> names = new ArrayList<>();
    /** Those of the names that are in quotes, and so are looked for beside the text first. */
    final Set<String> quoted = new HashSet<>();
    /** What stands in place of a name, where a macro is to give it. */
    public final List<String> computed = new ArrayList<>();
    /** Where each {@code #define} goes on. They are read only if a macro names a file. */
    private final List<Integer> definitions = new ArrayList<>();
    private String doubt;
    private final String text;
    private int at;
    private boolean inCondition;

    public Directives(String source) {
        text = source.indexOf('\r') < 0 ? source.replace("\\\n", "") : SPLICE.matcher(source).replaceAll("");
        if (text.contains("??") && TRIGRAPH.matcher(text).find()) {
            doubt = "has a trigraph, whose meaning depends on the language's version";
        }
        boolean lineStart = true;
        while (skipBlanks() < text.length()) {
            char c = text.charAt(at);
            if (lineStart && (c == '#' || c == '%' && text.startsWith("%:", at))) {
                at += c == '#' ? 1 : 2;
                directive();
            } else if (isWordPart(c)) {
                word(readWord());
            } else if (c == '"' || c == '\'') {
                skipLiteral(c);
            } else {
                at++;
            }
            lineStart = c == '\n' || c == '\r';
            inCondition &= c != '\n';
        }
    }

    /** Why the text may depend on more than its files, to follow the text's name; or null. */
    public String doubt() {
        return doubt;
    }

    /** Each macro as it stands behind {@code #define}. */
    List<String> definitions() {
        List<String> found = new ArrayList<>();
        for (int start : definitions) {
            at = start;
            found.add(restOfLine());
        }
        return found;
    }

    private void directive() {
        skipBlanks();
        String name = readWord();
        if (name.equals("include") || name.equals("include_next") || name.equals("import") || name.equals("embed")) {
            if (!readName()) {
                computed.add(restOfLine());
            }
        } else if (name.equals("define")) {
            definitions.add(at);
        }
        inCondition = name.equals("if") || name.equals("elif");
    }

    private void word(String word) {
        if (text.startsWith("\"", at) && RAW_PREFIXES.contains(word)) {
            int open = text.indexOf('(', at);
            skipPast(open < 0 ? "\"" : ")" + text.substring(at + 1, open) + "\"", at + 1);
        } else if (word.equals("__DATE__") || word.equals("__TIME__") || word.equals("__TIMESTAMP__")) {
            doubt = "uses " + word;
        } else if (skipBlanks() < text.length() && text.charAt(at) == '(' && (inCondition || asksForFile(word))) {
            // In a condition, any macro that is given a file's name may be asking for that file.
            at++;
            if (!readName() && inCondition && asksForFile(word)) {
                computed.add(argument());
            }
        }
    }

    /** The text up to the parenthesis that closes a call. It is not passed over. */
    private String argument() {
        String rest = restOfLine();
        int end = 0;
        for (int depth = 0; end < rest.length() && (depth > 0 || rest.charAt(end) != ')'); end++) {
            depth += rest.charAt(end) == '(' ? 1 : rest.charAt(end) == ')' ? -1 : 0;
        }
        return rest.substring(0, end);
    }

    /** With a space for each comment. It is not passed over. */
    private String restOfLine() {
        int start = at;
        StringBuilder rest = new StringBuilder();
        for (int end = at; skipBlanks() < text.length() && text.charAt(at) != '\n'; end = at) {
            int token = at;
            if (text.charAt(at) == '"') {
                skipLiteral('"');
            } else {
                at++;
            }
            rest.append(token > end ? " " : "").append(text, token, Math.min(at, text.length()));
        }
        at = start;
        return rest.toString().trim();
    }

    /** {@code __has_include}, and the macros that libraries wrap it in. */
    private static boolean asksForFile(String word) {
        return word.contains("has_include") || word.contains("HAS_INCLUDE");
    }

    private boolean readName() {
        char open = skipBlanks() < text.length() ? text.charAt(at) : '\n';
        if (open != '"' && open != '<') {
            return false;
        }
        int start = ++at;
        while (at < text.length() && text.charAt(at) != (open == '<' ? '>' : '"') && text.charAt(at) != '\n') {
            at++;
        }
        String name = text.substring(start, at);
        names.add(name);
        if (open == '"') {
            quoted.add(name);
        } else if (name.contains("/*")) {
            doubt = "has <" + name + ">, which starts a comment where it is skipped";
        }
        at += text.startsWith("\n", at) ? 0 : 1;
        return true;
    }

    /** Digits take their separators along, so that {@code 1'000} starts no character literal. */
    private String readWord() {
        int start = at;
        while (at < text.length() && (isWordPart(text.charAt(at))
                || text.charAt(at) == '\'' && at > start && Character.isDigit(text.charAt(start)))) {
            at++;
        }
        return text.substring(start, at);
    }

    private static boolean isWordPart(char c) {
        return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_';
    }

    /** Passes spaces, comments and a byte order mark, but no end of line. Returns the position. */
    private int skipBlanks() {
        while (at < text.length()) {
            char c = text.charAt(at);
            if (c == '/' && text.startsWith("/*", at)) {
                skipPast("*/", at + 2);
            } else if (c == '/' && text.startsWith("//", at)) {
                int end = text.indexOf('\n', at);
                at = end < 0 ? text.length() : end;
            } else if (c <= ' ' && c != '\n' && c != '\r' || c == '\uFEFF') {
                at++;
            } else {
                break;
            }
        }
        return at;
    }

    private void skipLiteral(char quote) {
        at++;
        while (at < text.length() && text.charAt(at) != quote && text.charAt(at) != '\n') {
            at += text.charAt(at) == '\\' ? 2 : 1;
        }
        at += text.startsWith("\n", at) ? 0 : 1;
    }

    private void skipPast(String end, int from) {
        int found = text.indexOf(end, from);
        at = found < 0 ? text.length() : found + end.length();
    }
}
