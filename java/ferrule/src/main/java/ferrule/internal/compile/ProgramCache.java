package ferrule.internal.compile;

import ferrule.internal.system.Logging;
import ferrule.internal.system.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * A folder of compiled programs. Processes share it without locks: an entry appears by a rename, and a reader checks
 * what it gets. No trouble with the folder fails a compilation.
 */
final class ProgramCache {
    private static final String FOLDER = "ferrule.cache.dir";
    private static final String SIZE = "ferrule.cache.mib";
    private static final long DEFAULT_MIB = 256;
    /** Each write looks at every entry, which must stay quick beside a compilation. */
    private static final int MOST_ENTRIES = 4096;
    private static final String SUFFIX = ".program";
    /** Nothing else in the folder is ever counted or deleted. */
    private static final String OURS = "[0-9a-f]{64}(\\.program|-\\d+\\.partial)";
    private static final long ABANDONED_MILLIS = TimeUnit.HOURS.toMillis(1);
    private static final Set<File> WARNED = ConcurrentHashMap.newKeySet();

    private final File folder;
    private final long limit;

    /** The most recently used come first. */
    private static final class Stored implements Comparable<Stored> {
        final File file;
        final long used;
        final long bytes;

        Stored(File file) {
            this.file = file;
            this.used = file.lastModified();
            this.bytes = file.length();
        }

        @Override
        public int compareTo(Stored other) {
            return Long.compare(other.used, used);
        }
    }

    private ProgramCache(File folder, long limit) {
        this.folder = folder;
        this.limit = limit;
    }

    /** Returns null if the cache is turned off, or the user has no folder for it. */
    static ProgramCache configured() {
        String size = Settings.get(SIZE);
        if (size != null && !size.matches("\\d{1,9}")) {
            throw new IllegalArgumentException(Settings.source(SIZE) + " is \"" + size + "\", but must be a whole"
                    + " number of MiB, or 0 for no cache");
        }
        long limit = (size == null ? DEFAULT_MIB : Long.parseLong(size)) << 20;
        String given = Settings.get(FOLDER);
        File folder = given != null ? new File(given).getAbsoluteFile() : usersFolder();
        return limit == 0 || !folder.isAbsolute() ? null : new ProgramCache(folder, limit);
    }

    /** Relative for a user without a home, whose {@code user.home} is "?". */
    private static File usersFolder() {
        String base = System.getenv(File.separatorChar == '/' ? "XDG_CACHE_HOME" : "LOCALAPPDATA");
        return new File(base != null && new File(base).isAbsolute() ? new File(base)
                : new File(System.getProperty("user.home"), ".cache"), "ferrule/programs");
    }

    /** Returns null if there is no sound entry. */
    Compiled read(String key) {
        File file = new File(folder, key + SUFFIX);
        try {
            if (!file.isFile() || file.length() > Math.min(limit, Integer.MAX_VALUE / 2)) {
                return null;
            }
            Compiled compiled = CacheEntry.decode(key, Files.readAllBytes(file.toPath()));
            if (compiled == null) {
                Logging.info("Compiling again, since " + file + " is damaged");
            } else {
                // This fails in a read-only folder, where nothing is evicted either.
                file.setLastModified(System.currentTimeMillis());
            }
            return compiled;
        } catch (IOException | InvalidPathException e) {
            Logging.debug("Cannot read " + file + ": " + e);
            return null;
        }
    }

    void write(String key, Compiled compiled) {
        byte[] entry = CacheEntry.encode(key, compiled);
        if (entry.length > limit) {
            return;
        }
        try {
            Path partial = createPartial(key);
            try {
                Files.write(partial, entry);
                Files.move(partial, partial.resolveSibling(key + SUFFIX), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
            evict();
        } catch (IOException | InvalidPathException e) {
            // Windows refuses to replace an entry that another process is reading, which is as good as ours.
            if (!new File(folder, key + SUFFIX).isFile() && WARNED.add(folder)) {
                Logging.warning("Cannot cache compiled programs in " + folder + " (" + e + "). Set -D" + FOLDER
                        + " to a writable folder, or -D" + SIZE + "=0", null);
            }
        }
    }

    /** As {@code Files.createTempFile}, whose secure random numbers are slower to start than a small compilation. */
    private Path createPartial(String key) throws IOException {
        Path path = createFolder().resolve(key + "-" + (ThreadLocalRandom.current().nextLong() >>> 1) + ".partial");
        return File.separatorChar != '/' ? Files.createFile(path) : Files.createFile(path,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }

    /** Entries are code that will be run, so a new folder is the user's alone. */
    private Path createFolder() throws IOException {
        Path path = folder.toPath();
        if (folder.isDirectory()) {
            return path;
        }
        return File.separatorChar != '/' ? Files.createDirectories(path) : Files.createDirectories(path,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    /** Keeps the most recently used entries that fit, and removes what a killed process left half written. */
    private void evict() {
        Pattern ours = Pattern.compile(OURS);
        File[] files = folder.listFiles();
        List<Stored> entries = new ArrayList<>();
        for (File file : files == null ? new File[0] : files) {
            if (!ours.matcher(file.getName()).matches()) {
                continue;
            }
            if (file.getName().endsWith(SUFFIX)) {
                entries.add(new Stored(file));
            } else if (System.currentTimeMillis() - file.lastModified() > ABANDONED_MILLIS) {
                file.delete();
            }
        }
        Collections.sort(entries);
        long total = 0;
        for (int i = 0; i < entries.size(); i++) {
            total += entries.get(i).bytes;
            if (total > limit || i >= MOST_ENTRIES) {
                entries.get(i).file.delete();
            }
        }
    }
}
