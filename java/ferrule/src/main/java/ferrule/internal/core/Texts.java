package ferrule.internal.core;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Text for C: line ends, and C strings in byte arrays; {@link Strings} has those in native memory. */
public final class Texts {
    private Texts() {
    }

    public static String ofCString(byte[] bytes) {
        return new String(bytes, 0, cStringLength(bytes), StandardCharsets.UTF_8);
    }

    /** The index of the first NUL, or the length if there is none. */
    public static int cStringLength(byte[] bytes) {
        int length = 0;
        while (length < bytes.length && bytes[length] != 0) {
            length++;
        }
        return length;
    }

    /** Fills the first {@code capacity} bytes with as much of the text as fits before a NUL. */
    public static void toCString(String text, byte[] into, int capacity) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        Arrays.fill(into, 0, capacity, (byte) 0);
        System.arraycopy(bytes, 0, into, 0, Math.max(0, Math.min(bytes.length, capacity - 1)));
    }

    /** NVIDIA's compilers take a CR alone for a space, so that the first comment would swallow such a file. */
    public static String withLineFeeds(String text) {
        return text.indexOf('\r') < 0 ? text : text.replaceAll("\r(?!\r*\n)", "\n");
    }
}
