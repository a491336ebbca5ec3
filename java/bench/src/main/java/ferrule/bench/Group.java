package ferrule.bench;

import java.nio.file.Paths;
import java.util.Locale;
import jcuda.CudaException;

/** The groups of measurements. Each runs in a JVM of its own. */
enum Group {
    CALLS(SmallCalls::besideJniPeers),
    JDK25(SmallCalls::besideDowncalls),
    THREADS(ParallelLaunches::measure),
    CUBLAS(Sgemm::measure),
    CUSPARSE(SparseProduct::measure),
    CUDNN(SmallConvolution::measure),
    OBJECTS(ObjectApi::measure),
    REQUESTS(Requests::measure),
    SEARCH(Searches::measure),
    KERNELS(JavaKernels::measure),
    FOREACH(JavaCalls::measure),
    OPERATIONS(Operations::measure),
    HOSTDATA(HostCopies::measure),
    COPIES(Copies::onAllCores),
    COPIES2(Copies::onTwoCores),
    ASYNC(AsyncCopies::measure),
    GC(CollectorPauses::measure),
    STARTUP(StartUp::measure),
    SIMULATOR(SimulatedVectorAdd::measure);

    private interface Measurement {
        void run(Results results) throws Exception;
    }

    private final Measurement measurement;

    Group(Measurement measurement) {
        this.measurement = measurement;
    }

    /** Runs the group with the first argument's name, and adds to the results file that the second names. */
    public static void main(String[] arguments) throws Exception {
        Group group = valueOf(arguments[0]);
        Results results = new Results(Paths.get(arguments[1]));
        try {
            Gpu.open();
        } catch (UnsatisfiedLinkError | CudaException e) {
            results.notRun(group.toString(), e.getMessage().split("\n")[0]);
            return;
        }
        if (group != SIMULATOR) {
            results.note("Device: " + Gpu.describe());
        }
        group.measurement.run(results);
    }

    boolean needsJdk25() {
        return this == JDK25 || this == REQUESTS || this == SEARCH || this == HOSTDATA;
    }

    /** Adds the settings that this group's JVM needs. */
    Jvm configure(Jvm jvm) {
        switch (this) {
            case CALLS:
            case JDK25:
            case THREADS:
            case CUBLAS:
            case CUSPARSE:
            case CUDNN:
            case OBJECTS:
            case REQUESTS:
                // As in a program that has run for a while, allocating costs no page faults.
                return jvm.options("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");
            case COPIES:
            case ASYNC:
            case HOSTDATA:
            case KERNELS:
                return jvm.options("-Xmx3g");
            case FOREACH:
                return jvm.options("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch");
            case COPIES2:
                return jvm.options("-Xmx3g").onTwoCores();
            case GC:
                // A small young generation, so that every window holds several collections.
                return jvm.options("-Xms2g", "-Xmx2g", "-Xmn64m");
            case SIMULATOR:
                return jvm.options("-Dferrule.driver=sim").onTwoCores();
            default:
                return jvm;
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
