package ferrule.internal.driver.code;

import static jcuda.driver.CUjit_option.*;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.lifetime.Internals;
import ferrule.internal.memory.HostPointers;
import ferrule.internal.memory.Pointers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUjit_option;
import jcuda.driver.JITOptions;

/** JIT options as C takes them: an array of keys, and one of pointer-sized values that the driver also writes to. */
public final class JitArguments {
    private static final int OWN_LOG_BYTES = 8192;

    private static volatile Function<JITOptions, Map<Integer, Object>> valuesOf;

    private final Frame frame;
    private final Map<Integer, Long> words = new LinkedHashMap<>();
    /** The memory that the caller gave for each log. */
    private final Map<Integer, Pointer> logs = new LinkedHashMap<>();
    private long keysAt;
    private long valuesAt;

    /** A log's size as a call wrote it back. The next call with these options gets the room that this one had. */
    public static final class LogSize {
        public final int written;
        private final long room;

        private LogSize(int written, long room) {
            this.written = written;
            this.room = room;
        }

        @Override
        public String toString() {
            return Integer.toString(written);
        }
    }

    private JitArguments(Frame frame) {
        this.frame = frame;
    }

    /** Called by {@code JITOptions}, whose map is private. */
    public static void readOptionsWith(Function<JITOptions, Map<Integer, Object>> reader) {
        valuesOf = reader;
    }

    /** {@code options} may be null. With {@code logErrors} there is an error log even if the caller wants none. */
    static JitArguments of(Frame frame, JITOptions options, boolean logErrors) {
        JitArguments arguments = new JitArguments(frame);
        if (options != null) {
            valuesOf.apply(options).forEach((key, value) -> arguments.add(options, key, value));
        }
        return arguments.lower(logErrors);
    }

    private void add(JITOptions options, int key, Object value) {
        if (isLog(key) && value instanceof byte[]) {
            logs.put(key, Pointer.to((byte[]) value));
        } else if (isLog(key) || isTable(key) || value instanceof byte[]) {
            throw wrong(key, isLog(key) ? "needs putBytes" : "cannot take this kind of value");
        } else if (value instanceof LogSize) {
            words.put(key, ((LogSize) value).room);
        } else {
            words.put(key, value instanceof Integer ? Integer.toUnsignedLong((Integer) value) : 0);
        }
        if (key == CU_JIT_WALL_TIME) {
            frame.onWriteBack(() -> options.putFloat(key, frame.getFloat(slotOf(key))));
        } else if (isLog(key - 1)) {
            frame.onWriteBack(() -> valuesOf.apply(options).put(key,
                    new LogSize(frame.getInt(slotOf(key)), words.get(key))));
        } else if (key == CU_JIT_THREADS_PER_BLOCK) {
            frame.onWriteBack(() -> options.putInt(key, frame.getInt(slotOf(key))));
        }
    }

    /** The form of {@code cuModuleLoadDataEx}: {@code values} is a list of pointers, or memory with the C array. */
    static JitArguments of(Frame frame, int count, int[] keys, Pointer values) {
        JitArguments arguments = new JitArguments(frame);
        if (count != 0) {
            Check.length(Check.required(keys, frame.function(), "options").length, count, frame.function(), "options");
            NativePointerObject[] list = Pointers.list(Check.required(values, frame.function(), "optionValues"));
            if (list == null) {
                arguments.addWords(count, keys, values);
            } else {
                long offset = Internals.OF.offset(values);
                Check.extent(offset, (long) count * Abi.WORD, Internals.OF.capacity(values), frame.function(),
                        "optionValues");
                for (int i = 0; i < count; i++) {
                    arguments.addListed(keys[i], list[(int) (offset / Abi.WORD) + i]);
                }
            }
        }
        return arguments.lower(true);
    }

    private void addWords(int count, int[] keys, Pointer values) {
        long bytes = (long) count * Abi.WORD;
        long given = HostPointers.source(frame, values, "optionValues", bytes);
        long copy = frame.copyOf(given, bytes);
        for (int i = 0; i < count; i++) {
            int key = keys[i];
            long at = copy + (long) i * Abi.WORD;
            words.put(key, frame.getWord(at));
            Pointer element = values.withByteOffset((long) i * Abi.WORD);
            writeBackTo(element, key, Abi.WORD);
        }
    }

    private void addListed(int key, NativePointerObject value) {
        Pointer pointer = value instanceof Pointer ? (Pointer) value : new Pointer();
        if (isLog(key)) {
            logs.put(key, pointer);
        } else if (isTable(key)) {
            words.put(key, HostPointers.source(frame, pointer, "optionValues",
                    Math.max(0, HostPointers.remaining(pointer))));
        } else if (HostPointers.remaining(pointer) < 0) {
            words.put(key, Pointers.address(frame, value, "optionValues"));
        } else {
            // C casts the number to a pointer; Java programs point to it.
            long number = frame.copyOf(HostPointers.source(frame, pointer, "optionValues", 4), 4);
            words.put(key, Integer.toUnsignedLong(frame.getInt(number)));
            writeBackTo(pointer, key, 4);
        }
    }

    private void writeBackTo(Pointer target, int key, int bytes) {
        if (key == CU_JIT_WALL_TIME || key == CU_JIT_THREADS_PER_BLOCK || isLog(key - 1)) {
            long[] address = new long[1];
            // Registered first, so that it runs before the copy to the Java array.
            frame.onWriteBack(() -> NativeMemory.copy(address[0], slotOf(key), bytes));
            address[0] = HostPointers.destination(frame, target, "optionValues", bytes);
        }
    }

    private JitArguments lower(boolean logErrors) {
        logs.forEach((key, memory) -> {
            // Each log's size is the option after it.
            long size = words.getOrDefault(key + 1, Math.max(0, HostPointers.remaining(memory)));
            words.put(key, HostPointers.destination(frame, memory, CUjit_option.stringFor(key), size));
            words.put(key + 1, size);
        });
        if (logErrors && !words.containsKey(CU_JIT_ERROR_LOG_BUFFER)) {
            words.put(CU_JIT_ERROR_LOG_BUFFER, frame.allocate(OWN_LOG_BYTES));
            words.put(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, (long) OWN_LOG_BYTES);
        }
        keysAt = frame.allocate(4L * words.size());
        valuesAt = frame.allocate((long) Abi.WORD * words.size());
        List<Integer> keys = new ArrayList<>(words.keySet());
        for (int i = 0; i < keys.size(); i++) {
            frame.putInt(keysAt + 4L * i, keys.get(i));
            frame.putWord(valuesAt + (long) Abi.WORD * i, words.get(keys.get(i)));
        }
        return this;
    }

    int count() {
        return words.size();
    }

    long keys() {
        return keysAt;
    }

    long values() {
        return valuesAt;
    }

    /** Copies logs and results to the caller's options. A failed call has them too. */
    void writeBack() {
        frame.writeBack();
    }

    String errorLog() {
        long address = words.getOrDefault(CU_JIT_ERROR_LOG_BUFFER, 0L);
        long size = words.getOrDefault(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 0L);
        return address == 0 ? "" : Strings.read(address, Math.min(size, OWN_LOG_BYTES)).trim();
    }

    private long slotOf(int key) {
        return valuesAt + (long) Abi.WORD * new ArrayList<>(words.keySet()).indexOf(key);
    }

    private static boolean isLog(int key) {
        return key == CU_JIT_INFO_LOG_BUFFER || key == CU_JIT_ERROR_LOG_BUFFER;
    }

    @SuppressWarnings("deprecation")
    private static boolean isTable(int key) {
        return key == CU_JIT_GLOBAL_SYMBOL_NAMES || key == CU_JIT_GLOBAL_SYMBOL_ADDRESSES
                || key == CU_JIT_REFERENCED_KERNEL_NAMES || key == CU_JIT_REFERENCED_VARIABLE_NAMES;
    }

    private IllegalArgumentException wrong(int key, String problem) {
        return Check.wrong(frame.function(), "the option " + CUjit_option.stringFor(key), problem);
    }
}
