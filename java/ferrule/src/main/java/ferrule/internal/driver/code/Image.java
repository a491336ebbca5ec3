package ferrule.internal.driver.code;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.core.Texts;
import ferrule.internal.memory.HostPointers;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import jcuda.Pointer;

/**
 * A module's code, made fit for the driver, which takes no length: PTX gets its closing NUL, and a binary must be as
 * long as its headers say.
 */
public final class Image {
    private static final byte ELF_START = 0x7F;

    /** Null for memory of unknown extent, which is passed as it is. */
    private final byte[] bytes;
    private final long address;
    private final boolean isText;

    private Image(byte[] bytes, long address, boolean isText) {
        this.bytes = bytes;
        this.address = address;
        this.isText = isText;
    }

    public static Image of(String ptx, String function, String name) {
        return of(Check.required(ptx, function, name).getBytes(StandardCharsets.UTF_8), function, name);
    }

    public static Image of(byte[] content, String function, String name) {
        if (!BinaryHeaders.isBinary(Check.required(content, function, name))) {
            return new Image(asciiText(content), 0, true);
        }
        long needed = BinaryHeaders.describedBytes(content);
        if (Check.ENABLED && (needed < 0 || needed > content.length)) {
            throw Check.wrong(function, name, "is cut short: its headers describe " + Long.toUnsignedString(needed)
                    + " bytes, but it has " + content.length);
        }
        return new Image(content, 0, false);
    }

    static Image of(Pointer pointer, String function, String name) {
        long size = HostPointers.remaining(Check.required(pointer, function, name));
        try (Frame frame = Frame.open(function)) {
            HostPointers.refuseDeviceMemory(frame, pointer, name);
            if (size < 0 || size >= Integer.MAX_VALUE) {
                return new Image(null, HostPointers.unmoving(frame, pointer, name, 1), false);
            }
            return of(NativeMemory.bytesAt(HostPointers.source(frame, pointer, name, size), (int) size), function,
                    name);
        }
    }

    /** Without a byte order mark or CR line ends. The driver refuses bytes above 127 even in comments. */
    private static byte[] asciiText(byte[] content) {
        boolean marked = content.length >= 3 && content[0] == (byte) 0xEF && content[1] == (byte) 0xBB
                && content[2] == (byte) 0xBF;
        byte[] text = Arrays.copyOfRange(content, marked ? 3 : 0, Texts.cStringLength(content));
        for (int i = 0; i < text.length; i++) {
            text[i] = text[i] < 0 ? (byte) '?' : text[i];
        }
        return Texts.withLineFeeds(new String(text, StandardCharsets.US_ASCII)).getBytes(StandardCharsets.US_ASCII);
    }

    public long lower(Frame frame) {
        return bytes == null ? address : Strings.lowerBytes(frame, bytes);
    }

    /** Of an image made from bytes; for PTX, with the closing NUL. */
    public long size() {
        return bytes.length + (isText ? 1 : 0);
    }

    /** The PTX, or null for a binary. */
    public String text() {
        return isText ? new String(bytes, StandardCharsets.US_ASCII) : null;
    }

    /** Whether loading it may run the compiler. A cubin is machine code. */
    boolean mayNeedCompiling() {
        return bytes == null || isText || bytes[0] != ELF_START;
    }
}
