package ferrule.kernels;

import ferrule.testing.ChildJvm;
import ferrule.testing.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The ways in which each kernel is compiled, because each gives different PTX. */
enum Build {
    OPTIMIZED("--gpu-architecture=compute_90", "--generate-line-info"),
    DEBUG("--device-debug"),
    /** A process holds one NVRTC, so this one compiles in a child. */
    NVRTC_12("--gpu-architecture=compute_70");

    private static final String CUDA_12_HOME = System.getProperty("ferrule.test.cuda12.home");

    private final String[] options;
    private final Map<String, String> compiled = new HashMap<>();

    Build(String... options) {
        this.options = Arrays.copyOf(options, options.length + 1);
        this.options[options.length] = "--device-int128";
    }

    /** The GPU kit has only the machine's NVRTC. */
    static List<Build> available() {
        List<Build> builds = new ArrayList<>(Arrays.asList(values()));
        builds.removeIf(build -> build == NVRTC_12 && CUDA_12_HOME == null);
        return builds;
    }

    /** Prints the PTX of the resource named. */
    public static void main(String[] arguments) {
        System.out.print(NVRTC_12.compile(arguments[0]));
    }

    String ptx(String resource) {
        return compiled.computeIfAbsent(resource, this == NVRTC_12 ? Build::compileInChild : this::compile);
    }

    private String compile(String resource) {
        return Kernels.ptx(Sources.read(resource), options);
    }

    private static String compileInChild(String resource) {
        String output = ChildJvm.of(Build.class, resource).property("ferrule.cuda.home", CUDA_12_HOME).output();
        int release = output.indexOf("// Cuda compilation tools, release 12.");
        if (release < 0) {
            throw new AssertionError("not compiled by NVRTC 12:\n" + output);
        }
        return output.substring(release);
    }
}
