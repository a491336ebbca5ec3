package ferrule.internal.compile;

import ferrule.internal.loader.CudaLibrary;
import ferrule.internal.loader.Outcome;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says why a program can neither be found nor compiled, and how to record it. */
final class MissingRecording {
    private static final Pattern FILE = Pattern.compile("(?m)^#line \\d+ \"([^\"]*)\"");
    private static final Pattern OF_THE_JDK = Pattern.compile("(java|jdk|sun)/.*");

    private MissingRecording() {
    }

    /** {@code files} is null for a translator's source, and {@code key} if no key can cover the source. */
    static String explain(Unit source, HeaderFiles files, String key, List<String> unusable) {
        Outcome nvrtc = CudaLibrary.NVRTC.outcome();
        String problem = nvrtc.problem().toString();
        // Ahead of the long list of places that were tried.
        return problem + "\n" + (key == null ? "No recording can stand in for NVRTC, because " + files.doubt() + "."
                : howToRecord(source, files, key, unusable)) + nvrtc.diagnosis().substring(problem.length());
    }

    private static String howToRecord(Unit source, HeaderFiles files, String key, List<String> unusable) {
        StringBuilder text = new StringBuilder();
        text.append(unusable.isEmpty() ? "The class path has no recording of " + RecordingKey.fileName(source)
                + " either (" + Recording.resource(key) + ")." : String.join("\n", unusable));
        text.append("\nTo run without NVRTC, have the build run this code once with -D" + Recorder.FOLDER
                + "=target/classes, as a test on the simulator does, and pack that folder into your jar.");
        if (unusable.isEmpty()) {
            text.append(files == null ? whatChangesAKernel(source) : " A recording fits only the same text, options"
                    + " and names, and the same header files, of which " + files.contents.size() + " are here.");
        }
        return text.toString();
    }

    private static String whatChangesAKernel(Unit source) {
        Set<String> ofTheJdk = new TreeSet<>();
        for (Matcher file = FILE.matcher(source.text); file.find();) {
            if (OF_THE_JDK.matcher(file.group(1)).matches()) {
                ofTheJdk.add(file.group(1));
            }
        }
        return " A recording fits only the same code and version of Ferrule, the same static final constants,"
                + " the same classes of captured objects, and the same choice of -ea if the code has an assert."
                + (ofTheJdk.isEmpty() ? "" : " This kernel includes code from the JDK's " + String.join(", ", ofTheJdk)
                + ", so record it under this JDK, Java " + System.getProperty("java.specification.version") + ".");
    }
}
