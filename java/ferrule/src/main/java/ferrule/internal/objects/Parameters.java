package ferrule.internal.objects;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What is known of a kernel's parameters, and the check of each argument against it. */
final class Parameters {
    private static final Pattern DECLARATION = Pattern.compile(
            "\\.param\\s+(?:\\.align\\s+\\d+\\s+)?\\.([busf])(8|16|32|64)\\s[^,\\[]*(?:\\[\\s*(\\d{1,5})\\s*])?");

    enum Kind { INTEGER, FLOATING, ANY }

    /** Size and kind in one number, so that the usual check is one comparison. Null if nothing gives the sizes. */
    final int[] forms;

    private final String kernel;
    private final int[] sizes;
    private final Kind[] kinds;

    /** {@code declarations} is the PTX parameter list, and {@code reported} the driver's sizes. Each may be null. */
    Parameters(String kernel, String declarations, int[] reported) {
        this.kernel = kernel;
        List<Integer> declaredSizes = new ArrayList<>();
        List<Kind> declaredKinds = new ArrayList<>();
        Matcher matcher = DECLARATION.matcher(declarations == null ? "" : declarations);
        while (matcher.find()) {
            boolean struct = matcher.group(3) != null;
            int count = struct ? Integer.parseInt(matcher.group(3)) : 1;
            declaredSizes.add(Integer.parseInt(matcher.group(2)) / 8 * count);
            declaredKinds.add(struct || matcher.group(1).equals("b") ? Kind.ANY
                    : matcher.group(1).equals("f") ? Kind.FLOATING : Kind.INTEGER);
        }
        boolean understood = declarations != null
                && declarations.split("\\.param", -1).length == declaredSizes.size() + 1
                && (reported == null || reported.length == declaredSizes.size());
        sizes = reported != null || !understood ? reported : declaredSizes.stream().mapToInt(size -> size).toArray();
        kinds = understood ? declaredKinds.toArray(new Kind[0]) : null;
        forms = sizes == null ? null
                : IntStream.range(0, sizes.length).map(i -> form(sizes[i], understood ? kinds[i] : Kind.ANY)).toArray();
    }

    void requireCount(int given) {
        if (forms != null && forms.length != given) {
            throw new IllegalArgumentException("Kernel " + kernel + " takes " + forms.length + " arguments but got "
                    + given);
        }
    }

    void require(int index, Object argument, int size, Kind kind) {
        if (forms != null && forms[index] != form(size, kind) && !isLooseMatch(index, size, kind)) {
            throw mismatch(index, argument, size);
        }
    }

    static int form(int size, Kind kind) {
        return size << 2 | kind.ordinal();
    }

    private boolean isLooseMatch(int index, int size, Kind kind) {
        return sizes[index] == size && (kinds == null || kinds[index] == Kind.ANY || kind == Kind.ANY);
    }

    private IllegalArgumentException mismatch(int index, Object argument, int size) {
        Kind kind = kinds == null ? Kind.ANY : kinds[index];
        int wanted = sizes[index];
        String parameter = kind == Kind.ANY ? "has " + wanted + " bytes"
                : kind == Kind.FLOATING ? (wanted == 8 ? "is a double" : wanted == 4 ? "is a float" : "is a half")
                : wanted == 8 ? "is a long or a pointer" : wanted == 4 ? "is an int" : wanted == 2 ? "is a short"
                : "is a byte or a boolean";
        String type = argument instanceof ByteBuffer ? "ByteBuffer" : argument.getClass().getSimpleName();
        return new IllegalArgumentException(name(index) + " has the type " + type + " (" + size
                + " bytes), but the parameter " + parameter);
    }

    String name(int index) {
        return "Argument " + index + " of kernel " + kernel;
    }
}
