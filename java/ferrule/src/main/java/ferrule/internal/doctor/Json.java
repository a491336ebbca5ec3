package ferrule.internal.doctor;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes maps, lists, strings, integers, booleans and null as JSON, in ASCII so that no console can garble it. */
final class Json {
    private Json() {
    }

    static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return object;
    }

    static String write(Object value) {
        return write(value, "\n");
    }

    private static String write(Object value, String newLine) {
        String inner = newLine + "  ";
        if (value instanceof Map) {
            StringJoiner members = new StringJoiner("," + inner, "{" + inner, newLine + "}").setEmptyValue("{}");
            ((Map<?, ?>) value).forEach((name, item) -> members.add(quote((String) name) + ": " + write(item, inner)));
            return members.toString();
        }
        if (value instanceof List) {
            StringJoiner items = new StringJoiner("," + inner, "[" + inner, newLine + "]").setEmptyValue("[]");
            ((List<?>) value).forEach(item -> items.add(write(item, inner)));
            return items.toString();
        }
        return value instanceof String ? quote((String) value) : String.valueOf(value);
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c > '~') {
                quoted.append(String.format("\\u%04x", (int) c));
            } else {
                quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
