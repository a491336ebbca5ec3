package ferrule.internal.doctor;

import ferrule.internal.loader.Bridge;
import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.CudnnFiles;
import ferrule.internal.loader.DriverProblems;
import ferrule.internal.loader.Outcome;
import ferrule.internal.system.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The reports of {@code doctor} and {@code devices}. */
public final class SystemReport {
    private final Report report = new Report();

    private SystemReport() {
    }

    public static Report doctor() {
        SystemReport system = new SystemReport();
        system.report.describeJvm();
        system.describeBridge();
        system.describeDriver();
        system.describeDevices(true);
        system.describeToolkit();
        system.report.verdict(CudaLibrary.DRIVER.isSimulated() ? "CUDA works, on the simulator." : "CUDA works.");
        return system.report;
    }

    public static Report devices() {
        SystemReport system = new SystemReport();
        system.describeDevices(false);
        return system.report;
    }

    private void describeBridge() {
        report.field("bridge", describe("Bridge", Bridge.outcome(), "", true));
    }

    private void describeDriver() {
        CudaLibrary driver = CudaLibrary.DRIVER;
        String version = versionOf(driver);
        String release = DriverProblems.release();
        String versions = (release != null ? release + ", " : "") + (version != null ? "CUDA " + version + ", " : "");
        Map<String, Object> fields = describe("Driver", driver.outcome(), versions, true);
        fields.putAll(Json.object("cudaVersion", version, "release", release, "simulator", driver.isSimulated()));
        report.field("driver", fields);
    }

    /** A missing toolkit library does not count against the verdict: the driver and runtime APIs need none. */
    private void describeToolkit() {
        Map<String, Object> libraries = new LinkedHashMap<>();
        for (CudaLibrary library : CudaLibrary.values()) {
            if (library != CudaLibrary.DRIVER) {
                // A jar can hold gigabytes that the program never needs. NVRTC alone shows that unpacking works.
                Outcome outcome = library == CudaLibrary.NVRTC ? library.outcome() : library.outcomeWithoutUnpacking();
                String version = outcome.isLoaded() ? versionOf(library) : null;
                Map<String, Object> fields =
                        describe(library.title(), outcome, version != null ? version + ", " : "", false);
                fields.putAll(Json.object("version", version, "packedAt", outcome.packedAt()));
                if (library == CudaLibrary.NVRTC && !outcome.isLoaded()) {
                    report.line("", "\"java -jar\" sees no other jar. To check a program's dependencies, run"
                            + " java -cp CLASSPATH " + Main.class.getName() + " doctor");
                }
                Problem incomplete =
                        library == CudaLibrary.CUDNN && outcome.isLoaded() ? CudnnFiles.incompleteness() : null;
                if (incomplete != null) {
                    report.line("", incomplete.cause() + " " + incomplete.remedy());
                    fields.put("problem", Report.toJson(incomplete));
                }
                libraries.put(library.name().toLowerCase(Locale.ROOT), fields);
            }
        }
        report.field("libraries", libraries);
    }

    private Map<String, Object> describe(String label, Outcome outcome, String versions, boolean essential) {
        Problem problem = outcome.problem();
        if (outcome.isLoaded()) {
            report.line(label, versions + outcome.path() + " (" + outcome.foundBy() + ")");
            outcome.companions().forEach(companion -> report.line("", "with " + companion));
            outcome.skipped().forEach(skipped -> report.line("", "skipped: " + skipped));
        } else if (outcome.packedAt() != null) {
            report.line(label, outcome.packedAt() + " (" + outcome.foundBy() + "), unpacked when it is first needed");
        } else if (outcome == Bridge.outcome() && !label.equals("Bridge")) {
            report.line(label, "not looked for without the bridge");
        } else if (essential) {
            report.line(label, "not loaded");
            outcome.tried().forEach(tried -> report.line("", "tried " + tried));
        } else {
            report.line(label, problem.cause());
            report.line("", "Only its own classes need it. " + problem.remedy());
        }
        return Json.object("loaded", outcome.isLoaded(), "path", outcome.path(), "foundBy", outcome.foundBy(),
                "companions", outcome.companions(), "problem", Report.toJson(problem), "tried", outcome.tried());
    }

    private void describeDevices(boolean runKernel) {
        List<Object> devices = new ArrayList<>();
        report.field("devices", devices);
        if (!CudaLibrary.DRIVER.isAvailable()) {
            report.fail(CudaLibrary.DRIVER.outcome().problem());
            return;
        }
        try {
            List<Problem> failures = new ArrayList<>();
            int count = DeviceProbe.count();
            for (int ordinal = 0; ordinal < count; ordinal++) {
                DeviceProbe device = new DeviceProbe(ordinal);
                Map<String, Object> fields = device.toJson();
                devices.add(fields);
                report.line("Device " + ordinal, device.toString());
                if (runKernel) {
                    Problem failure = device.runKernel();
                    fields.putAll(Json.object("kernelRan", failure == null, "problem", Report.toJson(failure)));
                    report.line("", failure == null ? "a small kernel ran with the right result" : failure.cause());
                    failures.add(failure);
                }
            }
            if (runKernel && !failures.contains(null)) {
                report.fail(failures.get(0));
            }
        } catch (RuntimeException | LinkageError e) {
            report.fail(DeviceProbe.problemOf(e));
        }
    }

    private static String versionOf(CudaLibrary library) {
        int version = library.version();
        return version == 0 ? null : CudaLibrary.versionText(version);
    }
}
