package ferrule.internal.system.binary;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The file header and segments of an ELF file. Like the system's loader, it ignores sections. */
final class ElfFile extends Binary {
    private static final int ET_REL = 1;
    private static final int ET_EXEC = 2;
    private static final int ET_DYN = 3;
    private static final int PT_LOAD = 1;
    private static final int PT_DYNAMIC = 2;
    /** Real libraries have about ten. */
    private static final int MAX_SEGMENTS = 256;

    final Bytes bytes;
    /** The size of an address. */
    final int word;
    long dynamicOffset;
    long dynamicSize;

    /** Address, file offset and size of each loaded segment. */
    private final List<long[]> segments = new ArrayList<>();

    private ElfFile(Bytes bytes) throws IOException {
        this.bytes = bytes;
        int elfClass = bytes.u8(4);
        int encoding = bytes.u8(5);
        if (elfClass < 1 || elfClass > 2 || encoding < 1 || encoding > 2) {
            throw MalformedException.because("its ELF header is damaged");
        }
        bytes.bigEndian = encoding == 2;
        word = 4 * elfClass;
        bits = 8 * word;
        arch = archOf(bytes.u16(18));
        int type = bytes.u16(16);
        if (type == ET_DYN || type == ET_EXEC) {
            readSegments();
            kind = type == ET_EXEC ? "a program" : dynamicSize > 0 ? LIBRARY : "an ELF file without a dynamic segment";
        } else {
            kind = type == ET_REL ? "an object file that has yet to be linked" : "an ELF file of type " + type;
        }
    }

    /** Returns the supertype so that verifying {@link Binary} does not load this class. */
    static Binary read(Bytes bytes) throws IOException {
        return new ElfFile(bytes);
    }

    @Override
    public boolean isWindows() {
        return false;
    }

    @Override
    Linkage linkage() throws IOException {
        return new ElfDynamic(this).read();
    }

    long word(long offset) throws IOException {
        return bytes.unsigned(offset, word);
    }

    long offsetOf(long address) throws IOException {
        for (long[] segment : segments) {
            if (address >= segment[0] && address - segment[0] < segment[2]) {
                return segment[1] + address - segment[0];
            }
        }
        throw MalformedException.because("its dynamic segment points outside the file");
    }

    private void readSegments() throws IOException {
        long table = word(24 + word);
        int entrySize = bytes.u16(30 + 3 * word);
        int count = bytes.u16(32 + 3 * word);
        if (entrySize != 8 + 6 * word || count > MAX_SEGMENTS) {
            throw MalformedException.because("its ELF header is damaged");
        }
        long end = 0;
        for (int i = 0; i < count; i++) {
            long entry = table + (long) i * entrySize;
            long type = bytes.u32(entry);
            long offset = word(entry + word);
            long size = word(entry + 4L * word);
            if (type == PT_LOAD) {
                if ((offset | size | offset + size) < 0) {
                    throw MalformedException.because("its headers are damaged");
                }
                segments.add(new long[] {word(entry + 2L * word), offset, size});
                end = Math.max(end, offset + size);
            } else if (type == PT_DYNAMIC) {
                dynamicOffset = offset;
                dynamicSize = size;
            }
        }
        bytes.requireRange(0, end);
    }

    private String archOf(int machine) {
        switch (machine) {
            case 3:
                return "x86";
            case 21:
                return bytes.bigEndian ? "ppc64" : "ppc64le";
            case 22:
                return "s390";
            case 40:
                return "arm";
            case 62:
                return "x86_64";
            case 183:
                return "aarch64";
            case 190:
                return "an NVIDIA GPU";
            case 243:
                return "riscv" + bits;
            default:
                return "ELF machine " + machine;
        }
    }
}
