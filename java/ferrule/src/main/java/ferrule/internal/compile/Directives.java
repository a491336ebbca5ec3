package ferrule.internal.compile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The files that a C++ text may include. Conditions are not evaluated, so there may be more than NVRTC reads, but never
 * fewer. It is a hand-written scan because the toolkit's headers come to megabytes, and are read on every cache hit.
 */
public final class Directives {
    private static final List<String> RAW_PREFIXES = Arrays.asList("R", "LR", "uR", "UR", "u8R");

    /** As written between the quotes or angle brackets. */
    public final List<String> names = new ArrayList<>();
    private boolean predictable = true;
    private final String text;
    private int at;

    public Directives(String source) {
        text = source.replace("\\\r\n", "").replace("\\\n", "");
        boolean lineStart = true;
        while (skipBlanks() < text.length()) {
            char c = text.charAt(at);
            if (c == '#' && lineStart) {
                at++;
                directive();
            } else if (isWordPart(c)) {
                word(readWord());
            } else if (c == '"' || c == '\'') {
                skipLiteral(c);
            } else {
                at++;
            }
            lineStart = c == '\n' || c == '\r';
        }
    }

    /** False if a macro names an included file, or the text asks for the date or time. */
    public boolean isPredictable() {
        return predictable;
    }

    private void directive() {
        skipBlanks();
        String name = readWord();
        if (name.equals("include") || name.equals("include_next") || name.equals("import") || name.equals("embed")) {
            predictable &= readName();
        }
    }

    private void word(String word) {
        if (text.startsWith("\"", at) && RAW_PREFIXES.contains(word)) {
            int open = text.indexOf('(', at);
            skipPast(open < 0 ? "\"" : ")" + text.substring(at + 1, open) + "\"", at + 1);
        } else if (word.equals("__DATE__") || word.equals("__TIME__") || word.equals("__TIMESTAMP__")) {
            predictable = false;
        } else if (skipBlanks() < text.length() && text.charAt(at) == '(' && asksForFile(word)) {
            at++;
            readName();
        }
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
        names.add(text.substring(start, at));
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
