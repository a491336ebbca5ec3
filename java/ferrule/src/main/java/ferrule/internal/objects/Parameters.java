package ferrule.internal.objects;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.core.Handles;
import ferrule.internal.core.Pointers;
import ferrule.internal.driver.SpareArguments;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** What is known of a kernel's parameters, and the check of each argument against it. */
final class Parameters {
    private static final Pattern DECLARATION = Pattern.compile(
            "\\.param\\s+(?:\\.align\\s+\\d+\\s+)?\\.([busf])(8|16|32|64)\\s[^,\\[]*(?:\\[\\s*(\\d{1,5})\\s*])?");
    private static final int MOST_BYTES = 32764;

    private enum Kind { INTEGER, FLOATING, ANY }

    private final String kernel;
    /** Null if neither the PTX nor the driver says. */
    private final int[] sizes;
    private final Kind[] kinds;
    /** Size and kind in one number, so that the usual check is one comparison. */
    private final int[] forms;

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

    /** Inside the gate: returns the C array of pointers to the values. */
    long lower(Frame frame, Queue queue, Object[] arguments, Function<Object, Memory> memoryOf) {
        if (sizes != null && sizes.length != arguments.length) {
            throw new IllegalArgumentException("Kernel " + kernel + " takes " + sizes.length + " arguments but got "
                    + arguments.length);
        }
        long cells = frame.takeCells(arguments.length);
        long table = cells != 0 ? cells : frame.reserve((long) arguments.length * Abi.WORD);
        for (int i = 0; i < arguments.length; i++) {
            Object argument = arguments[i];
            if (cells != 0 && !(argument instanceof ByteBuffer)) {
                // Little-endian, so a narrower value is the start of these eight bytes.
                frame.putCell(i, bits(queue, i, argument, memoryOf));
                continue;
            }
            if (table == cells) {
                table = frame.copyOf(cells, (long) arguments.length * Abi.WORD);
            }
            frame.putWord(table + (long) i * Abi.WORD, lowerApart(frame, queue, i, argument, memoryOf));
        }
        return sizes == null ? SpareArguments.append(frame, table, arguments.length) : table;
    }

    private long lowerApart(Frame frame, Queue queue, int index, Object argument, Function<Object, Memory> memoryOf) {
        if (argument instanceof ByteBuffer) {
            return lowerStruct(frame, index, (ByteBuffer) argument);
        }
        long at = frame.reserve(8);
        frame.putLong(at, bits(queue, index, argument, memoryOf));
        return at;
    }

    private long bits(Queue queue, int index, Object argument, Function<Object, Memory> memoryOf) {
        Memory memory = memoryOf.apply(argument);
        if (memory != null) {
            require(index, argument, 8, Kind.INTEGER);
            return memory.usedBy(queue);
        }
        if (argument instanceof Integer) {
            require(index, argument, 4, Kind.INTEGER);
            return (Integer) argument;
        }
        if (argument instanceof Float) {
            require(index, argument, 4, Kind.FLOATING);
            return Float.floatToRawIntBits((Float) argument);
        }
        if (argument instanceof Long) {
            require(index, argument, 8, Kind.INTEGER);
            return (Long) argument;
        }
        if (argument instanceof Double) {
            require(index, argument, 8, Kind.FLOATING);
            return Double.doubleToRawLongBits((Double) argument);
        }
        return rareBits(index, argument);
    }

    private long rareBits(int index, Object argument) {
        if (argument instanceof Short || argument instanceof Character) {
            require(index, argument, 2, Kind.ANY);
            return argument instanceof Short ? (Short) argument : (int) (Character) argument;
        }
        if (argument instanceof Byte || argument instanceof Boolean) {
            require(index, argument, 1, Kind.INTEGER);
            return argument instanceof Byte ? (Byte) argument : (Boolean) argument ? 1 : 0;
        }
        if (argument instanceof NativePointerObject) {
            require(index, argument, 8, Kind.INTEGER);
            return argument instanceof Pointer ? Pointers.device((Pointer) argument, "Kernel.launch", name(index))
                    : Handles.optional((NativePointerObject) argument, "Kernel.launch", name(index));
        }
        if (argument == null) {
            throw new NullPointerException(name(index) + " is null; a null pointer is 0L");
        }
        throw new IllegalArgumentException(name(index) + " has the type " + argument.getClass().getSimpleName()
                + (argument.getClass().isArray() ? "; put it on the device with Device.copyOf, and pass that"
                : ", but must be a primitive, a DeviceArray, a PinnedArray, a Pointer, or a ByteBuffer for a struct"));
    }

    private long lowerStruct(Frame frame, int index, ByteBuffer struct) {
        int size = struct.remaining();
        require(index, struct, size, Kind.ANY);
        if (size > MOST_BYTES) {
            throw new IllegalArgumentException(name(index) + " has " + size + " bytes; CUDA's limit is " + MOST_BYTES);
        }
        long at = frame.reserve(size);
        for (int i = 0; i < size; i++) {
            frame.putByte(at + i, struct.get(struct.position() + i));
        }
        return at;
    }

    private void require(int index, Object argument, int size, Kind kind) {
        if (forms != null && forms[index] != form(size, kind) && !isLooseMatch(index, size, kind)) {
            throw mismatch(index, argument, size);
        }
    }

    private static int form(int size, Kind kind) {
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

    private String name(int index) {
        return "Argument " + index + " of kernel " + kernel;
    }
}
