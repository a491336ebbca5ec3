package ferrule.internal.objects;

import static ferrule.internal.driver.launch.KernelSignature.MOST_BYTES;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.driver.launch.SpareArguments;
import ferrule.internal.lifetime.Handles;
import ferrule.internal.memory.Pointers;
import ferrule.internal.objects.Parameters.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Function;
import java.util.function.Supplier;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** Copies the arguments of a kernel's launch to its frame, each checked against its parameter. */
final class Arguments {
    private static final int INT = Parameters.form(4, Kind.INTEGER);
    private static final int FLOAT = Parameters.form(4, Kind.FLOATING);
    private static final int POINTER = Parameters.form(8, Kind.INTEGER);

    private final Parameters parameters;
    private final Supplier<boolean[]> analysis;
    private volatile boolean[] written;

    /** {@code analysis} tells which parameters the kernel may write through, or gives null. */
    Arguments(Parameters parameters, Supplier<boolean[]> analysis) {
        this.parameters = parameters;
        this.analysis = analysis;
    }

    /** Reads the kernel's code at its first launch, and not for every kernel that is looked up. */
    void prepare() {
        if (written == null) {
            boolean[] found = analysis.get();
            written = found == null ? new boolean[0] : found;
        }
    }

    boolean mayWrite(int index) {
        boolean[] known = written;
        return index >= known.length || known[index];
    }

    /** Between the queue's begin and end: returns the C array of pointers to the values. */
    long lower(Frame frame, Queue queue, Object[] arguments, Function<Object, Memory> memoryOf) {
        parameters.requireCount(arguments.length);
        long cells = frame.takeCells(arguments.length);
        int[] forms = parameters.forms;
        if (cells == 0 || forms == null) {
            return lowerFrom(0, frame, queue, arguments, memoryOf, cells);
        }
        for (int i = 0; i < forms.length; i++) {
            Object argument = arguments[i];
            long bits;
            // The three usual kinds are told by their parameter, which spares them the search in bits().
            Memory memory = forms[i] == POINTER ? memoryOf.apply(argument) : null;
            if (memory != null) {
                bits = memory.usedBy(queue, mayWrite(i));
            } else if (forms[i] == INT && argument instanceof Integer) {
                bits = (Integer) argument;
            } else if (forms[i] == FLOAT && argument instanceof Float) {
                bits = Float.floatToRawIntBits((Float) argument);
            } else if (argument instanceof ByteBuffer) {
                return lowerFrom(i, frame, queue, arguments, memoryOf, cells);
            } else {
                bits = bits(queue, i, argument, memoryOf);
            }
            // Little-endian, so a narrower value is the start of these eight bytes.
            frame.putCell(i, bits);
        }
        return cells;
    }

    /** Goes on in a table of its own, which can point elsewhere than to the cells. */
    private long lowerFrom(int first, Frame frame, Queue queue, Object[] arguments, Function<Object, Memory> memoryOf,
            long cells) {
        long table = frame.copyOf(cells, (long) arguments.length * Abi.WORD);
        for (int i = first; i < arguments.length; i++) {
            frame.putWord(table + (long) i * Abi.WORD, lowerApart(frame, queue, i, arguments[i], memoryOf));
        }
        return parameters.forms == null ? SpareArguments.append(frame, table, arguments.length) : table;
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
            parameters.require(index, argument, 8, Kind.INTEGER);
            return memory.usedBy(queue, mayWrite(index));
        }
        if (argument instanceof Integer) {
            parameters.require(index, argument, 4, Kind.INTEGER);
            return (Integer) argument;
        }
        if (argument instanceof Float) {
            parameters.require(index, argument, 4, Kind.FLOATING);
            return Float.floatToRawIntBits((Float) argument);
        }
        if (argument instanceof Long) {
            parameters.require(index, argument, 8, Kind.INTEGER);
            return (Long) argument;
        }
        if (argument instanceof Double) {
            parameters.require(index, argument, 8, Kind.FLOATING);
            return Double.doubleToRawLongBits((Double) argument);
        }
        return rareBits(index, argument);
    }

    private long rareBits(int index, Object argument) {
        if (argument instanceof Short || argument instanceof Character) {
            parameters.require(index, argument, 2, Kind.ANY);
            return argument instanceof Short ? (Short) argument : (int) (Character) argument;
        }
        if (argument instanceof Byte || argument instanceof Boolean) {
            parameters.require(index, argument, 1, Kind.INTEGER);
            return argument instanceof Byte ? (Byte) argument : (Boolean) argument ? 1 : 0;
        }
        if (argument instanceof NativePointerObject) {
            parameters.require(index, argument, 8, Kind.INTEGER);
            String name = parameters.name(index);
            return argument instanceof Pointer ? Pointers.device((Pointer) argument, Launcher.LAUNCH, name)
                    : Handles.optional((NativePointerObject) argument, Launcher.LAUNCH, name);
        }
        if (argument == null) {
            throw new NullPointerException(parameters.name(index) + " is null; a null pointer is 0L");
        }
        throw new IllegalArgumentException(parameters.name(index) + " has the type "
                + argument.getClass().getSimpleName()
                + (argument.getClass().isArray() ? "; put it on the device with Device.copyOf, and pass that"
                : ", but must be a primitive, a DeviceArray, a PinnedArray, a Pointer, or a ByteBuffer for a struct"));
    }

    private long lowerStruct(Frame frame, int index, ByteBuffer struct) {
        int size = struct.remaining();
        parameters.require(index, struct, size, Kind.ANY);
        if (size > 1 && struct.order() != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException(parameters.name(index) + " is a " + struct.order() + " ByteBuffer, as"
                    + " Java's are by default and after slice or duplicate, but the kernel reads "
                    + ByteOrder.nativeOrder() + "; call order(ByteOrder.nativeOrder()) before filling it");
        }
        if (size > MOST_BYTES) {
            throw new IllegalArgumentException(parameters.name(index) + " has " + size + " bytes; CUDA's limit is "
                    + MOST_BYTES);
        }
        long at = frame.reserve(size);
        for (int i = 0; i < size; i++) {
            frame.putByte(at + i, struct.get(struct.position() + i));
        }
        return at;
    }
}
