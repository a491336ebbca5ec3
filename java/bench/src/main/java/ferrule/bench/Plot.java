package ferrule.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Bandwidth against size as an SVG, with one panel for each direction. */
final class Plot {
    private static final int WIDTH = 900;
    private static final int HEIGHT = 400;
    private static final int PANEL = 380;
    private static final int TOP = 70;
    private static final int BOTTOM = 345;
    private static final int GRID_STEP = 10;

    private final StringBuilder svg = new StringBuilder();
    private final List<Row> rows;
    private final double ceiling;

    private Plot(List<Row> sweeps) {
        rows = sweeps;
        double fastest = rows.stream()
                .mapToDouble(row -> row.bytes() / Math.min(row.ferrule(), row.values.get(Row.PINNED))).max().orElse(1);
        ceiling = Math.ceil(fastest / GRID_STEP) * GRID_STEP;
    }

    static String of(List<Row> rows) {
        return new Plot(rows.stream().filter(row -> row.isInSweep() && row.values.containsKey(Row.PINNED))
                .collect(Collectors.toList())).draw();
    }

    private String draw() {
        add("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>",
                WIDTH, HEIGHT);
        add("<title>Copy bandwidth against size</title><rect width='%d' height='%d' fill='white'/>", WIDTH, HEIGHT);
        panel(60, Copies.TO_DEVICE);
        panel(WIDTH - PANEL - 25, Copies.FROM_DEVICE);
        add("<text transform='translate(18 %d) rotate(-90)' text-anchor='middle'>GB/s</text>", (TOP + BOTTOM) / 2);
        add("</svg>");
        return svg.toString();
    }

    private void panel(int left, String direction) {
        add("<text x='%d' y='%d' font-weight='bold'>Copy %s</text>", left, TOP - 14, direction);
        for (int rate = 0; rate <= ceiling; rate += GRID_STEP) {
            add("<path d='M%d %.1f h%d' stroke='#ddd'/>", left, y(rate), PANEL);
            add("<text x='%d' y='%.1f' text-anchor='end'>%d</text>", left - 8, y(rate) + 4, rate);
        }
        for (long bytes = Copies.SMALLEST; bytes <= Copies.LARGEST; bytes *= 16) {
            add("<path d='M%.1f %d v5' stroke='#888'/>", left + x(bytes), BOTTOM);
            add("<text x='%.1f' y='%d' text-anchor='middle'>%s</text>", left + x(bytes), BOTTOM + 20,
                    Units.size(bytes));
        }
        add("<text x='%d' y='%d' text-anchor='middle'>size</text>", left + PANEL / 2, BOTTOM + 42);

        List<String> sweeps = rows.stream().map(row -> row.work).filter(work -> work.contains(direction)).distinct()
                .collect(Collectors.toList());
        if (sweeps.isEmpty()) {
            return;
        }
        curve(left, 0, sweeps.get(0), Row.PINNED, Row.PINNED, "stroke='#555' stroke-dasharray='6 4'");
        curve(left, 1, sweeps.get(0), Row.PAGEABLE, Row.PAGEABLE, "stroke='#d55e00' stroke-dasharray='2 3'");
        for (int i = 0; i < sweeps.size(); i++) {
            String cores = sweeps.get(i).substring(sweeps.get(i).indexOf(','));
            curve(left, 2 + i, sweeps.get(i), Row.FERRULE, "Ferrule, float[]" + cores,
                    i == 0 ? "stroke='#0072b2'" : "stroke='#56b4e9'");
        }
    }

    /** Draws a curve and its entry in the legend, which is the same for both panels. */
    private void curve(int left, int entry, String work, String contender, String label, String style) {
        String points = rows.stream().filter(row -> row.work.equals(work))
                .map(row -> String.format(Locale.ROOT, "%.1f,%.1f", left + x(row.bytes()),
                        y(row.bytes() / row.values.get(contender))))
                .collect(Collectors.joining(" "));
        add("<polyline points='%s' fill='none' stroke-width='2.5' %s/>", points, style);
        if (work.contains(Copies.TO_DEVICE)) {
            int x = 60 + 170 * entry + 70 * Math.max(0, entry - 2);
            add("<path d='M%d 20 h28' stroke-width='2.5' %s/><text x='%d' y='24'>%s</text>", x, style, x + 35, label);
        }
    }

    private static double x(long bytes) {
        return PANEL * Math.log((double) bytes / Copies.SMALLEST) / Math.log((double) Copies.LARGEST / Copies.SMALLEST);
    }

    private double y(double rate) {
        return BOTTOM - (BOTTOM - TOP) * rate / ceiling;
    }

    private void add(String format, Object... arguments) {
        svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
    }
}
