package ferrule.internal.loader;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Place;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Settings;
import ferrule.internal.system.Versions;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;

/** Where NVIDIA's installers, conda and pip put the libraries. */
final class Toolkits {
    private Toolkits() {
    }

    /** Returns the installations that the environment points at, which go before the system's search. */
    static List<Place> ofEnvironment() {
        List<Place> roots = new ArrayList<>();
        for (String variable : new String[] {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
            Place.add(roots, Settings.environment(variable), variable);
        }
        roots.addAll(Pythons.active());
        return roots;
    }

    /** Returns the folders of NVIDIA's installers, the default toolkit first and then the newest. */
    static List<Place> standard() {
        List<Place> roots = new ArrayList<>();
        List<File> versioned;
        if (Platform.isWindows()) {
            String programs = Settings.environment("ProgramFiles");
            File parent = new File(programs != null ? programs : "C:\\Program Files", "NVIDIA GPU Computing Toolkit");
            versioned = startingWith(new File(parent, "CUDA"), "v");
        } else {
            Place.add(roots, "/usr/local/cuda", "standard folder");
            versioned = startingWith(new File("/usr/local"), "cuda-");
            versioned.add(new File("/opt/cuda"));
        }
        for (File root : versioned) {
            Place.add(roots, root.getPath(), "standard folder");
        }
        return roots;
    }

    /** Returns where containers, NixOS and WSL put the driver without always telling the system's search. */
    static List<Place> driverFolders() {
        List<Place> roots = new ArrayList<>();
        if (!Platform.isWindows()) {
            Place.add(roots, "/usr/local/nvidia", "standard folder");
            Place.add(roots, "/run/opengl-driver", "standard folder");
            Place.add(roots, "/usr/lib/wsl/lib", "WSL");
        }
        return roots;
    }

    /** Returns where a library can be in a toolkit, a conda prefix, or the {@code nvidia} folder of pip wheels. */
    static List<File> libraryFolders(File root, CudaLibrary library, int major) {
        String target = Platform.arch().equals("aarch64") ? "sbsa" : Platform.arch();
        String[] layouts = Platform.isWindows()
                ? new String[] {"bin/x64", "bin/x86_64", "bin", "Library/bin/x64", "Library/bin"}
                : new String[] {"lib64", "lib", "targets/" + target + "-linux/lib"};
        List<File> bases = new ArrayList<>();
        bases.add(root);
        if (library.wheel != null) {
            // CUDA 12 has a folder for each wheel; later versions share one, but for cuDNN.
            boolean hasOwnFolder = major == 12 || library == CudaLibrary.CUDNN;
            bases.add(new File(root, hasOwnFolder ? wheelFolder(library) : "cu" + major));
        }
        List<File> folders = new ArrayList<>();
        for (File base : bases) {
            for (String layout : layouts) {
                folders.add(new File(base, layout));
            }
        }
        folders.add(root);
        return folders;
    }

    /** Returns the roots of the installation that a library's file belongs to. */
    static List<Place> around(File file, CudaLibrary library) {
        List<Place> roots = new ArrayList<>();
        if (file.getParent() == null) {
            // The system found it by its bare name, which does not mean the working folder.
            return roots;
        }
        for (File folder : new LinkedHashSet<>(Arrays.asList(file.getParentFile(),
                FileCheck.realFile(file).getParentFile()))) {
            Place.add(roots, folder.getPath(), "beside " + library.title());
            File wheel = folder.getParentFile();
            if (wheel != null && library.wheel != null && wheel.getName().equals(wheelFolder(library))) {
                Place.add(roots, wheel.getParent(), "beside " + library.title());
            }
        }
        return roots;
    }

    /** Returns the folder so many levels up, or null. */
    static File above(File file, int levels) {
        return levels == 0 || file == null ? file : above(file.getParentFile(), levels - 1);
    }

    private static String wheelFolder(CudaLibrary library) {
        return library.wheel.replace('-', '_');
    }

    /** Returns the entries of a folder whose names start with the prefix, the highest version first. */
    static List<File> startingWith(File folder, String prefix) {
        List<File> found = new ArrayList<>();
        String[] names = folder.list();
        for (String name : names == null ? new String[0] : names) {
            if (name.startsWith(prefix)) {
                found.add(new File(folder, name));
            }
        }
        if (found.size() > 1) {
            found.sort(new Comparator<File>() {
                @Override
                public int compare(File a, File b) {
                    return Versions.compare(b.getName(), a.getName());
                }
            });
        }
        return found;
    }
}
