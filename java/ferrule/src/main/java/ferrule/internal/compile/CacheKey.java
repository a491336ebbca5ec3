package ferrule.internal.compile;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.Logging;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The SHA-256 of all that decides NVRTC's output. NVRTC does not say which files it reads, so every file that an
 * include could mean is hashed: a new header that hides an old one changes the key too.
 */
final class CacheKey {
    private static final Pattern FOLDER_OPTION = Pattern.compile("(?s)(?:-I|--?include-path)[= ]?(.*)");
    private static final Pattern HEADER_OPTION = Pattern.compile("(?s)(?:-include|--?pre-include)[= ]?(.*)");
    /** Precompiled headers and time traces are files of NVRTC's own, which a hit would neither check nor write. */
    private static final Pattern FILE_OPTION = Pattern.compile("(?s)--?(?:[a-z-]*pch|fdevice-time-trace).*");
    private static final String NVRTC_FLAGS = "NVRTC_APPEND_FLAGS";

    private final MessageDigest digest = sha256();
    private final List<File> folders = new ArrayList<>();
    private final Set<String> searched = new HashSet<>();
    private final Set<File> seen = new HashSet<>();
    private final Deque<File> unread = new ArrayDeque<>();
    private boolean complete = true;

    private CacheKey() {
    }

    /** Returns 64 hexadecimal digits, or null if no key can cover this unit. */
    static String of(Unit unit) {
        try {
            return new CacheKey().compute(unit);
        } catch (IOException | InvalidPathException e) {
            Logging.debug("Not caching " + unit.name + ": " + e);
            return null;
        }
    }

    private String compute(Unit unit) throws IOException {
        File nvrtc = new File(CudaLibrary.NVRTC.path());
        List<String> options = new ArrayList<>(unit.options);
        if (System.getenv(NVRTC_FLAGS) != null) {
            options.addAll(Arrays.asList(System.getenv(NVRTC_FLAGS).trim().split("\\s+")));
        }
        // The version leaves out the patch level, which the file stands for.
        addAll(Arrays.asList(CacheEntry.VERSION + " " + CudaLibrary.NVRTC.version() + " " + nvrtc.length() + " "
                + nvrtc.lastModified(), unit.name, unit.text));
        addAll(unit.headers.keySet());
        addAll(unit.headers.values());
        addAll(options);
        addAll(unit.nameExpressions);

        folders.add(new File(unit.name).getAbsoluteFile().getParentFile());
        folders.add(new File("").getAbsoluteFile());
        values(options, FOLDER_OPTION).forEach(folder -> folders.add(new File(folder).getAbsoluteFile()));
        values(options, HEADER_OPTION).forEach(header -> find(header, null));
        complete &= options.stream().noneMatch(option -> FILE_OPTION.matcher(option.trim()).matches());
        scan(unit.text, null);
        unit.headers.forEach((name, text) -> scan(text, new File(name).getAbsoluteFile().getParentFile()));
        while (complete && !unread.isEmpty()) {
            File header = unread.remove();
            byte[] content = Files.readAllBytes(header.toPath());
            add(header.getPath().getBytes(StandardCharsets.UTF_8));
            add(content);
            scan(new String(content, StandardCharsets.UTF_8), header.getParentFile());
        }
        if (!complete) {
            Logging.debug("Not caching " + unit.name + ": it includes a file named by a macro, uses the date or time,"
                    + " or has an option for files of NVRTC's own");
            return null;
        }
        StringBuilder hex = new StringBuilder();
        for (byte b : digest.digest()) {
            hex.append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
        }
        return hex.toString();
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
        if (new File(name).isAbsolute()) {
            consider(new File(name));
            return;
        }
        if (beside != null) {
            consider(new File(beside, name));
        }
        if (searched.add(name)) {
            folders.forEach(folder -> consider(new File(folder, name)));
        }
    }

    private void consider(File file) {
        if (!file.isFile()) {
            return;
        }
        try {
            // Headers that include each other through ".." would get ever longer paths. A link to a file keeps its
            // own folder, since that is where the file's includes are looked for.
            File found = new File(file.getParentFile().getCanonicalFile(), file.getName());
            if (seen.add(found)) {
                unread.add(found);
            }
        } catch (IOException e) {
            complete = false;
        }
    }

    private void addAll(Collection<String> texts) {
        digest.update(ByteBuffer.allocate(4).putInt(texts.size()).array());
        texts.forEach(text -> add(text.getBytes(StandardCharsets.UTF_8)));
    }

    private void add(byte[] bytes) {
        digest.update(ByteBuffer.allocate(4).putInt(bytes.length).array());
        digest.update(bytes);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java platform has SHA-256", e);
        }
    }
}
