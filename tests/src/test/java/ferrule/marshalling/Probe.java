package ferrule.marshalling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import ferrule.internal.core.Abi;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.jcufft.cufftHandle;

/** One argument of a round trip: the Java value, what C checks and writes, and what Java then expects. */
final class Probe {
    /** The length of every array; counts stay below it. */
    static final int LENGTH = 64;
    /** Makes a union's selector choose a member with several fields. */
    static final int VARIANT = 0;

    interface InC {
        void run(long argument) throws Exception;
    }

    interface InJava {
        void run() throws Exception;
    }

    Object value;
    InC inC;
    InJava afterwards = () -> {
    };

    private final Row parameter;
    private final Values values;
    private final Frame frame;
    private final int count;
    private final boolean read;
    private final boolean written;

    /** {@code count} is how many elements the call passes. {@code frame} outlives the call. */
    Probe(Row parameter, Class<?> type, int count, Values values, Frame frame) throws Exception {
        this.parameter = parameter;
        this.values = values;
        this.frame = frame;
        this.count = count;
        this.read = !parameter.get("way").equals("Out");
        this.written = !parameter.get("way").equals("In");
        if (Structs.rowOf(type) != null) {
            struct(type);
        } else if (type == String.class) {
            String text = "gr\u00fc\u00df-" + values.bits(4);
            value = text;
            inC = at -> assertEquals(text, Strings.read(at), parameter.name());
        } else if (type == String[].class) {
            strings();
        } else if (type.isArray()) {
            array(type.getComponentType());
        } else if (type == Pointer.class && isHostMemory()) {
            hostMemory();
        } else if (type == cuComplex.class || type == cuDoubleComplex.class
                || type.isPrimitive() && parameter.isPointer()) {
            numberInMemory(type);
        } else if (type.isInterface() || type == Object.class) {
            callback(type);
        } else if (isPassedByReference(type)) {
            handleByReference(type);
        } else {
            byValue(values.of(type, parameter.isPointer() ? Abi.WORD : parameter.width()));
        }
    }

    private boolean isHostMemory() {
        boolean isOneNumber = parameter.get("c").matches("\\*(\\[])?(Int|Float|Double)")
                && !parameter.has("device") && !parameter.has("address") && !parameter.has("by");
        return parameter.has("extent") || parameter.has("placed") || isOneNumber;
    }

    private void numberInMemory(Class<?> type) throws Exception {
        int width = parameter.width();
        value = values.of(type, width);
        long[] parts = Values.parts(value);
        inC = at -> {
            for (int i = 0; i < parts.length; i++) {
                assertEquals(parts[i], Memory.get(at + (long) i * width, width), parameter.name());
            }
        };
    }

    private boolean isPassedByReference(Class<?> type) {
        boolean isHandle = NativePointerObject.class.isAssignableFrom(type) || type == cufftHandle.class;
        boolean yieldsAddress = written && parameter.get("c").matches("\\*Word|\\*\\*.*") && !parameter.has("by");
        return parameter.isPointer() && (Pointer.class.isAssignableFrom(type) ? yieldsAddress : isHandle);
    }

    void byValue(Object given) {
        value = given instanceof Pointer ? ((Pointer) given).withByteOffset(24) : given;
        long expected = Values.inC(value);
        inC = argument -> assertEquals(expected, argument, parameter.name());
    }

    private void handleByReference(Class<?> type) throws Exception {
        int width = parameter.width();
        value = values.of(type, width);
        value = value instanceof Pointer ? ((Pointer) value).withByteOffset(24) : value;
        long result = values.bits(width);
        inC = at -> {
            if (read) {
                assertEquals(Values.inC(value), Memory.get(at, width), parameter.name());
            }
            Memory.put(at, width, result);
        };
        if (written) {
            afterwards = () -> assertEquals(result, Values.inC(value), parameter.name());
        }
    }

    private void callback(Class<?> type) {
        value = type == Object.class ? "user data"
                : Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type},
                    (proxy, method, arguments) -> null);
        inC = argument -> assertNotEquals(0, argument, parameter.name());
    }

    private void hostMemory() throws Exception {
        int offset = 5;
        byte[] memory = (byte[]) values.array(byte.class, 8 * LENGTH * LENGTH, 1);
        elements(memory, byte.class, offset, count * parameter.width(), 1);
        value = Pointer.to(memory).withByteOffset(offset);
    }

    private void array(Class<?> element) throws Exception {
        if (Structs.rowOf(element) != null) {
            structs(element);
            return;
        }
        value = values.array(element, LENGTH, parameter.width());
        elements(value, element, 0, count, parameter.width());
    }

    private void elements(Object array, Class<?> element, int first, int length, int width) throws Exception {
        Object results = values.array(element, length, width);
        long beyond = Values.inC(Array.get(array, first + length));
        inC = at -> {
            for (int i = 0; i < length; i++) {
                if (read) {
                    long expected = Values.inC(Array.get(array, first + i));
                    assertEquals(expected, Memory.get(at + (long) i * width, width), parameter.name() + "[" + i + "]");
                }
                if (written) {
                    Memory.put(at + (long) i * width, width, Values.inC(Array.get(results, i)));
                }
            }
        };
        afterwards = () -> {
            for (int i = 0; written && i < length; i++) {
                assertEquals(Values.inC(Array.get(results, i)), Values.inC(Array.get(array, first + i)),
                        parameter.name() + "[" + i + "]");
            }
            if (isExact()) {
                assertEquals(beyond, Values.inC(Array.get(array, first + length)),
                        "past the end of " + parameter.name());
            }
        };
    }

    private boolean isExact() {
        return !parameter.get("extent").contains("(");
    }

    private void strings() {
        String[] texts = new String[LENGTH];
        Arrays.setAll(texts, i -> "t" + values.bits(4));
        value = texts;
        if (read) {
            inC = at -> {
                for (int i = 0; i < count; i++) {
                    assertEquals(texts[i], Strings.read(Memory.word(at, i)), parameter.name());
                }
            };
        } else if (parameter.has("extent")) {
            inC = at -> Memory.putText(at, "ok");
            afterwards = () -> assertEquals("ok", texts[0]);
        } else {
            inC = at -> Memory.put(at, Abi.WORD,
                    Strings.lowerBytes(frame, "n\u00e4me".getBytes(StandardCharsets.UTF_8)));
            afterwards = () -> assertEquals("n\u00e4me", texts[0]);
        }
    }

    private void struct(Class<?> type) throws Exception {
        value = read ? Structs.filled(type, VARIANT, values) : type.getConstructor().newInstance();
        exchange(new Object[] {value}, type, 1);
    }

    private void structs(Class<?> type) throws Exception {
        value = read ? Structs.filledArray(type, count, VARIANT, values) : Array.newInstance(type, count);
        exchange((Object[]) value, type, count);
    }

    /** The codecs have a test of their own, so here they stand for C's view of a struct. */
    private void exchange(Object[] structs, Class<?> type, int length) throws Exception {
        Object[] results = (Object[]) Structs.filledArray(type, length, VARIANT, values);
        int size = Structs.size(type);
        boolean whole = written && (!read || !Structs.hasResults(type));
        inC = at -> {
            for (int i = 0; i < length; i++) {
                if (read) {
                    assertEquals(structs[i].toString(),
                            Structs.read(frame, at + (long) i * size, type, VARIANT + i).toString());
                }
                if (whole) {
                    long result = frame.allocate(size);
                    Structs.write(frame, result, results[i], VARIANT + i);
                    NativeMemory.copy(at + (long) i * size, result, size);
                }
            }
        };
        afterwards = () -> {
            for (int i = 0; whole && i < length; i++) {
                assertEquals(results[i].toString(), structs[i].toString());
            }
        };
    }
}
