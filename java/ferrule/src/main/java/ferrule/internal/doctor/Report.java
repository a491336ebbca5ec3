package ferrule.internal.doctor;

import ferrule.internal.system.Platform;
import ferrule.internal.system.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A verdict and the findings behind it, as text and as JSON. Like an error, the text starts with the cause. */
public final class Report {
    private final Map<String, Object> fields = new LinkedHashMap<>();
    private final List<String> lines = new ArrayList<>();
    private Problem problem;
    private String verdict;

    Report() {
    }

    /** Returns why the subject cannot be used, or null if it can. */
    public Problem problem() {
        return problem;
    }

    public String toText() {
        List<String> text = new ArrayList<>();
        String head = problem != null ? problem.toString() : verdict;
        if (head != null) {
            text.add(lines.isEmpty() ? head : head + "\n");
        }
        text.addAll(lines);
        return String.join("\n", text).replace("\n", System.lineSeparator());
    }

    public String toJson() {
        Map<String, Object> root = Json.object("usable", problem == null, "problem", toJson(problem));
        root.putAll(fields);
        return Json.write(root);
    }

    static Map<String, Object> toJson(Problem problem) {
        return problem == null ? null
                : Json.object("code", problem.code(), "cause", problem.cause(), "remedy", problem.remedy());
    }

    /** The first problem is the verdict; null is ignored. */
    void fail(Problem reason) {
        problem = problem != null ? problem : reason;
    }

    /** Sets the first line for when there is no problem. */
    void verdict(String text) {
        verdict = text;
    }

    void field(String name, Object value) {
        fields.put(name, value);
    }

    void line(String label, String text) {
        lines.add(String.format("%-11s %s", label, text));
    }

    void describeJvm() {
        String version = System.getProperty("java.version");
        String vendor = System.getProperty("java.vendor");
        String home = System.getProperty("java.home");
        field("ferrule", Platform.ferruleVersion());
        field("jvm", Json.object("version", version, "vendor", vendor, "home", home, "platform", Platform.name(),
                "bits", Platform.bits()));
        line("Ferrule", Platform.ferruleVersion());
        line("JVM", version + " (" + vendor + "), " + Platform.bits() + "-bit, " + Platform.name() + ", " + home);
    }
}
