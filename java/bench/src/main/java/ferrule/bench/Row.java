package ferrule.bench;

import java.util.LinkedHashMap;
import java.util.Map;

/** One piece of work: each contender's median in nanoseconds, and the target. */
final class Row {
    static final String FERRULE = "Ferrule";
    static final String NATIVE = "native";
    static final String PAGEABLE = "native pageable";
    static final String PINNED = "native pinned";
    static final String JCUDA = "JCuda";
    static final String JAVACPP = "JavaCPP";
    static final String FOREIGN = "java.lang.foreign";
    /** Among the values, but no time: the bytes that Ferrule allocates on the Java heap per call. */
    static final String ALLOCATED = "allocated";
    /** Among the values, but no time: the size of a copy. Rows that have one and the same work form a sweep. */
    static final String BYTES = "bytes";

    final String work;
    final String reference;
    final Target target;
    final Map<String, Double> values;

    Row(String work, String reference, Target target, Map<String, Double> values) {
        this.work = work;
        this.reference = reference;
        this.target = target;
        this.values = values;
    }

    double ferrule() {
        return values.get(FERRULE);
    }

    double referenceTime() {
        return values.getOrDefault(reference, Double.NaN);
    }

    boolean isInSweep() {
        return values.containsKey(BYTES);
    }

    long bytes() {
        return values.get(BYTES).longValue();
    }

    String format() {
        StringBuilder line = new StringBuilder(String.join("\t", work, reference, target.kind + "\t" + target.limit));
        values.forEach((name, value) -> line.append('\t').append(name).append('=').append(value));
        return line.toString();
    }

    static Row parse(String line) {
        String[] fields = line.split("\t");
        Map<String, Double> values = new LinkedHashMap<>();
        for (int i = 4; i < fields.length; i++) {
            String[] pair = fields[i].split("=");
            values.put(pair[0], Double.valueOf(pair[1]));
        }
        Target target = new Target(Target.Kind.valueOf(fields[2]), Double.parseDouble(fields[3]));
        return new Row(fields[0], fields[1], target, values);
    }
}
