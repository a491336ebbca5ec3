package ferrule.internal.loader;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Logging;
import ferrule.internal.system.Place;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import ferrule.internal.system.Settings;
import ferrule.internal.system.SystemSearch;
import java.io.File;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds and opens one of NVIDIA's libraries. docs/configuration.md gives the order. */
final class LibrarySearch implements Opener {
    private static final String CUDA_HOME = "ferrule.cuda.home";

    private final CudaLibrary library;
    private final Outcome outcome = new Outcome();
    private final Set<File> seen = new HashSet<>();
    /** Whether the user named the file, in which case it need only export the marker. */
    private boolean named;
    private Problem firstUnusable;
    /** 0 if it is not known. */
    private int driverVersion;
    /** The newest CUDA that a file may ask for in this round of the search. */
    private int newestAllowed = Integer.MAX_VALUE;
    private boolean postponedAny;
    /** The names of files that were opened for their version and then postponed. The system now answers with them. */
    private final Set<String> postponedNames = new HashSet<>();
    private boolean unpacks = true;
    /** The CUDA of the library that the file is for, or 0 if it is for the library's own classes. */
    private int dependentMajor;

    LibrarySearch(CudaLibrary library) {
        this.library = library;
    }

    Outcome run() {
        try {
            String setting = Settings.get(library.setting());
            Problem problem = setting != null ? openNamed(setting) : search();
            return problem == null ? outcome : outcome.fail(problem);
        } catch (RuntimeException | LinkageError e) {
            return outcome.fail(Problem.unexpected(e));
        }
    }

    Outcome runWithoutUnpacking() {
        unpacks = false;
        return run();
    }

    /**
     * Opens a file of that CUDA for a library that is linked to it, looking first where that came from. The library's
     * own classes get nothing from this.
     */
    Outcome runForDependent(int major, CudaLibrary dependent, File file) {
        dependentMajor = major;
        List<Integer> majors = Collections.singletonList(major);
        boolean found = (LibraryStore.holds(file) ? tryJars(majors)
                : tryRoots(Toolkits.around(file, dependent), fileNames(majors), majors))
                || searchFor(majors, Settings.get(CUDA_HOME), Integer.MAX_VALUE);
        return found || firstUnusable == null ? outcome : outcome.fail(firstUnusable);
    }

    private Problem openNamed(String setting) {
        named = true;
        String step = Settings.source(library.setting());
        if (library.isSimulated()) {
            return openSimulator(step + "=sim");
        }
        return tryFile(new File(setting).getAbsoluteFile(), step) ? null
                : firstUnusable.within("The " + library.title() + " named by " + step + " cannot be loaded");
    }

    private Problem openSimulator(String step) {
        String resource = Bridge.resource("ferrule-sim", Platform.name());
        Problem problem = new Extraction(this, outcome).load(resource);
        if (problem == null) {
            outcome.succeed(resource, step);
            return null;
        }
        if (!problem.code().equals(Extraction.NO_RESOURCE)) {
            return problem.within("The simulator cannot be loaded");
        }
        List<String> present = Bridge.platformsWith("ferrule-sim");
        if (present.isEmpty()) {
            return new Problem("no-simulator", step + " asks for the simulator, but the ferrule-sim jar is not on the "
                    + "class path.", "Add the dependency io.ferrule:ferrule-sim, in the same version as Ferrule.");
        }
        return new Problem("platform-not-in-jar", "This ferrule-sim jar has no simulator for " + Platform.name()
                + "; it has " + String.join(", ", present) + ".", "Use a jar from \"cargo xtask release\".");
    }

    private Problem search() {
        boolean isDriver = library == CudaLibrary.DRIVER;
        driverVersion = isDriver ? 0 : CudaLibrary.DRIVER.version();
        int driverMajor = driverVersion / 1000;
        List<Integer> runnable = new ArrayList<>();
        List<Integer> tooNew = new ArrayList<>();
        for (int major = CudaLibrary.NEWEST_MAJOR; major >= CudaLibrary.OLDEST_MAJOR; major--) {
            (driverMajor == 0 || major <= driverMajor ? runnable : tooNew).add(major);
        }
        String home = isDriver ? null : Settings.get(CUDA_HOME);
        // A newer minor version makes cubins that the driver runs, so it comes next and draws no warning.
        if (searchFor(runnable, home, driverVersion == 0 ? Integer.MAX_VALUE : driverVersion)
                || postponedAny && searchFor(runnable, home, driverMajor * 1000 + 999)) {
            return null;
        }
        if (searchFor(tooNew, home, Integer.MAX_VALUE)) {
            String jar = outcome.foundBy().equals(Redist.STEP) ? Redist.addDependency(library, driverVersion, 0) : null;
            Logging.warning((outcome.isLoaded() ? outcome.path() : outcome.packedAt())
                    + " is of a newer CUDA than the driver, which runs CUDA " + driverMajor
                    + ". Update the driver, or install " + library.title() + " for CUDA " + driverMajor + ": "
                    + (jar != null ? jar : Wheels.install(library.wheel, driverVersion)), null);
            return null;
        }
        return notFound(home);
    }

    private boolean searchFor(List<Integer> majors, String home, int newest) {
        if (majors.isEmpty()) {
            return false;
        }
        newestAllowed = newest;
        List<String> names = fileNames(majors);
        if (home != null) {
            return tryRoot(new Place(new File(home), Settings.source(CUDA_HOME)), names, majors);
        }
        boolean isDriver = library == CudaLibrary.DRIVER;
        if (!isDriver && tryRoots(Toolkits.ofEnvironment(), names, majors) || trySystem(names)) {
            return true;
        }
        return isDriver ? tryRoots(Toolkits.driverFolders(), names, majors)
                : tryRoots(Toolkits.standard(), names, majors) || tryRoots(Pythons.elsewhere(), names, majors)
                        || Redist.exists() && tryJars(majors);
    }

    /** The last step, since an installation needs no unpacking and has headers. */
    private boolean tryJars(List<Integer> majors) {
        boolean present = false;
        for (int major : majors) {
            String others = library == CudaLibrary.CUDNN ? CudnnFiles.prefix() : library.companionPrefix(major);
            for (String name : library.fileNames(major)) {
                for (URL url : Redist.find(name)) {
                    present = true;
                    if (tryResource(url, others)) {
                        return true;
                    }
                }
            }
        }
        if (!present) {
            outcome.note("class path", Redist.STEP, "no " + String.join(" or ", fileNames(majors)));
        }
        return false;
    }

    private boolean tryResource(URL url, String others) {
        File file = Redist.plainFile(url);
        if (file == null && !unpacks) {
            outcome.leavePacked(url.toString());
            return true;
        }
        List<Problem> problems = new ArrayList<>();
        file = file != null ? file : LibraryStore.unpack(url, others, outcome, problems);
        for (Problem problem : problems) {
            skip(url.toString(), Redist.STEP, problem);
        }
        return file != null && tryFile(file, Redist.STEP);
    }

    private boolean tryRoots(List<Place> roots, List<String> names, List<Integer> majors) {
        for (Place root : roots) {
            if (tryRoot(root, names, majors)) {
                return true;
            }
        }
        return false;
    }

    private List<String> fileNames(List<Integer> majors) {
        List<String> names = new ArrayList<>();
        for (int major : majors) {
            for (String name : library.fileNames(major)) {
                if (!names.contains(name)) {
                    names.add(name);
                }
            }
        }
        return names;
    }

    private boolean tryRoot(Place root, List<String> names, List<Integer> majors) {
        boolean present = false;
        for (int major : majors) {
            for (File folder : Toolkits.libraryFolders(root.folder, library, major)) {
                for (String name : library.fileNames(major)) {
                    File file = new File(folder, name);
                    if (FileCheck.isPresent(file)) {
                        present = true;
                        if (tryFile(file, root.step)) {
                            return true;
                        }
                    }
                }
            }
        }
        if (!present) {
            String result = root.folder.isDirectory() ? "no " + String.join(" or ", names) : "no such folder";
            outcome.note(root.folder.getPath(), root.step, result);
        }
        return false;
    }

    /** Walks the system's search by hand, since the system would stop at a stub and crash on a truncated file. */
    private boolean trySystem(List<String> names) {
        for (String name : names) {
            boolean present = false;
            SystemSearch search = new SystemSearch(name);
            for (Place place = search.next(); place != null; place = search.next()) {
                present = true;
                if (tryFile(new File(place.folder, name), place.step)) {
                    return true;
                }
            }
            if (!present) {
                // The system may know more: a library that is loaded already, or a path built into the JVM.
                if (postponedNames.contains(name) || isPostponed(name, "system search")) {
                    continue;
                }
                if (load(name) == null) {
                    library.openFiles.putIfAbsent(name, name);
                    outcome.succeed(name, "system search");
                    return true;
                }
                outcome.note(name, "system search", "not in " + SystemSearch.describe());
            }
        }
        return false;
    }

    private boolean tryFile(File file, String step) {
        // A second file of one name would be bound to the first one's companions, and share no object with it.
        String open = named ? null : library.openFiles.get(file.getName());
        if (open != null && new File(open).isAbsolute() && !new File(open).equals(file)) {
            outcome.note(file.getPath(), step, "gives way to the file of that name that is open");
            return tryFile(new File(open), "dependency of another library");
        }
        if (seen.contains(file) || isPostponed(file, step)) {
            return false;
        }
        seen.add(file);
        Problem problem = open(file);
        if (problem == null) {
            library.openFiles.putIfAbsent(linkName(file), file.getPath());
            outcome.succeed(file.getPath(), step);
            return true;
        }
        skip(file.getPath(), step, problem);
        return false;
    }

    private void skip(String place, String step, Problem problem) {
        outcome.skip(place, step, problem);
        firstUnusable = firstUnusable != null ? firstUnusable : problem;
    }

    /** The name by which others ask for a file, which a user may have named by its full version or through a link. */
    private String linkName(File file) {
        if (named && library != CudaLibrary.DRIVER) {
            for (String name : fileNames(Arrays.asList(CudaLibrary.NEWEST_MAJOR, CudaLibrary.OLDEST_MAJOR))) {
                if (FileCheck.realFile(file).getName().startsWith(name)) {
                    return name;
                }
            }
        }
        return file.getName();
    }

    private boolean isPostponed(File file, String step) {
        boolean postponed = newestAllowed != Integer.MAX_VALUE && FileCheck.before(file) == null
                && isPostponed(file.getPath(), step);
        if (postponed) {
            postponedNames.add(file.getName());
        }
        return postponed;
    }

    /** Whether the library asks more of the driver than this round allows. */
    private boolean isPostponed(String path, String step) {
        int needed = newestAllowed == Integer.MAX_VALUE ? 0 : library.driverNeededBy(path);
        if (needed > newestAllowed) {
            postponedAny = true;
            outcome.note(path, step, "is of CUDA " + CudaLibrary.versionText(needed) + ", newer than the driver");
        }
        return needed > newestAllowed;
    }

    @Override
    public Problem open(File file) {
        Problem problem = FileCheck.before(file);
        if (problem == null && dependentMajor != 0) {
            problem = Dependencies.ofOtherCuda(library, file, dependentMajor);
        }
        if (problem == null && library.hasCompanion()) {
            // Without its companion, cuDNN would end the process when asked for its version.
            problem = Companions.open(library, file, !named || library == CudaLibrary.CUDNN, outcome);
        }
        if (problem != null) {
            return problem;
        }
        // The system may know where a dependency is that the search does not find.
        Problem lacking = library.hasNeeds() ? Dependencies.open(library, file, outcome) : null;
        String error = load(file.getPath());
        if (error == null) {
            return null;
        }
        if (error.equals(LoaderNative.NO_MARKER)) {
            return new Problem("wrong-library",
                    file + " is a library, but lacks the function " + library.marker.replace("|", " or ") + ".",
                    "Name the right file with -D" + library.setting() + "=PATH.");
        }
        if (lacking != null) {
            return lacking;
        }
        return error.equals(LoaderNative.STUB) ? DriverProblems.stub(file.getPath()) : FileCheck.after(file, error);
    }

    /** Returns null, or why the file was refused. */
    private String load(String path) {
        return dependentMajor != 0 ? LoaderNative.openCompanion(path)
                : LoaderNative.open(library.slot, path, library.marker, refusesStub());
    }

    private boolean refusesStub() {
        return library == CudaLibrary.DRIVER && !named;
    }

    private Problem notFound(String home) {
        String none = "No " + library.title() + " was found";
        if (home != null) {
            none += " in " + home + ", the folder named by " + Settings.source(CUDA_HOME);
        }
        if (firstUnusable != null) {
            return firstUnusable.within(none + (home != null ? "," : "") + " that this JVM can use");
        }
        List<String> names = fileNames(Arrays.asList(CudaLibrary.NEWEST_MAJOR, CudaLibrary.OLDEST_MAJOR));
        String cause = none + " (" + String.join(" or ", names) + ").";
        if (library == CudaLibrary.DRIVER) {
            return new Problem("no-driver", cause, DriverProblems.howToInstall());
        }
        String jar = Redist.addDependency(library, driverVersion, 0);
        String install = (jar == null ? "Install " : jar + (home != null ? " and unset " + CUDA_HOME : "")
                + ". Or install ") + (library == CudaLibrary.CUDNN ? "cuDNN 9" : "the CUDA Toolkit")
                + ", or the package " + Wheels.name(library.wheel, driverVersion) + " with "
                + Wheels.install(library.wheel, driverVersion);
        String other = home != null ? ", and unset " + CUDA_HOME + " or point it there; or name"
                : "; or name a toolkit with -D" + CUDA_HOME + "=DIR or";
        return new Problem("no-library", cause, install + other + " the file with -D" + library.setting() + "=PATH.");
    }
}
