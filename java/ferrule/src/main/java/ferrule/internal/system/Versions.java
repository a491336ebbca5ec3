package ferrule.internal.system;

/** Version numbers inside names. */
public final class Versions {
    private Versions() {
    }

    /** Orders names that differ only in their numbers, so that 12.10 comes after 12.9. */
    public static int compare(String a, String b) {
        return padNumbers(a).compareTo(padNumbers(b));
    }

    private static String padNumbers(String text) {
        StringBuilder padded = new StringBuilder();
        int digits = 0;
        for (char c : (text + " ").toCharArray()) {
            boolean isDigit = Character.isDigit(c);
            for (int width = digits; !isDigit && digits > 0 && width < 8; width++) {
                padded.insert(padded.length() - digits, '0');
            }
            digits = isDigit ? digits + 1 : 0;
            padded.append(c);
        }
        return padded.toString();
    }
}
