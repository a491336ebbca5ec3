package ferrule.internal.loader;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import ferrule.internal.system.Settings;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The files behind cuDNN's main library, which only passes calls on. cuDNN asks the system for each by name, and ends
 * the process if it gets none. So each is opened here first, from the main library's folder, when a call needs it.
 */
public final class CudnnFiles {
    /** Each exports a part of the API, and may need those before it. */
    private static final List<String> INTERFACES = Arrays.asList("graph", "ops", "cnn", "adv");
    private static final String PRECOMPILED = "engines_precompiled";
    private static final List<String> ENGINES = Arrays.asList("heuristic", "engines_runtime_compiled", PRECOMPILED);
    /** Only later versions have them. */
    private static final List<String> FURTHER_ENGINES = Arrays.asList("engines_tensor_ir", "ext");
    private static final String CODE = "missing-sub-library";

    private CudnnFiles() {
    }

    /** Throws an {@link UnsatisfiedLinkError} unless the sub-library with this function is open. */
    static void openHomeOf(String function) {
        if (!hasSubLibraries()) {
            return;
        }
        Problem unusable = null;
        for (String part : INTERFACES) {
            String path = pathOf(part);
            Problem problem = open(path);
            if (problem == null && LoaderNative.companionExports(path, function)) {
                return;
            }
            if (problem != null) {
                // Only a file that opens can tell whether it has the function, so each that does not is named.
                unusable = unusable == null ? problem
                        : new Problem(CODE, unusable.cause() + " " + problem.cause(), unusable.remedy());
            }
        }
        Problem problem = unusable != null ? unusable : new Problem(CODE, "none of those beside "
                + CudaLibrary.CUDNN.path() + " exports it, so they are of another version.", reinstall());
        throw new UnsatisfiedLinkError(problem.within(function + " needs a sub-library of cuDNN").toString());
    }

    /**
     * Opens what the work of a handle needs, for a cuDNN that was built with this CUDA version. cuDNN answers a
     * missing engine or NVRTC with a status, but does not survive a missing cuBLASLt.
     */
    public static void openEngines(int cudaVersion) {
        if (!hasSubLibraries()) {
            return;
        }
        boolean compilesAll = "GRAPH_JIT_ONLY".equals(Settings.environment("CUDNN_LIB_CONFIG"));
        int major = cudaVersion / 1000;
        if (major >= CudaLibrary.OLDEST_MAJOR && major <= CudaLibrary.NEWEST_MAJOR) {
            boolean usesBlas = !compilesAll && (isPresent(PRECOMPILED) || isPresent("adv"));
            Problem blas = usesBlas ? openDependency(CudaLibrary.CUBLAS, major) : null;
            if (blas != null && open(CudaLibrary.CUBLAS.companionPrefix(major)) != null) {
                throw new UnsatisfiedLinkError(blas.toString());
            }
            openDependency(CudaLibrary.NVRTC, major);
        }
        for (List<String> parts : Arrays.asList(ENGINES, FURTHER_ENGINES)) {
            parts.stream().filter(part -> !compilesAll || !part.equals(PRECOMPILED))
                    .forEach(part -> open(pathOf(part)));
        }
    }

    /** Names the sub-libraries that the folder lacks; null if it has all, or cuDNN is not loaded. */
    public static Problem incompleteness() {
        List<String> lacking = new ArrayList<>(INTERFACES);
        lacking.addAll(ENGINES);
        lacking.removeIf(part -> !hasSubLibraries() || isPresent(part));
        lacking.replaceAll(CudnnFiles::nameOf);
        return lacking.isEmpty() ? null : new Problem(CODE, "The folder of " + CudaLibrary.CUDNN.path() + " lacks "
                + String.join(", ", lacking) + ".", reinstall());
    }

    /** 13000 for a file in the wheel for CUDA 13, and otherwise 0. Only the wheel's record tells without loading. */
    static int cudaOfWheel(String path) {
        File packages = Toolkits.above(new File(path), 4);
        boolean isNewest = packages != null && !Toolkits.startingWith(packages, "nvidia_cudnn_cu13-").isEmpty()
                && Toolkits.startingWith(packages, "nvidia_cudnn_cu12-").isEmpty();
        return isNewest ? CudaLibrary.NEWEST_MAJOR * 1000 : 0;
    }

    private static Problem openDependency(CudaLibrary library, int major) {
        return Dependencies.openOne(library, library.fileNames(major)[0], major, CudaLibrary.CUDNN,
                new File(CudaLibrary.CUDNN.path()), new Outcome());
    }

    /** Takes a path, or a bare name for the system's search. Returns null once it is open. */
    private static Problem open(String path) {
        File file = new File(path);
        if (file.isAbsolute() && !FileCheck.isPresent(file)) {
            return new Problem(CODE, file.getName() + " is not in " + file.getParent() + ".", reinstall());
        }
        Problem unusable = file.isAbsolute() ? FileCheck.before(file) : null;
        String error = unusable == null ? LoaderNative.openCompanion(path) : null;
        return error == null ? unusable : file.isAbsolute() ? FileCheck.after(file, error)
                : new Problem(CODE, error + ".", reinstall());
    }

    /** A file of another name, which the user chose, is taken to be whole. */
    private static boolean hasSubLibraries() {
        String path = CudaLibrary.CUDNN.path();
        String main = CudaLibrary.CUDNN.fileNames(CudaLibrary.NEWEST_MAJOR)[0];
        return path != null && (new File(path).getName().startsWith(main)
                || FileCheck.realFile(new File(path)).getName().startsWith(main));
    }

    private static boolean isPresent(String part) {
        File file = new File(pathOf(part));
        return file.isAbsolute() ? FileCheck.isPresent(file) : open(file.getPath()) == null;
    }

    /** A bare name if the main library was opened by one. */
    private static String pathOf(String part) {
        File main = new File(CudaLibrary.CUDNN.path());
        if (main.getParent() == null) {
            return nameOf(part);
        }
        for (File folder : new File[] {FileCheck.realFile(main).getParentFile(), main.getParentFile()}) {
            List<File> found = Toolkits.startingWith(folder, nameOf(part));
            if (!found.isEmpty()) {
                return found.get(0).getAbsolutePath();
            }
        }
        return new File(main.getParentFile(), nameOf(part)).getAbsolutePath();
    }

    /** Returns how the names of all sub-libraries start. */
    static String prefix() {
        return Platform.isWindows() ? "cudnn_" : "libcudnn_";
    }

    private static String nameOf(String part) {
        return prefix() + part + (Platform.isWindows() ? "64_9.dll" : ".so.9");
    }

    private static String reinstall() {
        return "Copy all of cuDNN's files together, or install it again: "
                + Wheels.install(CudaLibrary.CUDNN.wheel, CudaLibrary.DRIVER.version());
    }
}
