package ferrule.internal.loader;

import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * A new folder that only this user can enter, for the moment between writing a library and loading it. Linux lets a
 * loaded library be deleted, so nothing remains. What Windows or a killed JVM leaves, the next start removes.
 */
final class PrivateFolder implements AutoCloseable {
    private static final boolean POSIX = File.separatorChar == '/';
    private static final String PREFIX = "ferrule-";
    private static final String SUFFIX = ".extracted";
    /** Marks a folder whose library is loaded: from then on Windows itself protects it for as long as it is in use. */
    private static final String LOADED = "loaded";
    private static final long ABANDONED_AFTER_MILLIS = 60_000;
    private static final int WRITABLE_BY_OTHERS = 0002;
    private static final int STICKY = 01000;

    private final File folder;

    private PrivateFolder(File folder) {
        this.folder = folder;
    }

    static PrivateFolder createIn(File parent) throws IOException {
        if (!parent.isDirectory()) {
            Files.createDirectories(parent.toPath());
        }
        while (true) {
            // The name need not be secret, because creating a folder fails if anything has that name.
            long unique = System.nanoTime() ^ (System.currentTimeMillis() << 20);
            File folder = new File(parent, PREFIX + Long.toHexString(unique) + SUFFIX);
            try {
                create(folder);
            } catch (FileAlreadyExistsException e) {
                continue;
            }
            removeLeftovers(parent, folder);
            return new PrivateFolder(folder);
        }
    }

    /** Makes a folder that only this user can enter. It fails if anything has that name. */
    static void create(File folder) throws IOException {
        if (POSIX) {
            // Not an EnumSet, whose reflection takes 10 ms to start on newer JDKs.
            Set<PosixFilePermission> own = new HashSet<>(Arrays.asList(OWNER_READ, OWNER_WRITE, OWNER_EXECUTE));
            Files.createDirectory(folder.toPath(), PosixFilePermissions.asFileAttribute(own));
        } else {
            Files.createDirectory(folder.toPath());
        }
    }

    /** Returns whether another user could swap a private folder in there for one of their own. */
    static boolean othersCanRenameIn(File parent) {
        try {
            return POSIX && ((Integer) Files.getAttribute(parent.toPath(), "unix:mode")
                    & (WRITABLE_BY_OTHERS | STICKY)) == WRITABLE_BY_OTHERS;
        } catch (IOException | InvalidPathException e) {
            // Creating the folder will fail too, and say why.
            return false;
        }
    }

    File file(String name) {
        return new File(folder, name);
    }

    @Override
    public void close() {
        if (!remove(folder)) {
            // If this fails too, the folder's age gives it away later.
            file(LOADED).mkdir();
        }
    }

    private static void removeLeftovers(File parent, File own) {
        String[] names = parent.list();
        for (String name : names == null ? new String[0] : names) {
            if (name.startsWith(PREFIX) && name.endsWith(SUFFIX) && !name.equals(own.getName())
                    && isLeftover(new File(parent, name), own)) {
                remove(new File(parent, name));
            }
        }
    }

    private static boolean isLeftover(File other, File own) {
        // The new folder's time, not ours: a file server has a clock of its own.
        if (own.lastModified() - other.lastModified() < ABANDONED_AFTER_MILLIS && !new File(other, LOADED).exists()) {
            return false;
        }
        try {
            Path path = other.toPath();
            return Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(path, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(own.toPath()));
        } catch (IOException | InvalidPathException e) {
            // Another JVM has just removed it, or it is not ours.
            return false;
        }
    }

    /** Keeps the mark for as long as a library cannot be deleted. */
    private static boolean remove(File folder) {
        File[] files = folder.listFiles();
        for (File file : files == null ? new File[0] : files) {
            if (!file.getName().equals(LOADED) && !file.delete()) {
                return false;
            }
        }
        new File(folder, LOADED).delete();
        return folder.delete();
    }
}
