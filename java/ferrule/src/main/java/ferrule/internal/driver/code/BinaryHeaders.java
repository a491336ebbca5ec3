package ferrule.internal.driver.code;

import ferrule.internal.core.Check;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Recognises cubins and fat binaries, and reads from their headers how long they are. */
final class BinaryHeaders {
    private static final int ELF = 0x464C457F;
    private static final int FAT_BINARY = 0xBA55ED50;
    private static final int FAT_BINARY_WRAPPER = 0x466243B1;
    private static final int ELF_HEADER_BYTES = 64;
    private static final int ELF_SECTION_BYTES = 64;
    private static final int ELF_SECTION_WITHOUT_DATA = 8;
    private static final int FAT_HEADER_BYTES = 16;

    private BinaryHeaders() {
    }

    static boolean isBinary(byte[] content) {
        int magic = magic(littleEndian(content));
        return magic == FAT_BINARY || magic == FAT_BINARY_WRAPPER || (magic & 0xFF) == (ELF & 0xFF);
    }

    /** 0 if the format gives no length; negative if a size in it is past the largest long. */
    static long describedBytes(byte[] content) {
        ByteBuffer buffer = littleEndian(content);
        int magic = magic(buffer);
        return magic == ELF ? elfBytes(buffer) : magic == FAT_BINARY ? fatBytes(buffer) : 0;
    }

    private static ByteBuffer littleEndian(byte[] content) {
        return ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static int magic(ByteBuffer buffer) {
        return buffer.capacity() < 4 ? 0 : buffer.getInt(0);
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
}
