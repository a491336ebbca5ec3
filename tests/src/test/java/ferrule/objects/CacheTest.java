package ferrule.objects;

import static ferrule.testing.Failures.assertWrong;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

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
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CacheTest extends OnDevice {
    private static final String SIZE = "ferrule.cache.mib";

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
        Source computed = Source.of("#define NAME(x) #x\n#include NAME(v.h)\n" + ANSWER).includePath(folder);
        assertCompiles(false, 1, computed);
        write("v.h", "#define VALUE 2");
        assertCompiles(false, 2, computed);
        assertCompiles(false, 2, Source.of("??=include <v.h>\n" + ANSWER).includePath(folder).options("-std=c++14"));
        assertCompiles(false, 9, Source.of("#define VALUE sizeof(__TIME__)\n" + ANSWER));
        assertCompiles(false, 9, Source.of(ANSWER).options("-DVALUE=sizeof(__TIME__)"));
        assertFalse(Files.exists(cache));
    }

    @ParameterizedTest
    @ValueSource(strings = {"%:include <v.h>", "#inc\\\r\r\nlude <v.h>", "// old\r#include <v.h>",
        "#define NAME <v.h>\n#include NAME", "#define IN(file) <DIR/file>\n#define DIR .\n#include IN(v.h)",
        "#define A B\n#define B(x) x\n#include A(\"v.h\")", "#include GIVEN"})
    void everyWayToIncludeIsFollowed(String directive) throws IOException {
        Source source = Source.of(directive + "\n" + ANSWER).includePath(folder).options("-DGIVEN=<v.h>");
        write("v.h", "#define VALUE 1");
        assertMissThenHit(1, source);
        write("v.h", "#define VALUE 2");
        assertMissThenHit(2, source);
    }

    @ParameterizedTest
    @ValueSource(strings = {"#define NAME <v.h>\n#if __has_include(NAME)",
        "#define EXISTS(x) __has_include(x)\n#if EXISTS(<v.h>)"})
    void aFileThatAConditionAsksForIsPartOfTheKey(String condition) throws IOException {
        Source source = Source.of(condition + "\n#define VALUE 1\n#else\n#define VALUE 0\n#endif\n" + ANSWER)
                .includePath(folder);
        assertMissThenHit(0, source);
        write("v.h", "");
        assertMissThenHit(1, source);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "the locale decides Java's file names only there")
    void aHeaderThatJavaCannotNameIsNotCached() throws Exception {
        // A shell makes the folder, since this JVM may be unable to name it too.
        String script = "d=$(printf 'jos\\303\\251'); mkdir -p $d; echo \"#define VALUE $0\" > $d/v.h";
        try {
            for (String value : new String[] {"1", "2"}) {
                assertEquals(0, shell(script, value));
                String output = ChildJvm.of(Accented.class).directory(folder).environment("LC_ALL", "C")
                        .property("ferrule.log", "debug").output();
                assertTrue(output.contains("answer " + value) && output.contains("/v.h has letters"), output);
            }
        } finally {
            shell("rm -r jos*", "");
        }
    }

    private int shell(String script, String argument) throws Exception {
        return new ProcessBuilder("sh", "-c", script, argument).directory(folder.toFile()).start().waitFor();
    }

    static final class Accented {
        private Accented() {
        }

        public static void main(String[] args) {
            try (Device device = Device.open()) {
                Source source = Source.of("#include <v.h>\n" + ANSWER).options("-Ijos\u00e9");
                System.out.println("answer " + answer(device, device.compile(source)));
            }
        }
    }

    @Test
    void aProgramThatUsesCubIsCached() {
        assertMissThenHit(5, Source.of("#include <cub/block/block_reduce.cuh>\n"
                + "extern \"C\" __global__ void answer(int *out) { typedef cub::BlockReduce<int, 1> Reduce;"
                + " __shared__ Reduce::TempStorage room; *out = Reduce(room).Sum(5); }"));
    }

    @Test
    void aProgramThatNeedsFerrulesHeadersIsCachedUntilItHasItsOwn() throws IOException {
        Source source = Source.of("#include <limits.h>\n#define VALUE CHAR_BIT\n" + ANSWER).includePath(folder);
        assertMissThenHit(8, source);
        write("limits.h", "#define CHAR_BIT 9");
        assertMissThenHit(9, source);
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
