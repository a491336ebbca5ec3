package ferrule.internal.compile;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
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

    /** In the order of their discovery. */
    final Map<File, byte[]> contents = new LinkedHashMap<>();

    private final List<File> folders = new ArrayList<>();
    private final Map<String, Set<File>> meanings = new HashMap<>();
    private final Deque<File> unscanned = new ArrayDeque<>();
    private boolean complete = true;

    HeaderFiles(Unit unit) {
        folders.add(new File(unit.name).getAbsoluteFile().getParentFile());
        folders.add(new File("").getAbsoluteFile());
        List<String> options = unit.effectiveOptions();
        values(options, FOLDER_OPTION).forEach(folder -> folders.add(new File(folder).getAbsoluteFile()));
        values(options, HEADER_OPTION).forEach(header -> find(header, null));
        complete &= options.stream().allMatch(option -> new Directives(option).isPredictable());
        scan(unit.text, null);
        unit.headers.forEach((name, text) -> scan(text, new File(name).getAbsoluteFile().getParentFile()));
        while (!unscanned.isEmpty()) {
            File header = unscanned.remove();
            scan(Inputs.text(contents.get(header)), header.getParentFile());
        }
    }

    /** False if the output may depend on more than these files. */
    boolean isComplete() {
        return complete;
    }

    /**
     * NVRTC stumbles over a byte order mark in a file that it reads itself, so such files are handed to it as text.
     * It finds those by the name in the directive, which is why a name that could mean two files is left alone.
     */
    Unit withoutMarks(Unit unit) {
        Unit changed = unit.copy();
        meanings.forEach((name, files) -> {
            File file = files.size() == 1 ? files.iterator().next() : null;
            byte[] content = contents.get(file);
            if (content != null && content.length >= 3 && content[0] == (byte) 0xEF && content[1] == (byte) 0xBB) {
                // Under its full path it keeps its place in messages, and finds the files beside it.
                String path = file.getPath().replace(File.separatorChar, '/');
                changed.headers.putIfAbsent(path, Inputs.text(content));
                changed.headers.putIfAbsent(name, "#include \"" + path + "\"\n");
            }
        });
        return changed;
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

    private void scan(String text, File folder) {
        Directives directives = new Directives(text);
        complete &= directives.isPredictable();
        directives.names.forEach(name -> find(name, folder));
    }

    private void find(String name, File beside) {
        boolean isNew = meanings.putIfAbsent(name, new HashSet<>()) == null;
        if (new File(name).isAbsolute()) {
            consider(name, new File(name));
            return;
        }
        if (beside != null) {
            consider(name, new File(beside, name));
        }
        if (isNew) {
            folders.forEach(folder -> consider(name, new File(folder, name)));
        }
    }

    private void consider(String name, File candidate) {
        if (!candidate.isFile()) {
            return;
        }
        try {
            // Headers that include each other through ".." would get ever longer paths. A link to a file keeps its
            // own folder, since that is where the file's includes are looked for.
            File file = new File(candidate.getParentFile().getCanonicalFile(), candidate.getName());
            meanings.get(name).add(file);
            if (!contents.containsKey(file)) {
                contents.put(file, Files.readAllBytes(file.toPath()));
                unscanned.add(file);
            }
        } catch (IOException | InvalidPathException e) {
            complete = false;
        }
    }
}
