package ferrule.internal.system;

import ferrule.internal.system.binary.LinkerCache;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/**
 * Walks the folders in which the operating system looks for a library that is asked for by name, in its order. It
 * looks no further than it is asked to, because each start searches for the driver.
 */
public final class SystemSearch {
    private final String name;
    private final List<Place> places = new ArrayList<>();
    private boolean lacksCacheAndSystemFolders;
    private int visited;

    public SystemSearch(String name) {
        this.name = name;
        if (Platform.isWindows()) {
            addWindowsFolders();
        } else {
            addAll("LD_LIBRARY_PATH");
            lacksCacheAndSystemFolders = true;
        }
    }

    public static String describe() {
        return Platform.isWindows() ? "Java's folder, the system folders or PATH"
                : "LD_LIBRARY_PATH, /etc/ld.so.cache or the system folders";
    }

    /** Returns the folders of a whole walk. */
    static List<File> foldersWith(String name) {
        List<File> folders = new ArrayList<>();
        SystemSearch search = new SystemSearch(name);
        for (Place place = search.next(); place != null; place = search.next()) {
            folders.add(place.folder);
        }
        return folders;
    }

    /** Returns the next folder with an entry of the name, usable or not; null after the last. */
    public Place next() {
        while (visited < places.size()) {
            Place place = places.get(visited++);
            if (FileCheck.isPresent(new File(place.folder, name))) {
                return place;
            }
        }
        if (!lacksCacheAndSystemFolders) {
            return null;
        }
        lacksCacheAndSystemFolders = false;
        addCacheAndSystemFolders();
        return next();
    }

    private void addWindowsFolders() {
        Place.add(places, new File(System.getProperty("java.home"), "bin").getPath(), "Java's folder");
        String windows = Settings.environment("SystemRoot");
        if (windows != null) {
            // Windows shows a 32-bit process its SysWOW64 under this name.
            Place.add(places, new File(windows, "System32").getPath(), "system folder");
            Place.add(places, windows, "system folder");
        }
        addAll("PATH");
    }

    private void addCacheAndSystemFolders() {
        for (File cached : LinkerCache.find(new File("/etc/ld.so.cache"), name)) {
            Place.add(places, cached.getParent(), "/etc/ld.so.cache");
        }
        String tuple = (Platform.arch().equals("x86") ? "i386" : Platform.arch()) + "-linux-gnu";
        for (String folder : new String[] {"/lib/" + tuple, "/lib" + Platform.bits(), "/lib"}) {
            Place.add(places, folder, "system folder");
            Place.add(places, "/usr" + folder, "system folder");
        }
    }

    private void addAll(String variable) {
        for (File folder : Settings.folders(Settings.environment(variable))) {
            Place.add(places, folder.getPath(), variable);
        }
    }
}
