package ferrule.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import jcuda.driver.JCudaDriver;

/** What loading adds to the life of a JVM: extracting and loading the bridge, opening the driver, and one call. */
final class StartUp {
    private static final String EMPTY = "empty main";
    private static final int ROUNDS = 21;

    private StartUp() {
    }

    /** The measured program. With an argument it uses the driver. */
    public static void main(String[] arguments) {
        if (arguments.length > 0 && JCudaDriver.cuDriverGetVersion(new int[1]) != 0) {
            System.exit(1);
        }
    }

    static void measure(Results results) throws IOException, InterruptedException {
        Path ferrule = Layout.jarOf(JCudaDriver.class);
        Map<String, ProcessBuilder> programs = new LinkedHashMap<>();
        programs.put(EMPTY, program(ferrule));
        programs.put(Row.FERRULE, program(ferrule, "load"));
        ProcessBuilder jcuda = program(Layout.folder().resolve("jcuda"), "load");
        if (jcuda.start().waitFor() == 0) {
            programs.put(Row.JCUDA, jcuda);
        } else {
            results.notRun("JCuda's start", "it could not load");
        }
        Map<String, double[]> times = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            for (Map.Entry<String, ProcessBuilder> program : programs.entrySet()) {
                times.computeIfAbsent(program.getKey(), key -> new double[ROUNDS])[round] = time(program.getValue());
            }
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        times.forEach((name, samples) -> medians.put(name, Contest.median(samples)));
        results.add(new Row("JVM start to exit, one driver call", EMPTY, Target.plus(50e6), medians));
    }

    private static ProcessBuilder program(Path binding, String... arguments) {
        String classPath = Layout.classPath(Layout.jarOf(StartUp.class), binding);
        return new Jvm(Layout.java()).classPath(classPath).process(StartUp.class, arguments);
    }

    private static double time(ProcessBuilder program) throws IOException, InterruptedException {
        long start = System.nanoTime();
        if (program.start().waitFor() != 0) {
            throw new IllegalStateException("failed: " + program.command());
        }
        return System.nanoTime() - start;
    }
}
