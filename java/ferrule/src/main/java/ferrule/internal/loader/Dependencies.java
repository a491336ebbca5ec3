package ferrule.internal.loader;

import ferrule.internal.system.Logging;
import ferrule.internal.system.Problem;
import ferrule.internal.system.Settings;
import ferrule.internal.system.binary.Binary;
import java.io.File;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/**
 * Opens the other libraries of NVIDIA's that a file is linked to. The system asks for them by name, and would miss
 * those in another wheel's folder, or take an older one from its search path.
 */
final class Dependencies {
    /** Stands for the newest minor version of a CUDA that the driver has left behind. */
    private static final int LAST_MINOR = 90;

    private Dependencies() {
    }

    /** Returns the major version of CUDA that the names of a file's dependencies show, or 0. It loads nothing. */
    static int majorOf(CudaLibrary library, File file) {
        return library.hasNeeds() ? majorOf(library, linkedTo(file)) : 0;
    }

    /** Returns null unless the file is known to be of another CUDA. */
    static Problem ofOtherCuda(CudaLibrary library, File file, int major) {
        int found = majorOf(library, file);
        return found == 0 || found == major ? null
                : new Problem("missing-dependency", file + " is of CUDA " + found + ".", remedy(library, major));
    }

    /** Returns null, or what is wrong with the first one that could not be opened. */
    static Problem open(CudaLibrary library, File file, Outcome outcome) {
        List<String> linked = linkedTo(file);
        int known = majorOf(library, linked);
        for (CudaLibrary needed : library.needs()) {
            for (int major = CudaLibrary.NEWEST_MAJOR; major >= CudaLibrary.OLDEST_MAJOR; major--) {
                String name = known == 0 || known == major ? among(linked, needed, major) : null;
                if (name != null) {
                    Problem problem = openOne(needed, name, major, library, file, outcome);
                    if (problem != null) {
                        return problem;
                    }
                    break;
                }
            }
        }
        return null;
    }

    /** Also for a library that {@code file} opens by name while it runs. */
    static Problem openOne(CudaLibrary needed, String name, int major, CudaLibrary library, File file,
            Outcome outcome) {
        if (Settings.get(needed.setting()) != null) {
            needed.outcome();
        }
        String open = needed.openFiles.get(name);
        if (open != null) {
            outcome.addCompanion(open);
            return null;
        }
        Outcome search = new LibrarySearch(needed).runForDependent(major, library, file);
        if (search.isLoaded()) {
            outcome.addCompanion(search.path());
            search.companions().forEach(outcome::addCompanion);
            return null;
        }
        String need = file + " needs " + name + ", the " + needed.title() + " of CUDA " + major;
        return search.problem() != null ? search.problem().within(need)
                : new Problem("missing-dependency", need + ", which is neither beside it nor anywhere else that"
                        + " Ferrule looks.", remedy(needed, major));
    }

    private static String remedy(CudaLibrary needed, int major) {
        int driver = CudaLibrary.DRIVER.version();
        int version = major * 1000 + (major < CudaLibrary.NEWEST_MAJOR ? LAST_MINOR : 0);
        version = driver / 1000 == major ? driver : version;
        String jar = Redist.addDependency(needed, version, major);
        return (jar == null ? "Install" : jar + ". Or install") + " the package " + Wheels.name(needed.wheel, version)
                + " with " + Wheels.install(needed.wheel, version) + ", or name the file with -D" + needed.setting()
                + "=PATH.";
    }

    private static int majorOf(CudaLibrary library, List<String> linked) {
        for (CudaLibrary needed : library.needs()) {
            boolean oldest = among(linked, needed, CudaLibrary.OLDEST_MAJOR) != null;
            boolean newest = among(linked, needed, CudaLibrary.NEWEST_MAJOR) != null;
            if (oldest != newest) {
                return oldest ? CudaLibrary.OLDEST_MAJOR : CudaLibrary.NEWEST_MAJOR;
            }
        }
        return 0;
    }

    /** Returns the library's file name in that CUDA if it is among the names, which Windows may spell in any case. */
    private static String among(List<String> names, CudaLibrary library, int major) {
        for (String own : library.fileNames(major)) {
            if (names.stream().anyMatch(own::equalsIgnoreCase)) {
                return own;
            }
        }
        return null;
    }

    private static List<String> linkedTo(File file) {
        try {
            return file.isAbsolute() ? Binary.readLinkage(file).needed() : Collections.emptyList();
        } catch (IOException e) {
            Logging.debug("Cannot read what " + file + " is linked to: " + e);
            return Collections.emptyList();
        }
    }
}
