package ferrule.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Numbers as the table shows them. ASCII only, for any terminal. */
final class Units {
    private Units() {
    }

    static String time(double nanos) {
        String[] units = {"ns", "us", "ms", "s"};
        int unit = Math.min(units.length - 1, (int) Math.log10(Math.max(1, nanos)) / 3);
        BigDecimal value = BigDecimal.valueOf(nanos).movePointLeft(3 * unit).round(new MathContext(3));
        return value.stripTrailingZeros().toPlainString() + " " + units[unit];
    }

    static String ratio(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2fx" : "%.0fx", value);
    }

    /** For powers of two from 1 KiB up. */
    static String size(long bytes) {
        int unit = Long.numberOfTrailingZeros(bytes) / 10;
        return (bytes >> 10 * unit) + " " + " KMG".charAt(unit) + "iB";
    }
}
