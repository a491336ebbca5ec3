package ferrule.internal.compile;

import ferrule.internal.loader.Wheels;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says where to get a header that NVRTC did not find. */
final class MissingHeaders {
    private static final Pattern MESSAGE = Pattern.compile("error: (?:cannot|could not) open source file \"([^\"]*)\"");
    /** The names of a wheel's headers, and the wheel. The first match counts. */
    private static final String[][] WHEELS = {
        {"(cub|thrust|cuda|nv)/.*", "cuda-cccl"},
        {"crt/.*", "cuda-crt"},
        {"curand.*\\.h", "curand"},
        {"cublas.*\\.h", "cublas"},
        {"cufft.*\\.h", "cufft"},
        {"(cuda_(fp|bf|awbarrier|pipeline|device_runtime)|cooperative_groups|sm_\\d).*|(mma|cuComplex|math_constants"
                + "|library_types|driver_types|(texture|surface|device)_(types|\\w*functions))\\.h", "cuda-runtime"},
    };
    private static final List<String> IN_CCCL = Arrays.asList("atomic", "barrier", "bit", "chrono", "complex",
            "concepts", "functional", "iterator", "mdspan", "numeric", "optional", "span", "tuple", "variant");

    private MissingHeaders() {
    }

    /** The header that a compiler's log misses, or null. */
    static String nameIn(String log) {
        Matcher message = MESSAGE.matcher(log);
        return message.find() ? message.group(1) : null;
    }

    /** A line to follow the log, or nothing. */
    static String remedy(String log, int nvrtcVersion) {
        String name = nameIn(log);
        if (IN_CCCL.contains(name)) {
            return "\nDevice code has no <" + name + ">. Include <cuda/std/" + name + ">, which "
                    + whereToGet("cuda-cccl", nvrtcVersion);
        }
        return name == null ? "" : Arrays.stream(WHEELS).filter(row -> name.matches(row[0])).findFirst()
                .map(row -> "\n" + name + " " + whereToGet(row[1], nvrtcVersion)).orElse("");
    }

    private static String whereToGet(String wheel, int nvrtcVersion) {
        // CUDA 12 has these headers with its compiler.
        return Wheels.whereToGet(wheel.equals("cuda-crt") && nvrtcVersion < 13000 ? "cuda-nvcc" : wheel, nvrtcVersion);
    }
}
