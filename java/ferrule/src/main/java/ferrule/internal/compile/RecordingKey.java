package ferrule.internal.compile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * The SHA-256 of a program's code, and of nothing about the machine: no path, device, driver or NVRTC. A change to what
 * is hashed orphans every recording that has been shipped, and needs a new version of the format.
 */
final class RecordingKey {
    private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";

    private final StringBuilder all = new StringBuilder(Recording.FIRST_LINE);

    private RecordingKey() {
    }

    /** {@code files} are the unit's own, without the toolkit's; null for a source that includes none. */
    static String of(Unit unit, HeaderFiles files) {
        RecordingKey key = new RecordingKey();
        key.add(Collections.singletonList(fileName(unit)));
        key.add(Collections.singletonList(unit.text));
        key.add(unit.headers.keySet());
        key.add(unit.headers.values());
        key.add(files == null ? unit.effectiveOptions() : HeaderFiles.withoutPaths(unit.effectiveOptions()));
        key.add(unit.nameExpressions);
        List<String> contents = new ArrayList<>();
        if (files != null) {
            for (byte[] content : files.contents.values()) {
                // A header need not be UTF-8, and this keeps any two different ones apart.
                String bytes = new String(content, ISO_8859_1);
                contents.add(bytes.substring(bytes.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0));
            }
        }
        key.add(contents);
        key.add(files == null ? Collections.<String>emptyList() : files.resolutions);
        return SelfContained.sha256(key.all.toString().getBytes(UTF_8));
    }

    /** The source's name without its folder. */
    static String fileName(Unit unit) {
        return unit.name.substring(Math.max(unit.name.lastIndexOf('/'), unit.name.lastIndexOf('\\')) + 1);
    }

    /**
     * A translator's source without what it takes from line numbers: its directives, and which statements share a line.
     * Those differ between builds of one JDK, and after any edit above the kernel.
     */
    static Unit withoutLines(Unit translated) {
        StringBuilder text = new StringBuilder();
        boolean mayGoOn = false;
        boolean isSpliced = false;
        for (String indented : translated.text.split("\n")) {
            String line = isSpliced ? indented : indented.trim();
            if (isSpliced || !line.startsWith("#line ")) {
                boolean isCode = !isSpliced && !line.startsWith("#");
                text.append(mayGoOn && isCode ? ' ' : '\n').append(line);
                isSpliced = line.endsWith("\\");
                mayGoOn = isCode && !isSpliced && !line.contains("//");
            }
        }
        Unit unit = new Unit(translated.name, text.append('\n').toString());
        unit.headers.putAll(translated.headers);
        unit.options.addAll(translated.options);
        unit.options.remove("-lineinfo");
        unit.nameExpressions.addAll(translated.nameExpressions);
        unit.loader = translated.loader;
        return unit;
    }

    private void add(Collection<String> texts) {
        all.append('\n').append(texts.size());
        for (String text : texts) {
            String plain = text.substring(text.startsWith("\uFEFF") ? 1 : 0).replace("\r\n", "\n");
            all.append('\n').append(plain.length()).append(' ').append(plain);
        }
    }
}
