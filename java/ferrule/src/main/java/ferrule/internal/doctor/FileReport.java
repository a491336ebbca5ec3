package ferrule.internal.doctor;

import ferrule.internal.system.FileCheck;
import ferrule.internal.system.LinkCheck;
import ferrule.internal.system.Problem;
import java.io.File;
import java.util.List;
import java.util.stream.Collectors;

/** The report of {@code doctor FILE}. */
public final class FileReport {
    private FileReport() {
    }

    /** Takes a path, or the bare name of a library to look for as the JVM and the system would. */
    public static Report of(String name) {
        Report report = new Report();
        report.describeJvm();
        try {
            describe(FileCheck.locate(name), report);
        } catch (RuntimeException e) {
            report.fail(Problem.unexpected(e));
        }
        return report;
    }

    private static void describe(File file, Report report) {
        LinkCheck check = new LinkCheck(file);
        List<Problem> problems = check.problems();
        File real = FileCheck.realFile(file);
        problems.forEach(report::fail);
        report.verdict("This JVM can load " + file + ".");
        report.field("file", file.getPath());
        report.field("realFile", real.getPath());
        report.field("dependencies", check.dependencies());
        report.field("problems", problems.stream().map(Report::toJson).collect(Collectors.toList()));

        report.line("File", real.equals(file) ? file.getPath() : file + " -> " + real);
        check.dependencies().forEach((dependency, path) ->
                report.line("Needs", dependency + ": " + (path != null ? path : "no usable file")));
        problems.stream().skip(1).forEach(problem -> {
            report.line("Also", problem.cause());
            report.line("", "Remedy: " + problem.remedy());
        });
    }
}
