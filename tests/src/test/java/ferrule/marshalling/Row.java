package ferrule.marshalling;

import ferrule.internal.core.Abi;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A function with its parameters, or a struct with its fields: cells of {@code key=value} facts. */
final class Row {
    final List<Row> cells = new ArrayList<>();

    private final Map<String, String> facts = new HashMap<>();

    private Row(String text) {
        String[] parts = text.split("\\|");
        for (String fact : parts[0].split(";")) {
            facts.put(fact.substring(0, fact.indexOf('=')), fact.substring(fact.indexOf('=') + 1));
        }
        Arrays.stream(parts).skip(1).map(Row::new).forEach(cells::add);
    }

    static Stream<Row> of(String[] table) {
        return Arrays.stream(table).map(Row::new);
    }

    boolean has(String key) {
        return facts.containsKey(key);
    }

    String get(String key) {
        return facts.getOrDefault(key, "");
    }

    String name() {
        return get("name");
    }

    int[] numbers(String key) {
        return Arrays.stream(get(key).split(",")).mapToInt(Integer::parseInt).toArray();
    }

    Class<?> loaded(String key) {
        try {
            return Class.forName(get(key));
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    boolean isPointer() {
        return get("c").startsWith("*");
    }

    /** The size of the C scalar that this is, points to, or is an array of. */
    int width() {
        switch (get("c").replaceFirst("^(\\*|\\[])", "")) {
            case "Void":
            case "Byte":
                return 1;
            case "Short":
                return 2;
            case "Int":
            case "Float":
                return 4;
            case "Long":
            case "Double":
            case "[]Float":
                return 8;
            case "[]Double":
                return 16;
            default:
                return Abi.WORD;
        }
    }

    /** Whether the extent or the hand-written lowering of any cell is computed from the named one. */
    boolean computesFrom(String name) {
        return cells.stream().anyMatch(cell -> (cell.get("extent") + " " + cell.get("by"))
                .matches(".*\\b" + name + "\\b.*"));
    }
}
