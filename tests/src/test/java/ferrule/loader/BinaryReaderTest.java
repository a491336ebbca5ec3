package ferrule.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ferrule.internal.system.binary.Binary;
import ferrule.internal.system.binary.Linkage;
import ferrule.internal.system.binary.LinkerCache;
import ferrule.internal.system.binary.MalformedException;
import ferrule.testing.Child;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Seeded properties of the ELF, PE and cache readers, on what real linkers write. */
@OnLinuxHost
@Timeout(120)
class BinaryReaderTest {
    private static final long SEED = 20_240_601;

    @TempDir
    static Path dir;
    private static final List<Path> SAMPLES = new ArrayList<>();

    private final Random random = new Random(SEED);

    @BeforeAll
    static void buildSamples() throws Exception {
        String versions = "-Wl,--version-script=" + Libraries.write(dir.resolve("versions"), "V_1 { f; };");
        String compact = "-Wl,-z,noseparate-code,-z,norelro,-s";
        String source = "int puts(const char *); int f(void) { return puts(0); }";
        SAMPLES.add(Libraries.elf(dir.resolve("a64.so"), source, "-lc", versions, compact));
        SAMPLES.add(Libraries.elf(dir.resolve("a32.so"), source, "-m32", "-Wl,--hash-style=sysv", compact));
        for (int bits : new int[] {64, 32}) {
            Path helper = Libraries.dll(dir.resolve("helper.dll"), bits, "g", null, null);
            SAMPLES.add(Libraries.dll(dir.resolve("a" + bits + ".dll"), bits, "f", "g", helper));
        }
    }

    private Set<String> names(String prefix) {
        Set<String> names = new TreeSet<>();
        for (int i = random.nextInt(4) == 0 ? 0 : random.nextInt(60); i > 0; i--) {
            names.add(prefix + Long.toHexString(random.nextLong() >>> random.nextInt(60)));
        }
        return names;
    }

    @Test
    void theSymbolsThatWentIntoAnElfLibraryComeOut() throws Exception {
        for (int round = 0; round < 16; round++) {
            Set<String> exports = names("e");
            Set<String> imports = names("i");
            StringBuilder source = new StringBuilder();
            exports.forEach(name -> source.append("void ").append(name).append("(void) {}\n"));
            imports.forEach(name -> source.append("extern int ").append(name).append("; static int *p").append(name)
                    .append(" __attribute__((used)) = &").append(name).append(";\n"));
            int bits = round % 2 == 0 ? 64 : 32;
            File file = Libraries.elf(dir.resolve("lib" + round + ".so"), source.toString(), "-m" + bits,
                    "-Wl,--hash-style=" + (round % 4 < 2 ? "gnu" : "sysv")).toFile();
            Linkage linkage = Binary.readLinkage(file);
            assertEquals(bits, Binary.readHeaders(file).bits());
            assertEquals(file.getName(), linkage.soname());
            assertEquals(exports, linkage.exports(), "round " + round);
            assertEquals(imports, linkage.importsFrom(Linkage.ANY_LIBRARY), "round " + round);
        }
    }

    @Test
    void anElfLibraryThatExportsNothingStillShowsItsImports() throws Exception {
        Path file = Libraries.elf(dir.resolve("silent.so"), "extern int a, b; int c(void);"
                + "__attribute__((used)) static int f(void) { return a + b + c(); }", "-Wl,--hash-style=gnu");
        assertEquals(new TreeSet<>(Arrays.asList("a", "b", "c")),
                Binary.readLinkage(file.toFile()).importsFrom(Linkage.ANY_LIBRARY));
    }

    @Test
    void symbolVersions() throws Exception {
        Linkage linkage = Binary.readLinkage(SAMPLES.get(0).toFile());
        assertEquals(Collections.singleton("V_1"), linkage.definedVersions());
        assertEquals(Collections.singletonMap("libc.so.6", Collections.singleton("GLIBC_2.2.5")),
                linkage.neededVersions());
    }

    @Test
    void importsAndExportsOfDlls() throws Exception {
        for (String arch : new String[] {"x86_64", "x86"}) {
            File file = dir.resolve(arch.equals("x86") ? "a32.dll" : "a64.dll").toFile();
            Linkage linkage = Binary.readLinkage(file);
            assertEquals(arch, Binary.readHeaders(file).arch());
            assertEquals(Collections.singletonList("helper.dll"), linkage.needed());
            assertEquals(Collections.singleton("g"), linkage.importsFrom("helper.dll"));
            assertEquals(new TreeSet<>(Arrays.asList("#1", "f")), linkage.exports());
        }
    }

    @Test
    void aFileCutInsideItsMappedPartIsTruncated() throws Exception {
        for (Path sample : SAMPLES) {
            byte[] bytes = Files.readAllBytes(sample);
            // The second half of these small ELF files is the section table, which no loader needs.
            int mapped = sample.toString().endsWith(".dll") ? bytes.length : bytes.length / 2;
            for (int round = 0; round < 200; round++) {
                int length = 4 + random.nextInt(mapped - 4);
                File cut = Files.write(dir.resolve("cut"), Arrays.copyOf(bytes, length)).toFile();
                String where = sample + " cut to " + length;
                assertTrue(assertThrows(MalformedException.class, () -> Binary.readHeaders(cut), where).isTruncated(),
                        where);
            }
        }
    }

    @Test
    void aDamagedFileIsReadOrCalledMalformed() throws Exception {
        for (Path sample : SAMPLES) {
            byte[] original = Files.readAllBytes(sample);
            int refused = 0;
            int rounds = 1500;
            for (int round = 0; round < rounds; round++) {
                try {
                    Binary.readLinkage(Files.write(dir.resolve("damaged"), damage(original)).toFile());
                } catch (MalformedException e) {
                    refused++;
                }
            }
            assertTrue(refused > rounds / 20 && refused < rounds, sample + ": " + refused + " were refused");
        }
    }

    @Test
    void theCacheAgreesWithLdconfigAndSurvivesDamage() throws Exception {
        File cache = new File("/etc/ld.so.cache");
        String[] listing = Child.tool(dir, "/sbin/ldconfig", "-p").split("\n");
        for (int round = 0; round < 100; round++) {
            String line = listing[1 + random.nextInt(listing.length - 2)].trim();
            List<File> found = LinkerCache.find(cache, line.substring(0, line.indexOf(' ')));
            assertEquals(!line.contains("hwcap"), found.contains(new File(line.split(" => ")[1])), line);
        }
        byte[] original = Files.readAllBytes(Paths.get(cache.getPath()));
        for (int round = 0; round < 300; round++) {
            byte[] damaged = Arrays.copyOf(damage(original), round % 2 == 0 ? original.length : random.nextInt(2000));
            File file = Files.write(dir.resolve("cache"), damaged).toFile();
            LinkerCache.find(file, "libc.so.6");
            assertEquals(Collections.emptyList(), LinkerCache.find(file, "libnowhere.so"));
        }
    }

    /** Overwrites a few fields with the values that break careless arithmetic. */
    private byte[] damage(byte[] original) {
        byte[] bytes = original.clone();
        for (int edits = 1 + random.nextInt(8); edits > 0; edits--) {
            int size = 1 << random.nextInt(4);
            int at = random.nextInt(Math.min(bytes.length, 4096) / size) * size;
            long signBit = 1L << 8 * size - 1;
            long[] values = {0, -1, signBit, signBit - 1, random.nextLong(), random.nextInt(4096)};
            long value = values[random.nextInt(values.length)];
            for (int i = 0; i < size; i++) {
                bytes[at + i] = (byte) (value >> 8 * i);
            }
        }
        return bytes;
    }
}
