package ferrule.internal.compile;

import ferrule.internal.core.Texts;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The little that is read from PTX text: its version, its kernels with their parameter lists, and its variables. */
public final class Ptx {
    private static final Pattern VERSION = Pattern.compile("(?m)^\\.version (\\d+)\\.(\\d)\\b");
    private static final Pattern COMMENT_OR_STRING = Pattern.compile("//[^\\n]*|/\\*(?s:.*?)\\*/|\"[^\"\\n]*\"");
    private static final Pattern ENTRY = Pattern.compile("\\.entry\\s+([\\w$%]+)\\s*(?:\\(([^)]*)\\))?");
    private static final Pattern VARIABLE = Pattern.compile(
            "(?m)^(?:\\.\\w+\\s+)?\\.(?:global|const)\\s[^;=\\[]*?([\\w$]+)\\s*[;=\\[]");
    private static final Pattern DEVICE_RUNTIME_CALL = Pattern.compile(
            "\\.extern\\s+\\.func\\s*(?:\\([^)]*\\))?\\s*(?:__cudaCDP|cudaLaunchDevice|cudaGetParameterBuffer)");
    private static final Pattern HIDDEN_SCOPE = Pattern.compile("([1-9]\\d{1,3})(?:_GLOBAL__N|_INTERNAL)_");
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
        return new Ptx(Texts.withLineFeeds(new String(image, StandardCharsets.ISO_8859_1)));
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

    /** Returns for each parameter of a kernel whether that may write through it; null if there is no such kernel. */
    public boolean[] writtenParameters(String symbol) {
        String code = code();
        for (Matcher entry = ENTRY.matcher(code); entry.find();) {
            int open = code.indexOf('{', entry.end());
            int declared = code.indexOf(';', entry.end());
            if (entry.group(1).equals(symbol) && open >= 0 && (declared < 0 || open < declared)) {
                int end = open + 1;
                for (int depth = 1; depth > 0 && end < code.length(); end++) {
                    depth += code.charAt(end) == '{' ? 1 : code.charAt(end) == '}' ? -1 : 0;
                }
                return WrittenParameters.of(entry.group(2) == null ? "" : entry.group(2), code.substring(open, end));
            }
        }
        return null;
    }

    /** Returns the kernel with this symbol, or else those whose mangled symbols stand for a name like {@code a::b}. */
    public List<String> kernelsCalled(String name) {
        // I marks the arguments of a template, which a bare name does not choose.
        return called(name, kernels(), "E.*", "[^I].*");
    }

    /** The same for {@code __device__} and {@code __constant__} variables. */
    public List<String> variablesCalled(String name) {
        Set<String> variables = new LinkedHashSet<>();
        for (Matcher matcher = VARIABLE.matcher(code()); matcher.find();) {
            variables.add(matcher.group(1));
        }
        return called(name, variables, "E", "");
    }

    /** Whether a kernel launches kernels, or uses the runtime API in another way that takes a library. */
    public boolean needsDeviceRuntime() {
        return text.contains(".extern") && DEVICE_RUNTIME_CALL.matcher(text).find();
    }

    private static List<String> called(String name, Set<String> symbols, String afterNested, String afterPlain) {
        if (symbols.contains(name)) {
            return Collections.singletonList(name);
        }
        String[] parts = name.replaceFirst("^::", "").split("::", -1);
        StringBuilder path = new StringBuilder();
        for (String part : parts) {
            // L marks what is static.
            path.append("L?").append(part.length()).append(Pattern.quote(part));
        }
        Pattern pattern = Pattern.compile("_ZN" + path + afterNested + "|_Z" + path + afterPlain);
        return symbols.stream().filter(symbol -> symbol.equals(parts[0]) && parts.length == 1
                || pattern.matcher(withoutHiddenScopes(symbol)).matches()).collect(Collectors.toList());
    }

    /** Drops the anonymous namespaces of a symbol, and the scope that NVRTC puts around what is static. */
    private static String withoutHiddenScopes(String symbol) {
        Matcher scope = HIDDEN_SCOPE.matcher(symbol);
        if (!scope.find()) {
            return symbol;
        }
        int end = Math.min(symbol.length(), scope.end(1) + Integer.parseInt(scope.group(1)));
        return withoutHiddenScopes(symbol.substring(0, scope.start()) + symbol.substring(end));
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
