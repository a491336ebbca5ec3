package ferrule.internal.core;

import java.nio.charset.StandardCharsets;

/** C strings in native memory, in UTF-8. */
public final class Strings {
    private Strings() {
    }

    /** Null lowers to 0. A NUL may only end the text, since C would silently drop what follows it. */
    public static long lower(Frame frame, String text, String name) {
        if (text == null) {
            return 0;
        }
        int nul = text.indexOf('\0');
        if (Check.ENABLED && nul >= 0 && !text.substring(nul).trim().isEmpty()) {
            throw Check.wrong(frame.function(), name, "has a NUL character at index " + nul);
        }
        return lowerBytes(frame, text.getBytes(StandardCharsets.UTF_8));
    }

    /** Copies the bytes and adds a NUL. */
    public static long lowerBytes(Frame frame, byte[] bytes) {
        long at = frame.allocate(bytes.length + 1L);
        NativeMemory.fromArray(at, bytes, 0, bytes.length);
        return at;
    }

    public static long lowerAll(Frame frame, String[] texts, String name, long count) {
        if (!frame.holds(texts, name, count)) {
            return 0;
        }
        long at = frame.allocate(count * Abi.WORD);
        for (int i = 0; i < count; i++) {
            frame.putWord(at + (long) i * Abi.WORD, lower(frame, frame.element(texts, name, i), name));
        }
        return at;
    }

    /** Room for a text of {@code capacity} bytes that goes to index 0 of {@code result}. */
    public static long buffer(Frame frame, String[] result, String name, long capacity) {
        Check.length(result.length, 1, frame.function(), name);
        if (capacity < 0) {
            throw Check.wrong(frame.function(), name, "is used with the negative length " + capacity);
        }
        return frame.allocate(Check.plus(capacity, 1));
    }

    /** 0 reads as null. */
    public static String read(long address) {
        return address == 0 ? null : read(address, NativeMemory.stringLength(address));
    }

    public static String read(long address, long bytes) {
        return Texts.ofCString(NativeMemory.bytesAt(address, Math.toIntExact(bytes)));
    }
}
