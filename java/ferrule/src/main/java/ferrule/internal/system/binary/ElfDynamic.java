package ferrule.internal.system.binary;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the dynamic segment of an ELF file and the tables that it points at. */
final class ElfDynamic {
    private static final long DT_NULL = 0;
    private static final long DT_NEEDED = 1;
    private static final long DT_PLTRELSZ = 2;
    private static final long DT_HASH = 4;
    private static final long DT_STRTAB = 5;
    private static final long DT_SYMTAB = 6;
    private static final long DT_RELA = 7;
    private static final long DT_RELASZ = 8;
    private static final long DT_SONAME = 14;
    private static final long DT_RPATH = 15;
    private static final long DT_REL = 17;
    private static final long DT_RELSZ = 18;
    private static final long DT_PLTREL = 20;
    private static final long DT_JMPREL = 23;
    private static final long DT_RUNPATH = 29;
    private static final long DT_GNU_HASH = 0x6ffffef5;
    private static final long DT_FLAGS_1 = 0x6ffffffb;
    private static final long DT_VERDEF = 0x6ffffffc;
    private static final long DT_VERNEED = 0x6ffffffe;
    private static final long DT_FILTER = 0x7fffffff;
    private static final long DF_1_PIE = 0x08000000;
    private static final int STB_LOCAL = 0;
    private static final int STB_GLOBAL = 1;
    private static final int VER_FLG_BASE = 1;
    private static final int VER_FLG_WEAK = 2;
    private static final int MAX_ENTRIES = 4096;

    private final ElfFile elf;
    private final Bytes bytes;
    private final Linkage linkage = new Linkage();
    private final Map<Long, Long> tags = new HashMap<>();
    private long strings;

    ElfDynamic(ElfFile elf) {
        this.elf = elf;
        this.bytes = elf.bytes;
    }

    Linkage read() throws IOException {
        List<Long> needed = new ArrayList<>();
        for (long i = 0; i < Math.min(elf.dynamicSize / (2 * elf.word), MAX_ENTRIES); i++) {
            long entry = elf.dynamicOffset + 2 * i * elf.word;
            long tag = elf.word(entry);
            if (tag == DT_NULL) {
                break;
            }
            tags.put(tag, elf.word(entry + elf.word));
            if (tag == DT_NEEDED || tag == DT_FILTER) {
                needed.add(tags.get(tag));
            }
        }
        strings = table(DT_STRTAB);
        for (long name : needed) {
            linkage.needed.add(bytes.string(strings + name));
        }
        linkage.soname = optionalString(DT_SONAME);
        linkage.rPath = optionalString(DT_RPATH);
        linkage.runPath = optionalString(DT_RUNPATH);
        linkage.program = (tags.getOrDefault(DT_FLAGS_1, 0L) & DF_1_PIE) != 0;
        readSymbols();
        if (tags.containsKey(DT_VERNEED)) {
            readNeededVersions();
        }
        if (tags.containsKey(DT_VERDEF)) {
            readDefinedVersions();
        }
        return linkage;
    }

    private void readSymbols() throws IOException {
        Set<String> undefined = new HashSet<>();
        linkage.imports.put(Linkage.ANY_LIBRARY, undefined);
        boolean wide = elf.word == 8;
        long table = table(DT_SYMTAB);
        long count = symbolCount();
        for (long i = 1; i < count; i++) {
            long symbol = table + i * (wide ? 24 : 16);
            int binding = bytes.u8(symbol + (wide ? 4 : 12)) >> 4;
            boolean defined = bytes.u16(symbol + (wide ? 6 : 14)) != 0;
            if (defined ? binding != STB_LOCAL : binding == STB_GLOBAL) {
                (defined ? linkage.exports : undefined).add(nameAt(symbol));
            }
        }
    }

    /** Only the hash tables tell how many symbols there are. */
    private long symbolCount() throws IOException {
        if (!tags.containsKey(DT_GNU_HASH)) {
            return bytes.u32(table(DT_HASH) + 4);
        }
        long hash = table(DT_GNU_HASH);
        long bucketCount = bytes.u32(hash);
        long firstHashed = bytes.u32(hash + 4);
        long buckets = hash + 16 + bytes.u32(hash + 8) * elf.word;
        long last = 0;
        for (long i = 0; i < bucketCount; i++) {
            last = Math.max(last, bytes.u32(buckets + 4 * i));
        }
        if (last < firstHashed) {
            // Nothing is exported, and then GNU ld writes a table that does not count the imports either.
            boolean pltHasAddends = tags.getOrDefault(DT_PLTREL, DT_REL) == DT_RELA;
            return 1 + Math.max(lastRelocatedSymbol(DT_JMPREL, DT_PLTRELSZ, pltHasAddends), Math.max(
                    lastRelocatedSymbol(DT_RELA, DT_RELASZ, true), lastRelocatedSymbol(DT_REL, DT_RELSZ, false)));
        }
        // The lowest bit marks the end of a bucket's chain.
        while ((bytes.u32(buckets + 4 * (bucketCount + last - firstHashed)) & 1) == 0) {
            last++;
        }
        return last + 1;
    }

    private long lastRelocatedSymbol(long tableTag, long sizeTag, boolean hasAddends) throws IOException {
        long last = 0;
        for (long at = 0; at < tags.getOrDefault(sizeTag, 0L); at += (hasAddends ? 3 : 2) * elf.word) {
            last = Math.max(last, elf.word(table(tableTag) + at + elf.word) >>> (elf.word == 8 ? 32 : 8));
        }
        return last;
    }

    private void readNeededVersions() throws IOException {
        for (long library : chain(table(DT_VERNEED), 12)) {
            Set<String> versions = linkage.neededVersions.computeIfAbsent(nameAt(library + 4), n -> new HashSet<>());
            for (long version : chain(library + bytes.u32(library + 8), 12)) {
                if ((bytes.u16(version + 4) & VER_FLG_WEAK) == 0) {
                    versions.add(nameAt(version + 8));
                }
            }
        }
    }

    private void readDefinedVersions() throws IOException {
        for (long version : chain(table(DT_VERDEF), 16)) {
            if ((bytes.u16(version + 2) & VER_FLG_BASE) == 0) {
                linkage.definedVersions.add(nameAt(version + bytes.u32(version + 12)));
            }
        }
    }

    /** Returns the offsets of records that each hold the distance to the next, or 0 in the last. */
    private List<Long> chain(long first, int distanceField) throws IOException {
        List<Long> records = new ArrayList<>();
        long record = first;
        long distance;
        do {
            records.add(record);
            distance = bytes.u32(record + distanceField);
            record += distance;
        } while (distance != 0 && records.size() < MAX_ENTRIES);
        return records;
    }

    private String nameAt(long field) throws IOException {
        return bytes.string(strings + bytes.u32(field));
    }

    private String optionalString(long tag) throws IOException {
        return tags.containsKey(tag) ? bytes.string(strings + tags.get(tag)) : null;
    }

    private long table(long tag) throws IOException {
        if (!tags.containsKey(tag)) {
            throw MalformedException.because("its dynamic segment lacks a table that it needs");
        }
        return elf.offsetOf(tags.get(tag));
    }
}
