package ferrule.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The results as one Markdown table, padded to be read in a terminal too. */
final class Table {
    private static final String[] PEERS = {Row.JCUDA, Row.JAVACPP, Row.FOREIGN};

    private Table() {
    }

    static String of(Results results) throws IOException {
        List<List<String>> lines = new ArrayList<>();
        lines.add(new ArrayList<>(Arrays.asList("Work", "Reference", "Ferrule", "Against it", "Target", "Met")));
        lines.get(0).addAll(Arrays.asList(PEERS));
        List<Row> rows = results.rows();
        Set<String> sweeps = new HashSet<>();
        for (Row row : rows) {
            if (!row.isInSweep()) {
                lines.add(cells(row.work, row));
            } else if (sweeps.add(row.work)) {
                Row worst = rows.stream().filter(other -> other.work.equals(row.work))
                        .max(Comparator.comparingDouble(other -> other.ferrule() / other.referenceTime())).get();
                lines.add(cells(row.work + ", worst size: " + Units.size(worst.bytes()), worst));
            }
        }
        StringBuilder text = new StringBuilder(pad(lines)).append('\n');
        results.notes().forEach(note -> text.append("- ").append(note).append('\n'));
        return text.toString();
    }

    private static List<String> cells(String work, Row row) {
        double reference = row.referenceTime();
        String against = Double.isNaN(reference) ? "" : row.target.compare(row.ferrule(), reference);
        String target = row.target.toString();
        boolean met = row.target.isMet(row.ferrule(), reference);
        Double allocated = row.values.get(Row.ALLOCATED);
        if (allocated != null) {
            against += String.format(Locale.ROOT, ", %.0f B", allocated);
            target += ", 0 B";
            met &= Math.round(allocated) == 0;
        }
        List<String> cells = new ArrayList<>(Arrays.asList(
                work,
                Double.isNaN(reference) ? "" : Units.time(reference) + " " + row.reference,
                Units.time(row.ferrule()),
                against,
                target,
                row.target.kind == Target.Kind.NONE ? "" : met ? "yes" : "NO"));
        for (String peer : PEERS) {
            cells.add(row.values.containsKey(peer) ? row.target.compare(row.values.get(peer), reference) : "");
        }
        return cells;
    }

    private static String pad(List<List<String>> lines) {
        int[] widths = new int[lines.get(0).size()];
        Arrays.setAll(widths, column -> lines.stream().mapToInt(line -> line.get(column).length()).max().getAsInt());
        StringBuilder text = new StringBuilder();
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                text.append(String.format("| %-" + widths[column] + "s ", line.get(column)));
            }
            text.append("|\n");
        }
        String heading = text.substring(0, text.indexOf("\n") + 1);
        return text.insert(heading.length(), heading.replaceAll("[^|\n]", "-")).toString();
    }
}
