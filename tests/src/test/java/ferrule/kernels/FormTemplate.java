package ferrule.kernels;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One line of a file in {@code forms/}: an expectation, a space, and PTX that stands for many forms.
 *
 * <p>The expectation is the checksum of the results that a GPU gave, or {@code ~RELATIVE,ABSOLUTE}, the error that an
 * approximate instruction may have. For a new line write {@code ?} and copy the checksum from the failure on a GPU.
 *
 * <p>In the PTX, {@code <a|b>} stands for each alternative; {@code <T=a|b>} also names it for a later {@code <T>}.
 * {@code $a:KIND}, {@code $b}, {@code $c} and {@code $x} are registers that hold inputs of an {@link OperandKind};
 * {@code $d} and {@code $e} receive results. {@link FormProgram} declares a few more registers.
 */
final class FormTemplate {
    private static final String[] FILES = {"integer", "float", "compare", "convert", "memory", "warp"};
    private static final Pattern CHOICE = Pattern.compile("<(?:([A-Z])=)?([^<>]*)>");

    final String expectation;
    final String text;
    final List<Form> forms;

    private FormTemplate(String line) {
        String[] parts = line.split(" ", 2);
        expectation = parts[0];
        text = parts[1];
        forms = expand(text).stream().map(Form::new).collect(Collectors.toList());
    }

    static List<FormTemplate> all() {
        return Arrays.stream(FILES)
                .flatMap(file -> Arrays.stream(Sources.read("forms/" + file + ".txt").split("\\R")))
                .filter(line -> !line.startsWith("#"))
                .map(FormTemplate::new)
                .collect(Collectors.toList());
    }

    boolean isApproximate() {
        return expectation.startsWith("~");
    }

    /** Whether an approximate result is close enough. Infinity counts as the kind's greatest finite number. */
    boolean agree(OperandKind kind, double expected, double actual) {
        double limit = kind.greatest();
        double wanted = Math.max(-limit, Math.min(expected, limit));
        double got = Math.max(-limit, Math.min(actual, limit));
        if (Double.compare(wanted, got) == 0) {
            return true;
        }
        String[] bounds = expectation.substring(1).split(",");
        double allowed = Double.parseDouble(bounds[0]) * Math.abs(wanted) + Double.parseDouble(bounds[1]);
        return Math.abs(wanted - got) <= allowed;
    }

    private static List<String> expand(String text) {
        Matcher choice = CHOICE.matcher(text);
        if (!choice.find()) {
            return Collections.singletonList(text);
        }
        List<String> forms = new ArrayList<>();
        for (String alternative : choice.group(2).split("\\|", -1)) {
            String rest = text.substring(choice.end()).replace("<" + choice.group(1) + ">", alternative);
            forms.addAll(expand(text.substring(0, choice.start()) + alternative + rest));
        }
        return forms;
    }
}
