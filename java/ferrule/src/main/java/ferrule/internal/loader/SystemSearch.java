package ferrule.internal.loader;

import ferrule.internal.loader.binary.LinkerCache;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** The folders in which the operating system looks for a library that is asked for by name, in its order. */
final class SystemSearch {
    private SystemSearch() {
    }

    static String describe() {
        return Platform.isWindows() ? "Java's folder, the system folders or PATH"
                : "LD_LIBRARY_PATH, /etc/ld.so.cache or the system folders";
    }

    /** Returns each folder with an entry of that name, usable or not. */
    static List<Place> placesWith(String name) {
        List<Place> places = new ArrayList<>();
        if (Platform.isWindows()) {
            Place.add(places, new File(System.getProperty("java.home"), "bin").getPath(), "Java's folder");
            String windows = Settings.environment("SystemRoot");
            if (windows != null) {
                // Windows shows a 32-bit process its SysWOW64 under this name.
                Place.add(places, new File(windows, "System32").getPath(), "system folder");
                Place.add(places, windows, "system folder");
            }
            addAll(places, "PATH");
        } else {
            addAll(places, "LD_LIBRARY_PATH");
            for (File cached : LinkerCache.find(new File("/etc/ld.so.cache"), name)) {
                Place.add(places, cached.getParent(), "/etc/ld.so.cache");
            }
            String tuple = (Platform.arch().equals("x86") ? "i386" : Platform.arch()) + "-linux-gnu";
            for (String folder : new String[] {"/lib/" + tuple, "/lib" + Platform.bits(), "/lib"}) {
                Place.add(places, folder, "system folder");
                Place.add(places, "/usr" + folder, "system folder");
            }
        }
        List<Place> present = new ArrayList<>();
        for (Place place : places) {
            if (FileCheck.isPresent(new File(place.folder, name))) {
                present.add(place);
            }
        }
        return present;
    }

    private static void addAll(List<Place> places, String variable) {
        for (File folder : Settings.folders(Settings.environment(variable))) {
            Place.add(places, folder.getPath(), variable);
        }
    }
}
