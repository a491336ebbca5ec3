package ferrule.internal.loader;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import ferrule.internal.system.Resource;
import ferrule.internal.system.Settings;
import java.io.File;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import jcuda.LibUtils;

/** Loads the JNI libraries of programs that call {@link LibUtils#loadLibrary}. */
public final class ClientLibraries {
    private static final Set<String> LOADED = new HashSet<>();

    private ClientLibraries() {
    }

    public static synchronized void load(String name, String[] dependencies) {
        Objects.requireNonNull(name, "Parameter 'libraryName' is null for loadLibrary");
        if (LOADED.contains(name)) {
            return;
        }
        Outcome outcome = new Outcome();
        Problem problem = loadInstalled(name, outcome);
        if (problem != null && Resource.exists("lib/" + Platform.libraryFileName(name))) {
            problem = loadResources(name, dependencies == null ? new String[0] : dependencies, outcome);
        } else if (problem != null) {
            outcome.note("lib/" + Platform.libraryFileName(name), "class path", "no such resource");
        }
        if (problem != null) {
            outcome.fail(problem.within("The library " + name + " cannot be loaded")).require();
        }
        LOADED.add(name);
    }

    private static Problem loadInstalled(String name, Outcome outcome) {
        String fileName = Platform.libraryFileName(name);
        Problem first = null;
        for (File folder : Settings.folders(System.getProperty("java.library.path"))) {
            File file = new File(folder, fileName);
            if (!FileCheck.isPresent(file)) {
                outcome.note(folder.getPath(), "java.library.path", "no " + fileName);
                continue;
            }
            Problem problem = new JniOpener().open(file);
            if (problem == null) {
                return null;
            }
            outcome.skip(file.getPath(), "java.library.path", problem);
            first = first != null ? first : problem;
        }
        if (first != null) {
            return first;
        }
        try {
            // The JDK's own folder, and class loaders that know where their libraries are.
            System.loadLibrary(name);
            return null;
        } catch (UnsatisfiedLinkError e) {
            return new Problem("no-such-file", fileName + " is neither on java.library.path nor in a jar.",
                    "Add its folder to -Djava.library.path, or put it in a jar as lib/" + fileName + ".");
        } catch (RuntimeException e) {
            return JniOpener.denied(e);
        }
    }

    private static Problem loadResources(String name, String[] dependencies, Outcome outcome) {
        Extraction extraction = new Extraction(new JniOpener(), outcome);
        String platformFolder = ("lib/" + LibUtils.calculateOS() + "/" + LibUtils.calculateArch() + "/")
                .toLowerCase(Locale.ROOT);
        for (String dependency : dependencies) {
            if (LOADED.contains(dependency)) {
                continue;
            }
            String fileName = Platform.libraryFileName(dependency);
            String folder = Resource.exists(platformFolder + fileName) ? platformFolder : "lib/";
            Problem problem = extraction.load(folder + fileName);
            if (problem == null) {
                LOADED.add(dependency);
            } else if (!problem.code().equals(Extraction.NO_RESOURCE)) {
                // One that is not packed may well be installed.
                return problem;
            }
        }
        return extraction.load("lib/" + Platform.libraryFileName(name));
    }
}
