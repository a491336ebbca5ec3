package ferrule.kernels;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One form of an instruction, with the few others that it needs around it. */
final class Form {
    static final String INPUTS = "abcx";
    static final String RESULTS = "de";

    private static final Pattern OPERAND = Pattern.compile("\\$(\\w):(\\w+)");

    final String text;
    final Map<Character, OperandKind> operands = new TreeMap<>();

    Form(String text) {
        this.text = text;
        Matcher operand = OPERAND.matcher(text);
        while (operand.find()) {
            operands.put(operand.group(1).charAt(0), OperandKind.valueOf(operand.group(2).toUpperCase(Locale.ROOT)));
        }
    }

    /** The PTX, in which each operand is the register of its letter. */
    String instructions() {
        return OPERAND.matcher(text).replaceAll("%$1") + ";";
    }

    long input(char letter, int sample) {
        return operands.get(letter).samples(INPUTS.indexOf(letter))[sample];
    }

    String describeInputs(int sample) {
        StringBuilder description = new StringBuilder("sample " + sample);
        for (char letter : operands.keySet()) {
            if (INPUTS.indexOf(letter) >= 0) {
                description.append(String.format(" %c=%x", letter, input(letter, sample)));
            }
        }
        return description.toString();
    }
}
