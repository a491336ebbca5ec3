package ferrule;

import ferrule.internal.doctor.FileReport;
import ferrule.internal.doctor.Report;
import ferrule.internal.doctor.SystemReport;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/**
 * The report of {@code java -jar ferrule.jar doctor}, for a program that wants to log it or fall back to the CPU.
 * What is wrong with the machine goes into the report and is never thrown.
 *
 * <pre>{@code
 * Diagnosis cuda = Diagnosis.ofCuda();
 * if (!cuda.isUsable()) {
 *     log.warning("Running on the CPU. " + cuda.cause().get());
 * }
 * }</pre>
 */
public final class Diagnosis {
    private final Report report;

    private Diagnosis(Report report) {
        this.report = report;
    }

    /**
     * Opens the driver and the toolkit libraries, and runs a small kernel on each device in a context of its own. That
     * can take a second for each device. The calling thread's current context stays as it is.
     */
    public static Diagnosis ofCuda() {
        return new Diagnosis(SystemReport.doctor());
    }

    /** Works out whether this JVM can load an ELF or PE library, without running any of its code. */
    public static Diagnosis ofLibrary(Path file) {
        return new Diagnosis(FileReport.of(Objects.requireNonNull(file, "file").toAbsolutePath().toString()));
    }

    /** Returns whether the kernel ran on at least one device, or whether the library can be loaded. */
    public boolean isUsable() {
        return report.problem() == null;
    }

    /** Returns one line that says what is wrong; empty if {@link #isUsable}. */
    public Optional<String> cause() {
        return isUsable() ? Optional.empty() : Optional.of(report.problem().cause());
    }

    /** Returns one line that says what to do; empty if {@link #isUsable}. */
    public Optional<String> remedy() {
        return isUsable() ? Optional.empty() : Optional.of(report.problem().remedy());
    }

    /** Returns the report as {@code doctor --json} prints it. */
    public String toJson() {
        return report.toJson();
    }

    /** Returns the report as {@code doctor} prints it. */
    @Override
    public String toString() {
        return report.toText();
    }
}
