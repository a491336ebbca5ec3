package ferrule.internal.core;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.StringJoiner;

/** Texts that need no native memory: the {@code toString} of struct classes, and C strings in byte arrays. */
public final class Texts {
    private Texts() {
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

    public static String ofCString(byte[] bytes) {
        return new String(bytes, 0, cStringLength(bytes), StandardCharsets.UTF_8);
    }

    /** The index of the first NUL, or the length if there is none. */
    public static int cStringLength(byte[] bytes) {
        int length = 0;
        while (length < bytes.length && bytes[length] != 0) {
            length++;
        }
        return length;
    }

    /** Fills the first {@code capacity} bytes with as much of the text as fits before a NUL. */
    public static void toCString(String text, byte[] into, int capacity) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        Arrays.fill(into, 0, capacity, (byte) 0);
        System.arraycopy(bytes, 0, into, 0, Math.max(0, Math.min(bytes.length, capacity - 1)));
    }
}
