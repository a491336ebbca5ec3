package ferrule.internal.loader;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Place;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Settings;
import ferrule.internal.system.ThisProcess;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The {@code nvidia} folders that pip makes. No Python is run to find them. */
final class Pythons {
    private Pythons() {
    }

    /** Those of the environment that the user has activated. */
    static List<Place> active() {
        List<Place> roots = new ArrayList<>();
        for (String variable : new String[] {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
            String prefix = Settings.environment(variable);
            if (prefix != null) {
                addPrefix(roots, new File(prefix), "pip wheels in " + variable);
            }
        }
        // Container images often activate an environment by nothing more than putting it first on PATH.
        File python = Settings.environment("VIRTUAL_ENV") == null ? onPath() : null;
        if (python != null) {
            addPrefix(roots, prefixOf(python), "pip wheels of the Python on PATH");
        }
        return roots;
    }

    /** Those that pip makes outside an environment. They may be another program's, so any toolkit goes first. */
    static List<Place> elsewhere() {
        List<Place> roots = new ArrayList<>();
        for (File folder : Settings.folders(Settings.environment("PYTHONPATH"))) {
            addSite(roots, folder, "pip wheels in PYTHONPATH");
        }
        addUserSites(roots);
        File python = onPath();
        if (python != null && python.getParentFile().getName().equals("shims")) {
            File pyenv = prefixOf(python);
            for (String version : pyenvVersions(pyenv)) {
                addPyenvVersion(roots, new File(pyenv, "versions"), version);
            }
        } else if (python != null) {
            addPrefix(roots, prefixOf(FileCheck.realFile(python)), "pip wheels of the Python on PATH");
        }
        if (!Platform.isWindows()) {
            addPrefix(roots, new File("/usr/local"), "pip wheels of the system");
            addPrefix(roots, new File("/usr"), "pip wheels of the system");
        }
        return roots;
    }

    private static void addUserSites(List<Place> roots) {
        String step = "pip wheels of the user";
        String base = Settings.environment("PYTHONUSERBASE");
        if (!Platform.isWindows()) {
            String home = Settings.environment("HOME");
            addPrefix(roots, base != null ? new File(base)
                    : new File(home != null ? home : System.getProperty("user.home"), ".local"), step);
            return;
        }
        File parent = base != null ? new File(base) : new File(Settings.environment("APPDATA"), "Python");
        for (File python : Toolkits.startingWith(parent, "Python3")) {
            addSite(roots, new File(python, "site-packages"), step);
        }
    }

    /** By pyenv's own order: a variable, the nearest {@code .python-version}, the global choice. */
    private static List<String> pyenvVersions(File pyenv) {
        String chosen = Settings.environment("PYENV_VERSION");
        if (chosen != null) {
            return Arrays.asList(chosen.split(":"));
        }
        File folder = new File("").getAbsoluteFile();
        while (folder != null && !new File(folder, ".python-version").isFile()) {
            folder = folder.getParentFile();
        }
        File file = folder != null ? new File(folder, ".python-version") : new File(pyenv, "version");
        return Arrays.asList(String.join(" ", ThisProcess.lines(file.getPath())).trim().split("\\s+"));
    }

    /** "3.12" stands for the newest 3.12.x. */
    private static void addPyenvVersion(List<Place> roots, File versions, String version) {
        List<File> prefixes = Toolkits.startingWith(versions, version + ".");
        boolean isExact = prefixes.isEmpty() || new File(versions, version).isDirectory();
        addPrefix(roots, isExact ? new File(versions, version) : prefixes.get(0), "pip wheels under pyenv");
    }

    private static File onPath() {
        for (File folder : Settings.folders(Settings.environment("PATH"))) {
            File python = new File(folder, Platform.isWindows() ? "python.exe" : "python3");
            if (python.isFile()) {
                return python;
            }
        }
        return null;
    }

    private static File prefixOf(File python) {
        File folder = python.getParentFile();
        return Platform.isWindows() && !folder.getName().equalsIgnoreCase("Scripts") ? folder : folder.getParentFile();
    }

    /** Debian says "dist-packages", and Red Hat keeps wheels with native code under {@code lib64}. */
    private static void addPrefix(List<Place> roots, File prefix, String step) {
        List<File> pythons = Toolkits.startingWith(new File(prefix, "lib"), "python3");
        pythons.addAll(Toolkits.startingWith(new File(prefix, "lib64"), "python3"));
        pythons.add(new File(prefix, "Lib"));
        for (File python : pythons) {
            addSite(roots, new File(python, "site-packages"), step);
            addSite(roots, new File(python, "dist-packages"), step);
        }
    }

    private static void addSite(List<Place> roots, File site, String step) {
        File wheels = new File(site, "nvidia");
        if (wheels.isDirectory()) {
            Place.add(roots, wheels.getPath(), step);
        }
    }
}
