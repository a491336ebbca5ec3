package ferrule.internal.loader;

import ferrule.internal.system.Logging;
import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import ferrule.internal.system.Resource;
import ferrule.internal.system.Settings;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import jcuda.Pointer;

/** Loads Ferrule's own native library, once for each class loader. */
public final class Bridge {
    private static final String SETTING = "ferrule.library";
    private static final Outcome OUTCOME = load();
    /** A constant for the JIT. */
    private static final boolean LOADED = OUTCOME.isLoaded();

    private Bridge() {
    }

    public static Outcome outcome() {
        return OUTCOME;
    }

    /** Throws an {@link UnsatisfiedLinkError} unless it is loaded. */
    public static void require() {
        if (!LOADED) {
            OUTCOME.require();
        }
    }

    /** Returns the resource of the bridge ({@code ferrule}) or the simulator ({@code ferrule-sim}) for a platform. */
    static String resource(String library, String platform) {
        String name = library + "-" + platform;
        return "ferrule/native/" + (platform.startsWith("windows") ? name + ".dll" : "lib" + name + ".so");
    }

    /** Returns the released platforms for which the class path has the library. */
    static List<String> platformsWith(String library) {
        List<String> present = new ArrayList<>();
        String[] released = {"linux-x86", "linux-x86_64", "linux-aarch64", "windows-x86", "windows-x86_64"};
        for (String platform : released) {
            if (Resource.exists(resource(library, platform))) {
                present.add(platform);
            }
        }
        return present;
    }

    private static Outcome load() {
        Outcome outcome = new Outcome();
        try {
            Problem problem = checkPackage();
            // JCuda's class has no inner one. This test loads no class that a start would not load anyway.
            if (problem == null && Pointer.class.getDeclaredClasses().length == 0) {
                problem = Shadowing.problem();
            }
            if (problem == null) {
                String setting = Settings.get(SETTING);
                problem = setting == null ? loadFromJar(outcome) : loadFile(new File(setting), outcome);
            }
            return problem == null ? outcome : outcome.fail(problem);
        } catch (RuntimeException | LinkageError e) {
            return outcome.fail(Problem.unexpected(e));
        }
    }

    private static Problem checkPackage() {
        // Spelt so that a shading tool does not recognise it as a class name and rewrite it too.
        String expected = "Ferrule internal loader".replace('F', 'f').replace(' ', '.');
        String name = Bridge.class.getName();
        String actual = name.substring(0, Math.max(0, name.lastIndexOf('.')));
        if (actual.equals(expected)) {
            return null;
        }
        return new Problem("relocated", "Ferrule's classes were relocated (shaded) from " + expected + " to " + actual
                + ", and JNI binds native methods by their package name.",
                "Exclude Ferrule's packages from relocation. Merging them into a fat jar is fine.");
    }

    private static Problem loadFromJar(Outcome outcome) {
        String resource = resource("ferrule", Platform.name());
        Problem problem = new Extraction(new JniOpener(), outcome).load(resource);
        if (problem == null) {
            return connect(resource, "the jar", outcome);
        }
        if (!problem.code().equals(Extraction.NO_RESOURCE)) {
            return problem.within("Ferrule's native library cannot be loaded");
        }
        List<String> present = platformsWith("ferrule");
        String remedy = present.isEmpty()
                ? "Keep the folder ferrule/native/ when you repackage the jar"
                : "Use a JVM for one of those platforms or a jar from \"cargo xtask release\"";
        return new Problem("platform-not-in-jar", "This Ferrule jar has no native library for " + Platform.name()
                + "; it has " + (present.isEmpty() ? "none at all" : String.join(", ", present)) + ".",
                remedy + ", or build the library and name it with -D" + SETTING + "=PATH.");
    }

    private static Problem loadFile(File given, Outcome outcome) {
        File file = given.getAbsoluteFile();
        String step = Settings.source(SETTING);
        Problem problem = new JniOpener().open(file);
        if (problem != null && problem.code().equals(JniOpener.OTHER_CLASS_LOADER)) {
            problem = new Extraction(new JniOpener(), outcome).loadCopyOf(file);
        }
        if (problem == null) {
            return connect(file.getPath(), step, outcome);
        }
        outcome.skip(file.getPath(), step, problem);
        return problem.within("Ferrule's native library, named by " + step + ", cannot be loaded");
    }

    private static Problem connect(String path, String step, Outcome outcome) {
        String remedy = "Take jar and library from one build: unset " + SETTING
                + ", and keep one version of Ferrule on the class path.";
        long hash;
        try {
            hash = LoaderNative.modelHash();
        } catch (UnsatisfiedLinkError e) {
            outcome.note(path, step, "wrong-library");
            return new Problem("wrong-library", path + " is a library, but not Ferrule's.", remedy);
        }
        if (hash != Model.HASH) {
            outcome.note(path, step, "different-builds");
            return new Problem("different-builds", "Ferrule's jar and its native library come from different builds: "
                    + "the jar has model " + Long.toHexString(Model.HASH) + ", and " + path + " has "
                    + Long.toHexString(hash) + ".", remedy);
        }
        Logging.connectBridge();
        outcome.succeed(path, step);
        return null;
    }
}
