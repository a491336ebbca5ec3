package ferrule.internal.compile;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The little that is read from PTX text: its version, and its kernels with their parameter lists. */
public final class Ptx {
    private static final Pattern VERSION = Pattern.compile("(?m)^\\.version (\\d+)\\.(\\d)\\b");
    private static final Pattern COMMENT_OR_STRING = Pattern.compile("//[^\\n]*|/\\*(?s:.*?)\\*/|\"[^\"\\n]*\"");
    private static final Pattern ENTRY = Pattern.compile("\\.entry\\s+([\\w$%]+)\\s*(?:\\(([^)]*)\\))?");
    /** PTX 8.0, which came with CUDA 12.0. */
    private static final int OLDEST_VERSION = 80;

    public final String text;
    private volatile Map<String, String> entries;

    public Ptx(String text) {
        this.text = text;
    }

    /** Returns null for a cubin or a fat binary, which unlike text have a zero among their first bytes. */
    public static Ptx ofImage(byte[] image) {
        for (int i = 0; i < Math.min(image.length, 16); i++) {
            if (image[i] == 0) {
                return null;
            }
        }
        return new Ptx(new String(image, StandardCharsets.ISO_8859_1));
    }

    /**
     * Returns the same code under the next lower version, or null. NVRTC writes its own version whatever the code
     * needs, and the driver still refuses any instruction that the stated version lacks.
     */
    public Ptx older() {
        Matcher matcher = VERSION.matcher(text);
        int version = matcher.find() ? Integer.parseInt(matcher.group(1) + matcher.group(2)) - 1 : 0;
        return version < OLDEST_VERSION ? null
                : new Ptx(matcher.replaceFirst(".version " + version / 10 + "." + version % 10));
    }

    public Set<String> kernels() {
        return entries().keySet();
    }

    /** Returns the text between a kernel's parentheses, or null if there is no such kernel. */
    public String parameters(String symbol) {
        return entries().get(symbol);
    }

    /** Returns the kernel with this symbol, or else those whose mangled symbols stand for a name like {@code a::b}. */
    public List<String> kernelsCalled(String name) {
        List<String> found = new ArrayList<>();
        if (entries().containsKey(name)) {
            found.add(name);
            return found;
        }
        String[] parts = name.split("::", -1);
        StringBuilder mangled = new StringBuilder(parts.length > 1 ? "_ZN" : "_Z");
        for (String part : parts) {
            // L marks a static function, and I the arguments of a template, which a bare name does not choose.
            mangled.append("L?").append(part.length()).append(Pattern.quote(part));
        }
        Pattern pattern = Pattern.compile(mangled + (parts.length > 1 ? "E.*" : "[^I].*"));
        for (String symbol : kernels()) {
            if (pattern.matcher(symbol).matches()) {
                found.add(symbol);
            }
        }
        return found;
    }

    /** Threads that race here read the text once each. */
    private Map<String, String> entries() {
        if (entries == null) {
            Map<String, String> found = new LinkedHashMap<>();
            Matcher matcher = ENTRY.matcher(code());
            while (matcher.find()) {
                found.put(matcher.group(1), matcher.group(2) == null ? "" : matcher.group(2));
            }
            entries = found;
        }
        return entries;
    }

    /** The text with a space for each comment and string. Trying the pattern at every position would slow each load. */
    private String code() {
        StringBuilder code = new StringBuilder(text.length());
        Matcher skipped = COMMENT_OR_STRING.matcher(text);
        int slash = -1;
        int quote = -1;
        for (int at = 0; at < text.length();) {
            slash = slash < at ? next('/', at) : slash;
            quote = quote < at ? next('"', at) : quote;
            int start = Math.min(slash, quote);
            if (skipped.region(start, text.length()).lookingAt()) {
                code.append(text.substring(at, start)).append(' ');
                at = skipped.end();
            } else {
                code.append(text.substring(at, Math.min(start + 1, text.length())));
                at = start + 1;
            }
        }
        return code.toString();
    }

    /** The text's length if there is none. */
    private int next(char wanted, int from) {
        int found = text.indexOf(wanted, from);
        return found < 0 ? text.length() : found;
    }
}
