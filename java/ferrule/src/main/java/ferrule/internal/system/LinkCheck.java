package ferrule.internal.system;

import ferrule.internal.system.binary.Binary;
import ferrule.internal.system.binary.Linkage;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Does on paper what the system's loader would do with a library: finds its dependencies and binds its symbols. */
public final class LinkCheck {
    private static final int MAX_LIBRARIES = 2000;
    private static final int SYMBOLS_SHOWN = 5;

    private final boolean windows = Platform.isWindows();
    private final List<Problem> problems = new ArrayList<>();
    private final Map<String, String> dependencies = new LinkedHashMap<>();
    /** By the name under which others ask for them. */
    private final Map<String, Node> known = new HashMap<>();
    private final List<Node> toLoad = new ArrayList<>();
    private final List<Node> loadedAlready = new ArrayList<>();

    private static final class Node {
        final File file;
        final Linkage linkage;
        final Node neededBy;

        Node(File file, Node neededBy) throws IOException {
            this.file = file;
            this.linkage = Binary.readLinkage(file);
            this.neededBy = neededBy;
        }

        @Override
        public String toString() {
            return neededBy == null ? file.getPath() : file + " (needed by " + neededBy.file.getName() + ")";
        }
    }

    public LinkCheck(File file) {
        Problem problem = FileCheck.before(file);
        if (problem != null) {
            problems.add(problem);
            return;
        }
        try {
            // The JVM follows links before it loads, which decides what $ORIGIN means.
            check(new Node(FileCheck.realFile(file), null));
        } catch (IOException e) {
            problems.add(FileCheck.unreadable(file, e));
        }
    }

    /** Returns what stops the library from loading, the most basic problem first. */
    public List<Problem> problems() {
        return Collections.unmodifiableList(problems);
    }

    /** Returns each direct or indirect dependency's name with its file, or with null if no usable one was found. */
    public Map<String, String> dependencies() {
        return Collections.unmodifiableMap(dependencies);
    }

    private void check(Node root) {
        if (root.linkage.isProgram()) {
            problems.add(new Problem("not-a-library", root + " is not a shared library: it is a program.",
                    "Name the library file itself."));
            return;
        }
        if (!windows && !usesSameCLibrary(root)) {
            return;
        }
        readLoadedLibraries();
        toLoad.add(root);
        known.putIfAbsent(key(root.linkage.soname() != null ? root.linkage.soname() : root.file.getName()), root);
        for (int i = 0; i < toLoad.size() && dependencies.size() < MAX_LIBRARIES; i++) {
            resolveDependencies(toLoad.get(i));
        }
        if (problems.isEmpty()) {
            toLoad.forEach(this::checkVersions);
        }
        if (problems.isEmpty()) {
            toLoad.forEach(windows ? this::checkImports : this::checkSymbols);
        }
        toLoad.forEach(this::checkMount);
    }

    private boolean usesSameCLibrary(Node root) {
        List<String> needed = root.linkage.needed();
        boolean jvmUsesMusl = ThisProcess.usesMusl();
        if (jvmUsesMusl && needed.contains("libc.so.6")) {
            problems.add(new Problem("musl", root + " is built for glibc, but this JVM runs on musl, as on Alpine.",
                    "Use a system or image with glibc, such as Debian, Ubuntu or UBI. NVIDIA's driver needs it too."));
        } else if (!jvmUsesMusl && needed.stream().anyMatch(n -> n.startsWith("libc.musl-") || n.equals("libc.so"))) {
            problems.add(new Problem("musl", root + " is built for musl, but this JVM runs on glibc.",
                    "Use the library's build for glibc."));
        }
        return problems.isEmpty();
    }

    private void readLoadedLibraries() {
        List<File> files = new ArrayList<>(ThisProcess.loadedFiles());
        if (windows) {
            files.add(new File(System.getProperty("java.home"), "bin/server/jvm.dll"));
            files.add(new File(System.getProperty("java.home"), "bin/client/jvm.dll"));
        }
        for (File file : files) {
            try {
                Node node = new Node(file, null);
                loadedAlready.add(node);
                if (windows || node.linkage.soname() != null) {
                    known.putIfAbsent(key(windows ? file.getName() : node.linkage.soname()), node);
                }
            } catch (IOException e) {
                Logging.debug("Leaving " + file + " out of the link check: " + e);
            }
        }
    }

    private void resolveDependencies(Node node) {
        for (String name : node.linkage.needed()) {
            String key = key(name);
            // Windows maps these names to its own libraries without any file.
            boolean virtual = windows && (key.startsWith("api-ms-") || key.startsWith("ext-ms-"));
            if (virtual || dependencies.containsKey(key) || dependencies.size() >= MAX_LIBRARIES) {
                continue;
            }
            Node found = known.containsKey(key) ? known.get(key) : find(name, node);
            dependencies.put(key, found == null ? null : found.file.getPath());
            if (found != null && known.putIfAbsent(key, found) == null && !isPartOfWindows(found.file)) {
                toLoad.add(found);
            }
        }
    }

    private Node find(String name, Node node) {
        String context = node + " needs " + name;
        Problem passedOver = null;
        List<File> candidates = candidates(name, node);
        for (File candidate : candidates) {
            Problem problem = FileCheck.before(candidate);
            if (problem == null) {
                try {
                    return new Node(candidate, node);
                } catch (IOException e) {
                    problem = FileCheck.unreadable(candidate, e);
                }
            }
            if (stopsSearch(problem)) {
                problems.add(hides(context, candidate, problem, candidates));
                return null;
            }
            passedOver = passedOver != null ? passedOver : problem;
        }
        problems.add(passedOver != null ? passedOver.within(context) : missing(context, name, node));
        return null;
    }

    /** Windows takes the first file of the right name; glibc passes over those for another processor. */
    private boolean stopsSearch(Problem problem) {
        String code = problem.code();
        return windows ? !code.equals("broken-symlink")
                : code.equals("truncated") || code.equals("not-a-library") || code.equals("wrong-system");
    }

    private Problem hides(String context, File candidate, Problem problem, List<File> candidates) {
        String remedy = candidates.stream()
                .filter(other -> !other.equals(candidate) && FileCheck.before(other) == null).findFirst()
                .map(good -> "Put " + good.getParent() + " before " + candidate.getParent() + " on " + pathVariable()
                        + ", or remove the wrong file.")
                .orElse(problem.remedy());
        return new Problem(problem.code(), context + ", and the first on the search path does not fit: "
                + problem.cause(), remedy);
    }

    private Problem missing(String context, String name, Node node) {
        String remedy = "Install the package that provides " + name + ", or add its folder to " + pathVariable() + ".";
        if (new File(node.file.getParentFile(), name).isFile()) {
            remedy = "Add " + node.file.getParent() + " to " + pathVariable() + ", or load " + name
                    + " first: the system does not look beside the library.";
        } else if (windows && (key(name).startsWith("vcruntime") || key(name).startsWith("msvc"))) {
            remedy = "Install the Microsoft Visual C++ Redistributable for " + Platform.arch() + ".";
        }
        return new Problem("missing-dependency", context + ", which is not in " + SystemSearch.describe() + ".",
                remedy);
    }

    private List<File> candidates(String name, Node node) {
        if (name.contains("/")) {
            return Collections.singletonList(new File(withOrigin(name, node)).getAbsoluteFile());
        }
        List<File> folders = new ArrayList<>();
        if (!windows) {
            if (node.linkage.runPath() == null) {
                for (Node user = node; user != null; user = user.neededBy) {
                    folders.addAll(Settings.folders(withOrigin(user.linkage.rPath(), user)));
                }
                // The RPATH of the java launcher, through which libraries find the JDK's own.
                for (Node loaded : loadedAlready) {
                    if (loaded.file.equals(FileCheck.realFile(new File("/proc/self/exe")))) {
                        folders.addAll(Settings.folders(withOrigin(loaded.linkage.rPath(), loaded)));
                    }
                }
            }
            folders.addAll(Settings.folders(Settings.environment("LD_LIBRARY_PATH")));
            folders.addAll(Settings.folders(withOrigin(node.linkage.runPath(), node)));
        }
        folders.addAll(SystemSearch.foldersWith(name));
        if (windows) {
            folders.add(new File("").getAbsoluteFile());
        }
        return folders.stream().map(folder -> new File(folder, name)).filter(FileCheck::isPresent).distinct()
                .collect(Collectors.toList());
    }

    private static String withOrigin(String path, Node node) {
        String origin = node.file.getParent();
        return path == null ? null : path.replace("${ORIGIN}", origin).replace("$ORIGIN", origin);
    }

    private void checkVersions(Node node) {
        node.linkage.neededVersions().forEach((name, versions) -> {
            Node provider = known.get(name);
            // A library without any versions satisfies all.
            if (provider == null || provider.linkage.definedVersions().isEmpty()) {
                return;
            }
            Set<String> defined = provider.linkage.definedVersions();
            versions.stream().filter(version -> !defined.contains(version)).max(Versions::compare)
                    .ifPresent(version -> problems.add(tooOld(node, provider, version)));
        });
    }

    private static Problem tooOld(Node node, Node provider, String version) {
        String family = version.replaceFirst("[0-9.]+$", "");
        String newest = provider.linkage.definedVersions().stream()
                .filter(defined -> defined.replaceFirst("[0-9.]+$", "").equals(family))
                .max(Versions::compare).orElse("no such version");
        if (family.equals("GLIBC_")) {
            return new Problem("glibc-too-old", node + " needs glibc " + version.replace(family, "")
                    + ", but this system has " + newest.replace(family, "") + ".",
                    "Use a newer distribution or image, or a build of the library for an older glibc.");
        }
        return new Problem("dependency-too-old", node + " needs version " + version + " of "
                + provider.file.getName() + ", but " + provider.file + " has " + newest + ".",
                "Update that library, or put a newer one first on LD_LIBRARY_PATH.");
    }

    private void checkSymbols(Node node) {
        Set<String> undefined = new TreeSet<>(node.linkage.importsFrom(Linkage.ANY_LIBRARY));
        for (List<Node> scope : Arrays.asList(toLoad, loadedAlready)) {
            scope.forEach(other -> undefined.removeIf(other.linkage.exports()::contains));
        }
        if (!undefined.isEmpty()) {
            problems.add(undefined(node, undefined, "no library that it loads defines"));
        }
    }

    private void checkImports(Node node) {
        for (String name : node.linkage.needed()) {
            Node provider = known.get(key(name));
            if (provider != null) {
                Set<String> undefined = new TreeSet<>(node.linkage.importsFrom(name));
                undefined.removeIf(provider.linkage.exports()::contains);
                if (!undefined.isEmpty()) {
                    problems.add(undefined(node, undefined, provider.file + " does not export"));
                }
            }
        }
    }

    private static Problem undefined(Node node, Set<String> symbols, String lacking) {
        String shown = symbols.stream().limit(SYMBOLS_SHOWN).collect(Collectors.joining(", "))
                + (symbols.size() > SYMBOLS_SHOWN ? " and " + (symbols.size() - SYMBOLS_SHOWN) + " more" : "");
        return new Problem("undefined-symbol", node + " has an undefined symbol: " + lacking + " " + shown + ".",
                "Use the versions of its dependencies that it was built with, or link it again with the library that "
                + "defines the symbol. Even if it loads, the first use of the symbol ends the JVM.");
    }

    private void checkMount(Node node) {
        String mount = ThisProcess.noexecMountOf(node.file);
        if (mount != null) {
            problems.add(new Problem("noexec", node + " is on " + mount + ", which is mounted noexec.",
                    "Move the library to a file system that allows executables."));
        }
    }

    /** Windows' own libraries are taken on trust: their imports are resolved by rules that no file shows. */
    private boolean isPartOfWindows(File file) {
        String root = Settings.environment("SystemRoot");
        return windows && root != null && key(file.getPath()).startsWith(key(root + File.separator));
    }

    private String key(String name) {
        return windows ? name.toLowerCase(Locale.ROOT) : name;
    }

    private String pathVariable() {
        return windows ? "PATH" : "LD_LIBRARY_PATH";
    }
}
