package ferrule.loader;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ferrule.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Small stand-ins for the jars of {@code org.bytedeco:cuda-redist}, with the layout and names of the real ones. */
final class RedistJars {
    static final String FOLDER = "org/bytedeco/cuda/linux-x86_64/";

    private RedistJars() {
    }

    /** A machine's own CUDA would be found before any jar. */
    static void assumeNoToolkit() {
        String found = ChildJvm.bare().run(Probe.class, "NVRTC", "NVJITLINK", "CUFFT", "CUBLAS", "CUDNN").output;
        assumeTrue(!found.contains("loaded /"), "this machine has NVIDIA's libraries installed:\n" + found);
    }

    /** Returns the library and its builtins. */
    static Path[] nvrtc(Path folder, int major, int minor) throws Exception {
        return new Path[] {
            Libraries.elf(folder.resolve("libnvrtc.so." + major), "int nvrtcCreateProgram() { return 0; }\n"
                    + "int nvrtcVersion(int *a, int *b) { *a = " + major + "; *b = " + minor + "; return 0; }"),
            Libraries.exporting(folder.resolve("libnvrtc-builtins.so." + major + "." + minor), "builtins"),
        };
    }

    static Map<String, byte[]> entries(Path... libraries) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        for (Path library : libraries) {
            files.put(FOLDER + library.getFileName(), Files.readAllBytes(library));
        }
        return files;
    }

    /** A JVM whose home and temporary folder are {@code home} and {@code tmp} in {@code dir}. */
    static ChildJvm jvm(Path dir, Path driver, Path... jars) throws IOException {
        List<Path> classPath = new ArrayList<>(Arrays.asList(ChildJvm.JAR, ChildJvm.SIM_JAR, ChildJvm.TESTS));
        classPath.addAll(Arrays.asList(jars));
        return ChildJvm.bare().classPath(classPath.toArray()).property("ferrule.driver", driver)
                .property("user.home", Files.createDirectories(dir.resolve("home")))
                .property("java.io.tmpdir", Files.createDirectories(dir.resolve("tmp")));
    }

    /** Returns the files below a folder by name, apart from locks. */
    static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> Files.isRegularFile(file) && !file.endsWith("lock"))
                    .sorted((a, b) -> a.getFileName().compareTo(b.getFileName())).collect(Collectors.toList());
        }
    }

    static List<String> namesIn(Path folder) throws IOException {
        return filesIn(folder).stream().map(file -> file.getFileName().toString()).collect(Collectors.toList());
    }
}
