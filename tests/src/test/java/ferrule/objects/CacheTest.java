package ferrule.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;

import ferrule.Device;
import ferrule.Program;
import ferrule.Source;
import ferrule.testing.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest extends OnDevice {
    private static final String SIZE = "ferrule.cache.mib";
    private static final String ANSWER = "extern \"C\" __global__ void answer(int *out) { *out = VALUE; }\n";

    @TempDir
    Path folder;
    private Path cache;

    @BeforeEach
    void useEmptyCache() {
        cache = folder.resolve("new folder/cache");
        System.setProperty(CACHE, cache.toString());
    }

    @AfterEach
    void restoreSize() {
        System.clearProperty(SIZE);
    }

    private static Source valued(int value) {
        return Source.of(ANSWER).options("-DVALUE=" + value);
    }

    private void assertCompiles(boolean fromCache, int value, Source source) {
        try (Program program = gpu.compile(source)) {
            assertEquals(value, answer(gpu, program));
            assertEquals(fromCache, program.isFromCache(), "from the cache");
        }
    }

    private void assertMissThenHit(int value, Source source) {
        assertCompiles(false, value, source);
        assertCompiles(true, value, source);
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), text.getBytes(UTF_8));
    }

    @Test
    void eachInputIsPartOfTheKey() {
        assertMissThenHit(1, valued(1));
        assertMissThenHit(2, valued(2));
        assertMissThenHit(2, valued(2).instantiate("answer"));
        assertMissThenHit(2, Source.of("other.cu", ANSWER).options("-DVALUE=2"));
        Source including = Source.of("#include <v.h>\n" + ANSWER);
        assertMissThenHit(3, including.header("v.h", "#define VALUE 3"));
        assertMissThenHit(4, including.header("v.h", "#define VALUE 4"));
    }

    @Test
    void headersOnDiskArePartOfTheKey() throws IOException {
        write("second/lib/outer.h", "#pragma once\n#  /* inner */ include \"../lib/inner.h\"\n#include <base.h>\n");
        write("second/lib/inner.h", "#pragma once\n#include \"../lib/outer.h\"\n#define VALUE BASE + 1 + PRE\n");
        write("second/base.h", "#define BASE 10");
        write("pre.h", "#if __has_include(<optional.h>)\n#define PRE 100\n#else\n#define PRE 0\n#endif\n");
        Source source = Source.of("#include <lib/outer.h>\n" + ANSWER).options("-I" + folder.resolve("first"))
                .includePath(folder.resolve("second")).options("--pre-include=" + folder.resolve("pre.h"));
        assertMissThenHit(11, source);
        write("second/lib/inner.h", "#pragma once\n#include \"../lib/outer.h\"\n#define VALUE BASE + 2 + PRE\n");
        assertMissThenHit(12, source);
        write("first/base.h", "#define BASE 20");
        assertMissThenHit(22, source);
        write("first/optional.h", "");
        assertMissThenHit(122, source);
    }

    @Test
    void whatNoKeyCanCoverIsNotCached() throws IOException {
        write("v.h", "#define VALUE 1");
        Source computed = Source.of("#define NAME <v.h>\n#include NAME\n" + ANSWER).includePath(folder);
        assertCompiles(false, 1, computed);
        write("v.h", "#define VALUE 2");
        assertCompiles(false, 2, computed);
        assertCompiles(false, 9, Source.of("#define VALUE sizeof(__TIME__)\n" + ANSWER));
        assertCompiles(false, 9, Source.of(ANSWER).options("-DVALUE=sizeof(__TIME__)"));
        assertFalse(Files.exists(cache));
    }

    @Test
    void aDamagedEntryIsCompiledAgain() throws IOException {
        assertCompiles(false, 1, valued(1));
        Path entry = cache.toFile().listFiles()[0].toPath();
        byte[] sound = Files.readAllBytes(entry);
        byte[] flipped = sound.clone();
        flipped[sound.length / 2] ^= 1;
        for (byte[] damaged : Arrays.asList(new byte[0], Arrays.copyOf(sound, sound.length - 1), flipped)) {
            Files.write(entry, damaged);
            assertMissThenHit(1, valued(1));
        }
    }

    @Test
    void theLeastRecentlyUsedEntriesGoAndOtherFilesStay() throws IOException {
        System.setProperty(SIZE, "1");
        assertCompiles(false, 1, valued(1));
        File used = cache.toFile().listFiles()[0];
        assertTrue(used.setLastModified(1000));
        String digits = String.join("", Collections.nCopies(63, "0"));
        String[] names = {digits + "a.program", digits + "b.program", digits + "c-1.partial", "notes.program"};
        for (int i = 0; i < names.length; i++) {
            assertTrue(Files.write(cache.resolve(names[i]), new byte[600_000]).toFile().setLastModified(2000L << i));
        }
        assertCompiles(true, 1, valued(1));
        assertCompiles(false, 2, valued(2));
        assertArrayEquals(new Object[] {false, true, false, true},
                Arrays.stream(names).map(name -> Files.exists(cache.resolve(name))).toArray());
        assertCompiles(true, 1, valued(1));
    }

    @Test
    void theNumberOfEntriesIsBounded() throws IOException {
        Files.createDirectories(cache);
        for (int i = 0; i < 4100; i++) {
            assertTrue(Files.createFile(cache.resolve(String.format("%064x.program", i))).toFile().setLastModified(i));
        }
        assertMissThenHit(1, valued(1));
        assertEquals(4096, cache.toFile().list().length);
    }

    @Test
    void theCacheCanBeOffOrUnusable() throws IOException {
        System.setProperty(SIZE, "0");
        assertCompiles(false, 1, valued(1));
        assertFalse(Files.exists(cache));
        System.setProperty(SIZE, "much");
        assertWrong("-Dferrule.cache.mib is \"much\"", () -> gpu.compile(valued(1)));
        System.clearProperty(SIZE);
        System.setProperty(CACHE, write("a file", "").resolve("cache").toString());
        assertCompiles(false, 1, valued(1));
    }

    @Test
    void processesShareAFolder() {
        CompletableFuture<String> first = CompletableFuture.supplyAsync(ChildJvm.of(Compiling.class)::output);
        ChildJvm.of(Compiling.class).output();
        first.join();
        assertEquals(Compiling.PROGRAMS, cache.toFile().list().length);
        assertCompiles(true, 0, valued(0));
    }

    static final class Compiling {
        static final int PROGRAMS = 4;

        private Compiling() {
        }

        public static void main(String[] args) {
            try (Device device = Device.open()) {
                for (int i = 0; i < 2 * PROGRAMS; i++) {
                    assertEquals(i % PROGRAMS, answer(device, device.compile(valued(i % PROGRAMS))));
                }
            }
        }
    }
}
