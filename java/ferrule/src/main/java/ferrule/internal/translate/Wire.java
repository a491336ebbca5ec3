package ferrule.internal.translate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Writes a message for the translator, and reads the parts of its messages. */
final class Wire {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    Wire u8(int value) {
        out.write(value);
        return this;
    }

    Wire flag(boolean value) {
        return u8(value ? 1 : 0);
    }

    Wire i32(int value) {
        return u8(value >> 24).u8(value >> 16).u8(value >> 8).u8(value);
    }

    Wire i64(long value) {
        return i32((int) (value >> 32)).i32((int) value);
    }

    Wire bytes(byte[] value) {
        i32(value.length).out.write(value, 0, value.length);
        return this;
    }

    Wire text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    /** A class's internal name, or an array's descriptor. */
    Wire name(Class<?> type) {
        return text(type.getName().replace('.', '/'));
    }

    Wire type(Class<?> primitive) {
        return u8(letter(primitive));
    }

    byte[] toBytes() {
        return out.toByteArray();
    }

    /** The first letter of the descriptor, with L for arrays too. */
    static char letter(Class<?> type) {
        return !type.isPrimitive() ? 'L' : type == long.class ? 'J' : type == boolean.class ? 'Z'
                : Character.toUpperCase(type.getName().charAt(0));
    }

    static String descriptor(Class<?> type) {
        String name = type.getName().replace('.', '/');
        return type.isArray() ? name : type.isPrimitive() ? String.valueOf(letter(type)) : "L" + name + ";";
    }

    static String descriptor(Class<?>[] parameters, Class<?> result) {
        StringBuilder text = new StringBuilder("(");
        for (Class<?> parameter : parameters) {
            text.append(descriptor(parameter));
        }
        return text.append(')').append(descriptor(result)).toString();
    }

    static String text(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    /** Without the frames that join a pipeline's lambdas. */
    static StackTraceElement[] stack(ByteBuffer in) {
        StackTraceElement[] frames = new StackTraceElement[in.getInt()];
        int kept = 0;
        for (int i = 0; i < frames.length; i++) {
            String type = text(in).replace('/', '.');
            String method = text(in);
            String file = text(in);
            frames[kept] = new StackTraceElement(type, method, file.isEmpty() ? null : file, in.getInt());
            kept += type.startsWith("ferrule.internal.") ? 0 : 1;
        }
        return Arrays.copyOf(frames, kept);
    }
}
