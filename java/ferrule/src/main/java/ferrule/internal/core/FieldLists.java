package ferrule.internal.core;

import java.util.Arrays;
import java.util.StringJoiner;

/** The {@code toString} of struct classes. */
public final class FieldLists {
    private FieldLists() {
    }

    public static String inOneLine(String type, Object... namesAndValues) {
        return join(new StringJoiner(",", type + "[", "]"), namesAndValues);
    }

    public static String inLines(String type, Object... namesAndValues) {
        return join(new StringJoiner("\n    ", type + ":\n    ", ""), namesAndValues);
    }

    private static String join(StringJoiner joiner, Object[] namesAndValues) {
        for (int i = 0; i < namesAndValues.length; i += 2) {
            // Only as an element of an array does a value of any array type get its contents printed.
            String inBrackets = Arrays.deepToString(new Object[] {namesAndValues[i + 1]});
            joiner.add(namesAndValues[i] + "=" + inBrackets.substring(1, inBrackets.length() - 1));
        }
        return joiner.toString();
    }
}
