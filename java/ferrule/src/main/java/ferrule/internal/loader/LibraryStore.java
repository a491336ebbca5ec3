package ferrule.internal.loader;

import ferrule.internal.system.Logging;
import ferrule.internal.system.Place;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import ferrule.internal.system.Settings;
import ferrule.internal.system.ThisProcess;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URL;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.ZipException;

/**
 * A folder of the user's own in which NVIDIA's libraries stay once they are unpacked, since they are too large for an
 * {@link Extraction} at every start. Each library has a folder named after its content, which appears by one rename.
 */
final class LibraryStore {
    private static final String NAME = "ferrule-libraries";
    /** This level keeps {@code ../../include}, where NVRTC's headers are looked for, inside the private folder. */
    private static final String FILES = "lib";
    private static final String PARTIAL = "partial-";
    private static final long LONGEST_WAIT_NANOS = TimeUnit.MINUTES.toNanos(2);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long UNUSED_AFTER_MILLIS = TimeUnit.DAYS.toMillis(30);
    private static final int PRIVATE_FOLDER = 0040700;
    private static final int WITHOUT_SPECIAL_BITS = ~07000;

    private final File store;

    private LibraryStore(File parent) throws IOException {
        store = new File(parent, Platform.isWindows() ? NAME : NAME + "-" + ThisProcess.userId());
    }

    /** Returns whether a library's file lies in a store. */
    static boolean holds(File file) {
        File store = Toolkits.above(file, 3);
        return store != null && store.getName().startsWith(NAME);
    }

    /** Returns the library's file, unpacked now or earlier; or null, after adding to {@code problems} why not. */
    static File unpack(URL url, String others, Outcome outcome, List<Problem> problems) {
        try (PackedLibrary library = new PackedLibrary(url, others)) {
            Problem first = null;
            for (Place place : places()) {
                Problem problem;
                try {
                    File file = new LibraryStore(place.folder).get(library);
                    if (first != null && Settings.get(Extraction.SETTING) != null) {
                        Logging.warning("Using " + place.folder + " in place of " + Extraction.SETTING + ": "
                                + first.cause(), null);
                    }
                    return file;
                } catch (ZipException e) {
                    throw e;
                } catch (IOException e) {
                    problem = unwritable(place.folder + " cannot be used (" + Extraction.reason(e) + ").");
                } catch (InvalidPathException e) {
                    problem = unwritable(place.folder + " cannot be named in this locale's encoding.");
                }
                outcome.skip(place.folder.getPath(), place.step, problem);
                first = first != null ? first : problem;
            }
            problems.add(unwritable(url + " is in a jar, and no folder can hold it"
                    + (first == null ? "." : "; the first: " + first.cause())));
        } catch (ZipException e) {
            problems.add(new Problem("damaged-jar", url + " cannot be unpacked (" + e.getMessage() + ").",
                    "Delete the jar and download it again."));
        } catch (IOException e) {
            problems.add(new Problem("unreadable", "cannot read " + url + " (" + e.getMessage() + ").",
                    "Unpack the library's folder from the jar, and name it with -Dferrule.cuda.home=DIR."));
        }
        return null;
    }

    private static Problem unwritable(String cause) {
        return new Problem(Extraction.UNWRITABLE, cause, Extraction.OTHER_FOLDER);
    }

    /** Folders that outlast a reboot come first. Windows has no cheap test for a private one, so it gets no others. */
    private static List<Place> places() {
        List<Place> places = new ArrayList<>();
        Place.add(places, Settings.get(Extraction.SETTING), Settings.source(Extraction.SETTING));
        int chosen = places.size();
        String variable = Platform.isWindows() ? "LOCALAPPDATA" : "XDG_CACHE_HOME";
        File cache = new File(String.valueOf(Settings.environment(variable)));
        File home = new File(System.getProperty("user.home", ""));
        if (cache.isAbsolute()) {
            Place.add(places, cache.getPath(), variable);
        } else if (home.isAbsolute()) {
            Place.add(places, new File(home, ".cache").getPath(), "user.home");
        }
        if (!Platform.isWindows()) {
            Place.add(places, System.getProperty("java.io.tmpdir"), "java.io.tmpdir");
            Place.add(places, "/var/tmp", "standard folder");
        }
        for (Place place : new ArrayList<>(places.subList(chosen, places.size()))) {
            if (PrivateFolder.othersCanRenameIn(place.folder)) {
                places.remove(place);
                places.add(place);
            }
        }
        return places;
    }

    private File get(PackedLibrary library) throws IOException {
        enter();
        File entry = new File(store, library.name + "-" + library.fingerprint());
        File files = new File(entry, FILES);
        if (ThisProcess.noexecMountOf(entry) != null) {
            throw new IOException("it is mounted noexec");
        }
        if (!library.isWholeIn(files)) {
            // A literal is one object for all class loaders, whose file locks would otherwise undo each other.
            synchronized ("ferrule.internal.loader.LibraryStore") {
                fill(entry, library);
            }
        }
        // Marks it as in use. This fails on a read-only disk, where nothing is removed either.
        entry.setLastModified(System.currentTimeMillis());
        return new File(files, library.name);
    }

    /** What is in the store will be run, so a folder of that name that others could have filled is refused. */
    private void enter() throws IOException {
        if (!store.exists()) {
            if (!store.getParentFile().isDirectory()) {
                Files.createDirectories(store.getParentFile().toPath());
            }
            try {
                PrivateFolder.create(store);
            } catch (FileAlreadyExistsException e) {
                Logging.debug(store + " has just been made by somebody else");
            }
        }
        if (!Platform.isWindows()) {
            Map<String, Object> found =
                    Files.readAttributes(store.toPath(), "unix:uid,mode", LinkOption.NOFOLLOW_LINKS);
            if ((Integer) found.get("uid") != (int) ThisProcess.userId()
                    || ((Integer) found.get("mode") & WITHOUT_SPECIAL_BITS) != PRIVATE_FOLDER) {
                throw new IOException(store.getName() + " in it is not a folder of this user's with the mode 700");
            }
        }
    }

    private void fill(File entry, PackedLibrary library) throws IOException {
        try (RandomAccessFile lock = new RandomAccessFile(new File(store, "lock"), "rw")) {
            boolean alone = await(lock);
            if (library.isWholeIn(new File(entry, FILES))) {
                return;
            }
            if (alone) {
                removeStale(library.name);
            }
            if (store.getUsableSpace() < library.size() && store.getTotalSpace() > 0) {
                throw new IOException("No space left for " + ((library.size() >> 20) + 1) + " MiB");
            }
            File partial = newPartial();
            try {
                library.writeTo(Files.createDirectories(new File(partial, FILES).toPath()).toFile());
                if (!library.isWholeIn(new File(entry, FILES))) {
                    discard(entry);
                    Files.move(partial.toPath(), entry.toPath(), StandardCopyOption.ATOMIC_MOVE);
                }
            } catch (IOException e) {
                // Without the lock, another JVM may have been quicker.
                if (!library.isWholeIn(new File(entry, FILES))) {
                    throw e;
                }
            } finally {
                delete(partial);
            }
        }
    }

    /**
     * Returns whether the lock was taken. It only saves others the same work, so a file system without locks and a JVM
     * that hangs with it are no obstacle. It polls, since an interrupt would close a channel that waits.
     */
    private static boolean await(RandomAccessFile lock) {
        boolean interrupted = false;
        try {
            long start = System.nanoTime();
            while (lock.getChannel().tryLock() == null) {
                if (System.nanoTime() - start > LONGEST_WAIT_NANOS) {
                    return false;
                }
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(POLL_NANOS);
            }
            return true;
        } catch (IOException | OverlappingFileLockException e) {
            Logging.debug("Unpacking without a lock: " + e);
            return false;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Removes what killed JVMs left, and other versions of this library that nobody has loaded for a long time. */
    private void removeStale(String name) {
        for (File partial : Toolkits.startingWith(store, PARTIAL)) {
            delete(partial);
        }
        for (File other : Toolkits.startingWith(store, name + "-")) {
            if (System.currentTimeMillis() - other.lastModified() > UNUSED_AFTER_MILLIS) {
                discard(other);
            }
        }
    }

    /** By a rename, so that no JVM finds half of it. */
    private void discard(File entry) {
        File gone = newPartial();
        if (entry.renameTo(gone)) {
            delete(gone);
        }
    }

    private File newPartial() {
        return new File(store, PARTIAL + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    }

    private static void delete(File file) {
        File[] inside = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        for (File each : inside == null ? new File[0] : inside) {
            delete(each);
        }
        file.delete();
    }
}
