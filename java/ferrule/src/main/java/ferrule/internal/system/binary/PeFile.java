package ferrule.internal.system.binary;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A Windows DLL or program. */
final class PeFile extends Binary {
    private static final int SIGNATURE = 0x4550;
    private static final int PE32 = 0x10b;
    private static final int PE32_PLUS = 0x20b;
    private static final int IMAGE_FILE_DLL = 0x2000;
    private static final int EXPORT_TABLE = 0;
    private static final int IMPORT_TABLE = 1;
    private static final int MAX_SECTIONS = 96;
    private static final int MAX_LIBRARIES = 4096;
    /** An ordinal has 16 bits. */
    private static final int MAX_SYMBOLS = 1 << 16;

    private final Bytes bytes;
    private final long directories;
    /** Address, file offset and size of each section. */
    private final List<long[]> sections = new ArrayList<>();

    private PeFile(Bytes bytes) throws IOException {
        this.bytes = bytes;
        long header = bytes.u32(0x3c);
        if (bytes.u32(header) != SIGNATURE) {
            throw MalformedException.because("it has a DOS header but no PE header");
        }
        long optional = header + 24;
        int magic = bytes.u16(optional);
        int count = bytes.u16(header + 6);
        if (magic != PE32 && magic != PE32_PLUS || count > MAX_SECTIONS) {
            throw MalformedException.because("its PE header is damaged");
        }
        bits = magic == PE32 ? 32 : 64;
        arch = archOf(bytes.u16(header + 4));
        kind = (bytes.u16(header + 22) & IMAGE_FILE_DLL) != 0 ? LIBRARY : "a program";
        directories = optional + (magic == PE32 ? 96 : 112);
        long table = optional + bytes.u16(header + 20);
        long end = 0;
        for (int i = 0; i < count; i++) {
            long section = table + 40L * i;
            long size = bytes.u32(section + 16);
            long offset = bytes.u32(section + 20);
            sections.add(new long[] {bytes.u32(section + 12), offset, size});
            end = size == 0 ? end : Math.max(end, offset + size);
        }
        bytes.requireRange(0, end);
    }

    /** Returns the supertype so that verifying {@link Binary} does not load this class. */
    static Binary read(Bytes bytes) throws IOException {
        return new PeFile(bytes);
    }

    @Override
    public boolean isWindows() {
        return true;
    }

    @Override
    Linkage linkage() throws IOException {
        Linkage linkage = new Linkage();
        if (directory(IMPORT_TABLE) != 0) {
            readImports(offsetOf(directory(IMPORT_TABLE)), linkage);
        }
        if (directory(EXPORT_TABLE) != 0) {
            readExports(offsetOf(directory(EXPORT_TABLE)), linkage.exports);
        }
        return linkage;
    }

    private void readImports(long table, Linkage linkage) throws IOException {
        int word = bits / 8;
        for (long entry = table; bytes.u32(entry + 12) != 0 && linkage.needed.size() < MAX_LIBRARIES; entry += 20) {
            String library = stringAt(bytes.u32(entry + 12));
            linkage.needed.add(library);
            Set<String> symbols = linkage.imports.computeIfAbsent(library, name -> new HashSet<>());
            // Some linkers leave out the lookup table, and the address table has the same content on disk.
            long thunks = offsetOf(bytes.u32(entry) != 0 ? bytes.u32(entry) : bytes.u32(entry + 16));
            for (long i = 0; i < MAX_SYMBOLS; i++) {
                long thunk = bytes.unsigned(thunks + i * word, word);
                if (thunk == 0) {
                    break;
                }
                boolean byOrdinal = thunk >>> (bits - 1) != 0;
                symbols.add(byOrdinal ? "#" + (thunk & 0xffff) : stringAt(thunk + 2));
            }
        }
    }

    private void readExports(long table, Set<String> exports) throws IOException {
        long firstOrdinal = bytes.u32(table + 16);
        for (long i = 0; i < Math.min(bytes.u32(table + 20), MAX_SYMBOLS); i++) {
            if (bytes.u32(offsetOf(bytes.u32(table + 28) + 4 * i)) != 0) {
                exports.add("#" + (firstOrdinal + i));
            }
        }
        for (long i = 0; i < Math.min(bytes.u32(table + 24), MAX_SYMBOLS); i++) {
            exports.add(stringAt(bytes.u32(offsetOf(bytes.u32(table + 32) + 4 * i))));
        }
    }

    private long directory(int index) throws IOException {
        return index < bytes.u32(directories - 4) ? bytes.u32(directories + 8L * index) : 0;
    }

    private String stringAt(long address) throws IOException {
        return bytes.string(offsetOf(address));
    }

    private long offsetOf(long address) throws IOException {
        for (long[] section : sections) {
            if (address >= section[0] && address - section[0] < section[2]) {
                return section[1] + address - section[0];
            }
        }
        throw MalformedException.because("its import or export table points outside the file");
    }

    private static String archOf(int machine) {
        switch (machine) {
            case 0x14c:
                return "x86";
            case 0x1c4:
                return "arm";
            case 0x8664:
                return "x86_64";
            case 0xaa64:
                return "aarch64";
            default:
                return "PE machine 0x" + Integer.toHexString(machine);
        }
    }
}
