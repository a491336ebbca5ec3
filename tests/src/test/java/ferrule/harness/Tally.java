package ferrule.harness;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counts of test outcomes. */
final class Tally {
    private static final Pattern FORMAT = Pattern.compile("(\\d+) passed, (\\d+) failed, (\\d+) skipped");

    int passed;
    int failed;
    int skipped;

    /** Reads what {@link #toString} wrote, and returns null for any other line. */
    static Tally parse(String line) {
        Matcher counts = FORMAT.matcher(line);
        if (!counts.matches()) {
            return null;
        }
        Tally tally = new Tally();
        tally.passed = Integer.parseInt(counts.group(1));
        tally.failed = Integer.parseInt(counts.group(2));
        tally.skipped = Integer.parseInt(counts.group(3));
        return tally;
    }

    void add(Tally other) {
        passed += other.passed;
        failed += other.failed;
        skipped += other.skipped;
    }

    /** On a GPU every test can run, so there a skip means that something is missing. */
    boolean isSuccess() {
        return passed > 0 && failed == 0 && (skipped == 0 || !Boolean.getBoolean("ferrule.test.gpu"));
    }

    @Override
    public String toString() {
        return passed + " passed, " + failed + " failed, " + skipped + " skipped";
    }
}
