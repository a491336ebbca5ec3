package ferrule.internal.system;

import ferrule.internal.system.binary.Binary;
import ferrule.internal.system.binary.MalformedException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Says from a file's path and headers whether this JVM can load it, without running any of its code. */
public final class FileCheck {
    private static final int MAX_LINKS = 40;

    private FileCheck() {
    }

    /**
     * The cheap check before every load; null if it finds nothing. It cannot wait for a failure, because the system's
     * loader maps a truncated library and then crashes on it.
     */
    public static Problem before(File file) {
        if (!file.isFile()) {
            return notAFile(file);
        }
        Binary binary;
        try {
            binary = Binary.readHeaders(file);
        } catch (IOException e) {
            return unreadable(file, e);
        }
        if (binary.isWindows() != Platform.isWindows()) {
            return new Problem("wrong-system", file + " is " + (binary.isWindows() ? "a Windows (PE)" : "an ELF")
                    + " file, but this JVM runs on " + Platform.os() + ".", otherBuild());
        }
        if (binary.bits() != Platform.bits()) {
            return new Problem("wrong-width", file + " is " + binary.bits() + "-bit (" + binary.arch()
                    + "), but this JVM is " + Platform.bits() + "-bit (" + Platform.arch() + ").", otherBuild());
        }
        if (Binary.isKnownArch(Platform.arch()) && !binary.arch().equals(Platform.arch())) {
            return new Problem("wrong-architecture", file + " is built for " + binary.arch() + ", but this JVM for "
                    + Platform.arch() + ".", otherBuild());
        }
        return binary.kind().equals(Binary.LIBRARY) ? null : notALibrary(file, "it is " + binary.kind());
    }

    /** Explains why the system refused a file that passed {@link #before}. */
    public static Problem after(File file, String systemError) {
        List<Problem> problems = new LinkCheck(file).problems();
        return !problems.isEmpty() ? problems.get(0) : new Problem("refused", "the system refused " + file + " ("
                + systemError + ").",
                "Look for a security policy (SELinux, AppLocker, a virus scanner) that blocks it.");
    }

    static Problem unreadable(File file, IOException e) {
        if (!(e instanceof MalformedException)) {
            return new Problem("unreadable", "cannot read " + e.getMessage() + ".",
                    "Give the user " + System.getProperty("user.name") + " permission to read it.");
        }
        if (((MalformedException) e).isTruncated()) {
            return new Problem("truncated", file + " is truncated: " + e.getMessage() + ".",
                    "Download, copy or install it again, and check that the disk is not full.");
        }
        return notALibrary(file, e.getMessage());
    }

    /** Unlike {@link File#exists}, true for a broken link too. */
    public static boolean isPresent(File file) {
        try {
            return file.exists() || Files.isSymbolicLink(file.toPath());
        } catch (InvalidPathException e) {
            return false;
        }
    }

    /** Returns the file at a path; or, for a bare name that is no file here, the one that a search would find. */
    public static File locate(String name) {
        File given = new File(name);
        List<File> found = new ArrayList<>();
        if (!name.isEmpty() && given.getParent() == null && !isPresent(given)) {
            for (File folder : SystemSearch.foldersWith(name)) {
                found.add(new File(folder, name));
            }
            for (File folder : Settings.folders(System.getProperty("java.library.path"))) {
                if (isPresent(new File(folder, name))) {
                    found.add(new File(folder, name));
                }
            }
        }
        for (File file : found) {
            // glibc passes over a library for another processor; Windows does not.
            if (Platform.isWindows() || before(file) == null) {
                return file;
            }
        }
        return found.isEmpty() ? given.getAbsoluteFile() : found.get(0);
    }

    /** Returns the file with its links followed, as far as that is possible. */
    public static File realFile(File file) {
        try {
            return file.getCanonicalFile();
        } catch (IOException e) {
            return file.getAbsoluteFile();
        }
    }

    private static String otherBuild() {
        return "Use the library's build for " + Platform.name() + ", or a JVM that matches the library.";
    }

    private static Problem notALibrary(File file, String reason) {
        return new Problem("not-a-library", file + " is not a shared library: " + reason + ".",
                "Name the library file itself. If this should be it, install it again, and keep build tools from "
                + "filtering it as text.");
    }

    private static Problem notAFile(File file) {
        if (file.exists()) {
            return notALibrary(file, file.isDirectory() ? "it is a folder" : "it is not a regular file");
        }
        try {
            for (Path path = file.toPath(); path != null && !Files.exists(path); path = path.getParent()) {
                if (Files.isSymbolicLink(path)) {
                    return brokenLink(file, path);
                }
                if (path.getParent() != null && Files.isDirectory(path.getParent())
                        && !path.getParent().toFile().canExecute()) {
                    return unreadable(file, new IOException(file + " (no access to " + path.getParent() + ")"));
                }
            }
        } catch (InvalidPathException e) {
            return new Problem("no-such-file", file + " is not a path that this JVM can name (" + e.getReason() + ").",
                    "Check the path. For letters outside ASCII, start Java in a UTF-8 locale, such as LANG=C.UTF-8.");
        } catch (IOException e) {
            return unreadable(file, e);
        }
        return new Problem("no-such-file", file + " does not exist.", "Check the path.");
    }

    private static Problem brokenLink(File file, Path link) throws IOException {
        List<String> chain = new ArrayList<>();
        Path path = link;
        while (Files.isSymbolicLink(path) && !chain.contains(path.toString()) && chain.size() < MAX_LINKS) {
            chain.add(path.toString());
            path = path.getParent().toRealPath().resolve(Files.readSymbolicLink(path));
        }
        String end = Files.isSymbolicLink(path) ? ", which is a loop." : ", which does not exist.";
        return new Problem("broken-symlink", file + (link.equals(file.toPath()) ? " is" : " lies behind")
                + " a broken symbolic link: " + String.join(" -> ", chain) + " -> " + path + end,
                "Install the package that owns the link again, or point the link at the version that is installed.");
    }
}
