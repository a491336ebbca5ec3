package ferrule.internal.loader;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Logging;
import ferrule.internal.system.Place;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import ferrule.internal.system.Resource;
import ferrule.internal.system.Settings;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipException;

/**
 * Loads a library that is not a file yet. Each load writes its own copy into a new {@link PrivateFolder} and never
 * reads what it finds on disk, so no JVM, user or class loader can meet another's half-written or stale file.
 */
final class Extraction {
    static final String NO_RESOURCE = "no-resource";
    static final String SETTING = "ferrule.tmpdir";
    static final String UNWRITABLE = "unwritable";
    static final String OTHER_FOLDER = "Name a writable folder that allows executables with -D" + SETTING + "=DIR.";

    private final Opener opener;
    private final Outcome outcome;

    Extraction(Opener opener, Outcome outcome) {
        this.opener = opener;
        this.outcome = outcome;
    }

    /** Returns null once the resource is loaded. If there is none, the problem's code is {@link #NO_RESOURCE}. */
    Problem load(String resource) {
        return loadFromFirstUsableFolder(resource, null);
    }

    Problem loadCopyOf(File original) {
        return loadFromFirstUsableFolder(original.getPath(), original);
    }

    private Problem loadFromFirstUsableFolder(String source, File original) {
        Problem first = null;
        List<Place> places = places();
        int preferred = places.size();
        for (int i = 0; i < places.size(); i++) {
            Place place = places.get(i);
            boolean chosen = i == 0 && Settings.get(SETTING) != null;
            if (i < preferred && !chosen && PrivateFolder.othersCanRenameIn(place.folder)) {
                // A last resort rather than refused: in a container such a folder is often the only writable one.
                outcome.note(place.folder.getPath(), place.step, "writable by all without the sticky bit, tried last");
                places.add(place);
                continue;
            }
            Problem problem = loadIn(place.folder, source, original);
            if (problem == null) {
                if (first != null && Settings.get(SETTING) != null) {
                    Logging.warning("Using " + place.folder + " in place of " + SETTING + ": " + first.cause(), null);
                }
                return null;
            }
            // A copy that is gone was taken by a cleaner or a virus scanner, and may last in another folder.
            if (!Arrays.asList(UNWRITABLE, "noexec", "refused", "no-such-file").contains(problem.code())) {
                outcome.note(source, "class path", problem.code());
                return problem;
            }
            outcome.skip(place.folder.getPath(), place.step, problem);
            first = first != null ? first : problem;
        }
        return first.code().equals("refused") ? first
                : new Problem(first.code(), "no folder can hold it; the first: " + first.cause(), OTHER_FOLDER);
    }

    private Problem loadIn(File parent, String source, File original) {
        try (InputStream in = original != null ? new FileInputStream(original) : Resource.open(source)) {
            if (in == null) {
                return new Problem(NO_RESOURCE, "the class path has no " + source + ".", "Add the jar that holds it.");
            }
            try (PrivateFolder folder = PrivateFolder.createIn(parent)) {
                File copy = folder.file(new File(source).getName());
                write(in, copy);
                Problem problem = opener.open(copy);
                // The folder is about to go, so its name would only mislead.
                return problem == null ? null : problem.without(FileCheck.realFile(copy).getParent() + File.separator)
                        .without(copy.getParent() + File.separator);
            }
        } catch (ZipException e) {
            return new Problem("damaged-jar", source + " cannot be unpacked (" + e.getMessage() + ").",
                    "Delete the jar and download it again.");
        } catch (IOException e) {
            return new Problem(UNWRITABLE, parent + " cannot be written (" + reason(e) + ").", OTHER_FOLDER);
        } catch (InvalidPathException e) {
            return new Problem(UNWRITABLE, parent + " cannot be named in this locale's encoding.", OTHER_FOLDER);
        }
    }

    private static void write(InputStream in, File copy) throws IOException {
        try (OutputStream out = new FileOutputStream(copy)) {
            byte[] buffer = new byte[1 << 16];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                out.write(buffer, 0, count);
            }
        }
    }

    static String reason(IOException e) {
        if (e instanceof AccessDeniedException) {
            return "Permission denied";
        }
        if (e instanceof FileAlreadyExistsException) {
            return ((FileSystemException) e).getFile() + " is not a folder";
        }
        String reason = e instanceof FileSystemException ? ((FileSystemException) e).getReason() : e.getMessage();
        return reason != null ? reason : e.getClass().getSimpleName();
    }

    private static List<Place> places() {
        List<Place> places = new ArrayList<>();
        Place.add(places, Settings.get(SETTING), Settings.source(SETTING));
        Place.add(places, System.getProperty("java.io.tmpdir", "."), "java.io.tmpdir");
        if (Platform.isWindows()) {
            Place.add(places, Settings.environment("LOCALAPPDATA"), "LOCALAPPDATA");
            // For a user name outside the system's code page, which System.load cannot pass on.
            Place.add(places, Settings.environment("ProgramData"), "ProgramData");
        } else {
            Place.add(places, Settings.environment("XDG_RUNTIME_DIR"), "XDG_RUNTIME_DIR");
            File home = new File(System.getProperty("user.home", ""));
            if (home.isAbsolute()) {
                Place.add(places, new File(home, ".cache").getPath(), "user.home");
            }
            Place.add(places, "/var/tmp", "standard folder");
            Place.add(places, "/dev/shm", "standard folder");
        }
        return places;
    }
}
