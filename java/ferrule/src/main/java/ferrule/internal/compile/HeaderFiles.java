package ferrule.internal.compile;

import ferrule.internal.core.Texts;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files on disk that a unit may include. NVRTC does not say which it reads, so this takes every file that an
 * include could mean, in every folder that is searched.
 */
final class HeaderFiles {
    private static final Pattern FOLDER_OPTION = Pattern.compile("(?s)(?:-I|--?include-path)[= ]?(.*)");
    private static final Pattern HEADER_OPTION = Pattern.compile("(?s)(?:-include|--?pre-include)[= ]?(.*)");
    private static final Pattern MACRO_OPTION = Pattern.compile("(?s)(?:-D|--?define-macro)[= ]?(.*)");
    /** NVRTC gets its paths in UTF-8, while Java writes them in the locale's character set. */
    private static final boolean SHARES_SPELLING = File.separatorChar != '/'
            || "UTF-8".equalsIgnoreCase(System.getProperty("sun.jnu.encoding"));

    /** In the order of their discovery, and with line ends that NVRTC understands. */
    final Map<File, byte[]> contents = new LinkedHashMap<>();
    /** Which include finds which of the contents, in words that name no folder. */
    final Set<String> resolutions = new LinkedHashSet<>();

    private final Map<File, Integer> numbers = new HashMap<>();
    private final List<File> folders = new ArrayList<>();
    private final Map<String, Set<File>> meanings = new HashMap<>();
    /** What each name can mean to NVRTC at the least: it looks beside the including file only for one in quotes. */
    private final Map<String, Set<File>> sureMeanings = new HashMap<>();
    private final Set<File> withOldLineEnds = new HashSet<>();
    private final Deque<File> unscanned = new ArrayDeque<>();
    private final List<Text> texts = new ArrayList<>();
    private String doubt;

    private static final class Text {
        final String name;
        final File folder;
        final Directives directives;

        Text(String name, File folder, String text) {
            this.name = name;
            this.folder = folder;
            this.directives = new Directives(text);
        }
    }

    HeaderFiles(Unit unit) {
        folders.add(new File(unit.name).getAbsoluteFile().getParentFile());
        folders.add(new File("").getAbsoluteFile());
        List<String> options = unit.effectiveOptions();
        values(options, FOLDER_OPTION).forEach(folder -> folders.add(new File(folder).getAbsoluteFile()));
        values(options, HEADER_OPTION).forEach(header -> find(header, null, true));
        options.forEach(option -> doubt("the option " + option, new Directives(option).doubt()));
        scan(unit.name, null, unit.text);
        unit.headers.forEach((name, text) -> scan(name, new File(name).getAbsoluteFile().getParentFile(), text));
        scanFound();
        if (texts.stream().anyMatch(text -> !text.directives.computed.isEmpty())) {
            followMacros(values(options, MACRO_OPTION));
        }
        meanings.forEach((name, files) -> doubt("\"" + name + "\"",
                files.size() > 1 && !Collections.disjoint(files, withOldLineEnds)
                        ? "can mean several files, and one has CR line ends" : null));
    }

    /** Why the output may depend on more than these files, with the file at fault; or null. */
    String doubt() {
        return doubt;
    }

    boolean mayInclude(String name) {
        return meanings.containsKey(name);
    }

    /** The files that an include of this name finds. */
    Set<File> found(String name) {
        return sureMeanings.getOrDefault(name, Collections.emptySet());
    }

    /**
     * NVRTC stumbles over a byte order mark and CR line ends in a file that it reads itself, so such files are handed
     * to it as text. It finds those by the name in the directive, so a name that could mean two files is left alone.
     */
    Unit withCleanHeaders(Unit unit) {
        Unit changed = unit.copy();
        meanings.forEach((name, files) -> {
            File file = files.size() == 1 ? files.iterator().next() : null;
            byte[] content = contents.get(file);
            if (content != null && content.length >= 3 && content[0] == (byte) 0xEF && content[1] == (byte) 0xBB
                    || withOldLineEnds.contains(file)) {
                // Under its full path it keeps its place in messages, and finds the files beside it.
                String path = file.getPath().replace(File.separatorChar, '/');
                changed.headers.putIfAbsent(path, Inputs.text(content));
                changed.headers.putIfAbsent(name, "#include \"" + path + "\"\n");
            }
        });
        return changed;
    }

    /** The options but for folders to search, and with only the file's name of a header that is given by its path. */
    static List<String> withoutPaths(List<String> options) {
        List<String> kept = new ArrayList<>();
        for (int i = 0; i < options.size(); i++) {
            Matcher folder = FOLDER_OPTION.matcher(options.get(i).trim());
            Matcher header = HEADER_OPTION.matcher(options.get(i).trim());
            if (folder.matches()) {
                i += folder.group(1).isEmpty() ? 1 : 0;
            } else if (header.matches()) {
                String name = header.group(1).isEmpty() && i + 1 < options.size() ? options.get(++i) : header.group(1);
                kept.add("--pre-include=" + withoutFolder(name));
            } else {
                kept.add(options.get(i));
            }
        }
        return kept;
    }

    private static String withoutFolder(String name) {
        return new File(name).isAbsolute() ? new File(name).getName() : name;
    }

    /** The value is the rest of the option, or the next option. It counts with and without quotes around it. */
    private static List<String> values(List<String> options, Pattern pattern) {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < options.size(); i++) {
            Matcher matcher = pattern.matcher(options.get(i).trim());
            if (matcher.matches()) {
                String value = matcher.group(1).isEmpty() && i + 1 < options.size() ? options.get(i + 1)
                        : matcher.group(1);
                values.add(value);
                if (!value.equals(value.trim().replace("\"", ""))) {
                    values.add(value.trim().replace("\"", ""));
                }
            }
        }
        return values;
    }

    private void doubt(String subject, String reason) {
        if (doubt == null && reason != null) {
            doubt = subject + " " + reason;
        }
    }

    private void scan(String name, File folder, String content) {
        Text text = new Text(name, folder, content);
        texts.add(text);
        doubt(name, text.directives.doubt());
        text.directives.names.forEach(header -> find(header, folder, text.directives.quoted.contains(header)));
    }

    private void scanFound() {
        while (!unscanned.isEmpty()) {
            File header = unscanned.remove();
            scan(header.getPath(), header.getParentFile(), Inputs.text(contents.get(header)));
        }
    }

    /** A file that a macro names may define macros in turn, so this goes on until no file is new. */
    private void followMacros(List<String> definedByOptions) {
        Macros macros = new Macros();
        definedByOptions.forEach(definition -> macros.define(definition.trim().replaceFirst("=", " ")));
        Map<String, String> unresolved = new LinkedHashMap<>();
        for (int read = 0; read < texts.size(); scanFound()) {
            texts.subList(read, texts.size()).forEach(text -> text.directives.definitions().forEach(macros::define));
            read = texts.size();
            unresolved.clear();
            for (Text text : texts) {
                for (String computed : text.directives.computed) {
                    Set<String> names = macros.filesNamedBy(computed);
                    if (names == null) {
                        unresolved.put(text.name, computed);
                    } else {
                        names.forEach(name -> find(name, text.folder, true));
                    }
                }
            }
        }
        unresolved.forEach((name, computed) -> doubt(name, "names a file by " + computed + ", which is too intricate"));
    }

    private void find(String name, File beside, boolean quoted) {
        boolean isNew = meanings.putIfAbsent(name, new HashSet<>()) == null;
        if (new File(name).isAbsolute()) {
            consider(name, new File(name), true, "absolute");
            return;
        }
        if (beside != null) {
            consider(name, new File(beside, name), quoted, "beside " + texts.size());
        }
        if (isNew) {
            folders.forEach(folder -> consider(name, new File(folder, name), true, "searched"));
        }
    }

    private void consider(String name, File candidate, boolean sure, String how) {
        if (candidate.getPath().chars().anyMatch(c -> SHARES_SPELLING ? c == '\uFFFD' : c > 127 || c == '?')) {
            doubt(candidate.getPath(), "has letters that Java cannot look for in this locale; use a UTF-8 one");
            return;
        }
        if (!candidate.isFile()) {
            doubt(candidate.getPath(), candidate.exists() && !candidate.isDirectory() ? "is no plain file" : null);
            return;
        }
        try {
            // Headers that include each other through ".." would get ever longer paths. A link to a file keeps its
            // own folder, since that is where the file's includes are looked for.
            File file = new File(candidate.getParentFile().getCanonicalFile(), candidate.getName());
            meanings.get(name).add(file);
            if (sure) {
                sureMeanings.computeIfAbsent(name, key -> new HashSet<>()).add(file);
            }
            if (!contents.containsKey(file)) {
                contents.put(file, read(file));
                numbers.put(file, numbers.size());
                unscanned.add(file);
            }
            resolutions.add(withoutFolder(name) + " " + how + " " + numbers.get(file));
        } catch (IOException | InvalidPathException e) {
            doubt(candidate.getPath(), "cannot be read: " + e);
        }
    }

    private byte[] read(File file) throws IOException {
        String bytes = new String(Files.readAllBytes(file.toPath()), StandardCharsets.ISO_8859_1);
        String mended = Texts.withLineFeeds(bytes);
        if (!mended.equals(bytes)) {
            withOldLineEnds.add(file);
        }
        return mended.getBytes(StandardCharsets.ISO_8859_1);
    }
}
