package ferrule.internal.driver;

import ferrule.internal.core.Check;
import ferrule.internal.core.Frame;
import ferrule.internal.core.HostPointers;
import ferrule.internal.core.NativeMemory;
import ferrule.internal.core.Strings;
import ferrule.internal.core.Texts;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import jcuda.Pointer;

/**
 * A module's code, made fit for the driver, which takes no length: PTX gets its closing NUL, and a binary must be as
 * long as its headers say.
 */
public final class Image {
    private static final int ELF = 0x464C457F;
    private static final int FAT_BINARY = 0xBA55ED50;
    private static final int FAT_BINARY_WRAPPER = 0x466243B1;
    private static final int ELF_HEADER_BYTES = 64;
    private static final int ELF_SECTION_BYTES = 64;
    private static final int ELF_SECTION_WITHOUT_DATA = 8;
    private static final int FAT_HEADER_BYTES = 16;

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
        ByteBuffer buffer = ByteBuffer.wrap(Check.required(content, function, name)).order(ByteOrder.LITTLE_ENDIAN);
        int magic = content.length < 4 ? 0 : buffer.getInt(0);
        if (magic != FAT_BINARY && magic != FAT_BINARY_WRAPPER && (magic & 0xFF) != (ELF & 0xFF)) {
            return new Image(asciiText(content), 0, true);
        }
        long needed = magic == ELF ? elfBytes(buffer) : magic == FAT_BINARY ? fatBytes(buffer) : 0;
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

    /** Drops a byte order mark. The driver refuses other bytes above 127 even in comments, so they become '?'. */
    private static byte[] asciiText(byte[] content) {
        boolean marked = content.length >= 3 && content[0] == (byte) 0xEF && content[1] == (byte) 0xBB
                && content[2] == (byte) 0xBF;
        byte[] text = Arrays.copyOfRange(content, marked ? 3 : 0, Texts.cStringLength(content));
        for (int i = 0; i < text.length; i++) {
            text[i] = text[i] < 0 ? (byte) '?' : text[i];
        }
        return text;
    }

    private static long fatBytes(ByteBuffer fat) {
        return fat.capacity() < FAT_HEADER_BYTES ? FAT_HEADER_BYTES : Check.plus(fat.getChar(6), fat.getLong(8));
    }

    /** Cubins are 64-bit ELF; the tables lie at the end, so they are what a cut removes. */
    private static long elfBytes(ByteBuffer elf) {
        if (elf.capacity() < ELF_HEADER_BYTES || elf.get(4) != 2) {
            return ELF_HEADER_BYTES;
        }
        long sections = elf.getLong(0x28);
        long programEnd = Check.plus(elf.getLong(0x20), (long) elf.getChar(0x36) * elf.getChar(0x38));
        long sectionsEnd = Check.plus(sections, (long) ELF_SECTION_BYTES * elf.getChar(0x3C));
        long end = (programEnd | sectionsEnd) < 0 ? -1 : Math.max(programEnd, sectionsEnd);
        for (long at = sections; at < sectionsEnd && end >= 0 && end <= elf.capacity(); at += ELF_SECTION_BYTES) {
            // NVIDIA's own section types include some that only reserve device memory.
            int type = elf.getInt((int) at + 4);
            if (type > 0 && type < ELF_SECTION_WITHOUT_DATA) {
                long sectionEnd = Check.plus(elf.getLong((int) at + 0x18), elf.getLong((int) at + 0x20));
                end = sectionEnd < 0 ? -1 : Math.max(end, sectionEnd);
            }
        }
        return end;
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
}
